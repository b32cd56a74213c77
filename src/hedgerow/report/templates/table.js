// The table of rules: filtered, sorted, a page at a time, and tied to the scatter.

const PAGE = 25;
const SLACK = 1 - 1e-6; // a value exactly at a bound passes, though it is stored in 32 bits
const filters = byId("filters");
const body = byId("table").tBodies[0];
const headings = [...byId("table").tHead.rows[0].cells];
const view = { key: "rank", descending: false, sorted: everyRule, kept: everyRule, page: 0, boxed: null };

const scatter = new Scatter(document.querySelector("#scatter canvas"), {
  onPoint: pointAt,
  onBox(boxed) {
    view.boxed = boxed;
    filter();
  },
});

const phrases = words.map((_, item) => phrase(item).toLowerCase());
const alphabetical = [...words.keys()].sort((a, b) => (phrases[a] < phrases[b] ? -1 : 1));

// Return a number for each rule that orders it under a heading.
function sortKeys(key) {
  if (key in measures) return measures[key].map((value) => value || 0);
  if (key === "rank") return everyRule;
  const place = [];
  alphabetical.forEach((item, at) => (place[item] = at));
  return everyRule.map((rule) => place[key === "conclusion" ? conclusions[rule] : conditions[rule * width]]);
}

function sortBy(key) {
  view.descending = key === view.key ? !view.descending : key in measures;
  view.key = key;
  const [keys, sign] = [sortKeys(key), view.descending ? -1 : 1];
  view.sorted = everyRule.slice().sort((a, b) => sign * (keys[a] - keys[b]) || a - b);
  filter();
}

// Return, for each thing searched for, which items it matches. Words that stand together in an
// item are one thing, so "age is low" does not match a high age beside a low income.
function searched(text) {
  const parts = [];
  const matches = (part) => phrases.map((each) => each.includes(part));
  for (const word of text.toLowerCase().split(/\s+/).filter(Boolean)) {
    const longer = `${parts.at(-1)} ${word}`;
    if (parts.length && matches(longer).includes(true)) parts[parts.length - 1] = longer;
    else parts.push(word);
  }
  const joining = (part) => parts.length > 1 && ["when", "and", "then", "=>"].includes(part);
  return parts.filter((part) => !joining(part)).map(matches);
}

function mentions(rule, matched) {
  for (let slot = 0; slot < width; slot++) if (matched[conditions[rule * width + slot]]) return true;
  return matched[conclusions[rule]];
}

function filter() {
  const { search, conclusion } = filters.elements;
  const tests = searched(search.value).map((matched) => (rule) => mentions(rule, matched));
  if (conclusion.value) {
    const wanted = Number(conclusion.value);
    tests.push((rule) => conclusions[rule] === wanted);
  }
  for (const [name, unit] of Object.entries({ confidence: 0.01, lift: 1, support: 0.01 })) {
    const least = filters.elements[name].valueAsNumber * unit * SLACK;
    if (least > 0) tests.push((rule) => measures[name][rule] >= least);
  }
  if (view.boxed) tests.push((rule) => view.boxed[rule]);
  byId("box").hidden = !view.boxed;
  view.kept = view.sorted.filter((rule) => tests.every((passes) => passes(rule)));
  showPage(0);
  scatter.draw(view.kept);
}

function rowOf(rule) {
  const number = { type: "button", className: "link", ariaLabel: `Look closer at rule ${rule + 1}` };
  const cells = [
    [element("button", number, String(rule + 1))],
    itemNodes(conditionsOf(rule)),
    itemNodes([conclusions[rule]]),
    [percent(measures.confidence[rule])],
    [percent(measures.base_rate[rule])],
    [times(measures.lift[rule])],
    [percent(measures.support[rule])],
  ].map((nodes) => element("td", {}, ...nodes));
  cells.forEach((cell, at) => (cell.dataset.heading = headings[at].textContent));
  const row = element("tr", {}, ...cells);
  row.dataset.rule = rule;
  return row;
}

function showPage(page) {
  const total = view.kept.length;
  const lastPage = Math.max(Math.ceil(total / PAGE) - 1, 0);
  view.page = Math.min(Math.max(page, 0), lastPage);
  const first = view.page * PAGE;
  const shown = view.kept.subarray(first, first + PAGE);
  body.replaceChildren(...Array.from(shown, rowOf));
  const [from, to, kept, all] = [first + 1, first + shown.length, total, everyRule.length]
    .map((count) => count.toLocaleString("en"));
  byId("count").textContent = total
    ? `Rules ${from} to ${to} of ${kept}${kept === all ? "" : ` that match, among ${all}`}`
    : "No rule matches.";
  // Not `disabled`, which would drop the keyboard's focus on the last page.
  byId("previous").ariaDisabled = view.page === 0;
  byId("next").ariaDisabled = view.page === lastPage;
  for (const heading of headings) {
    heading.ariaSort = heading.dataset.key !== view.key ? null : view.descending ? "descending" : "ascending";
  }
  pointAt(undefined);
}

function pointAt(rule) {
  scatter.ring(rule);
  for (const row of body.rows) row.classList.toggle("pointed", Number(row.dataset.rule) === rule);
  scatter.canvas.title = rule === undefined
    ? ""
    : `${conditionsOf(rule).map(phrase).join(" and ")} ⇒ ${phrase(conclusions[rule])}`;
}

const concluded = new Set(conclusions);
for (const item of alphabetical) {
  if (concluded.has(item)) filters.elements.conclusion.add(new Option(phrase(item), item));
}
filters.oninput = filter;
filters.onsubmit = (event) => event.preventDefault();
filters.onreset = () => {
  view.boxed = null;
  setTimeout(filter); // the fields are emptied only after this event
};
for (const heading of headings) heading.onclick = () => sortBy(heading.dataset.key);
byId("previous").onclick = () => showPage(view.page - 1);
byId("next").onclick = () => showPage(view.page + 1);
for (const event of ["pointerover", "focusin"]) {
  body.addEventListener(event, ({ target }) => {
    const row = target.closest("tr");
    if (row) pointAt(Number(row.dataset.rule));
  });
}
body.onpointerleave = () => pointAt(undefined);
showPage(0);
