// The table of rules: filtered, sorted, a page at a time, and tied to the scatter.

const PAGE = 25;
const SLACK = 1 - 1e-6; // a value exactly at a bound passes, though it is stored in 32 bits
const filters = byId("filters");
const body = byId("table").tBodies[0];
const headings = [...byId("table").tHead.rows[0].cells];
const view = { key: "rank", descending: false, sorted: everyRule, kept: everyRule, page: 0, box: null, open: null };

const scatter = new Scatter(document.querySelector("#scatter canvas"), {
  onPoint: pointAt,
  onBox(box) {
    if (everyRule.some((rule) => isInside(box, rule))) view.box = box; // an empty box was a slip
    filter();
  },
});

const phrases = words.map((_, item) => phrase(item).toLowerCase());
const alphabetical = [...words.keys()].sort((a, b) => (phrases[a] < phrases[b] ? -1 : 1));

function isInside([left, right, bottom, top], rule) {
  const [across, up] = [measures.support[rule], measures.confidence[rule]];
  return across >= left && across <= right && up >= bottom && up <= top;
}

// Return a number for each rule that orders it under a heading.
function sortKeys(key) {
  if (key in measures) return measures[key].map((value) => value || 0);
  if (key === "rank") return everyRule;
  const place = [];
  alphabetical.forEach((item, at) => (place[item] = at));
  return everyRule.map((rule) => place[key === "conclusion" ? conclusions[rule] : conditions[rule * width]]);
}

function sortBy(key, descending) {
  if (key !== view.key || descending !== view.descending) {
    const [keys, sign] = [sortKeys(key), descending ? -1 : 1];
    view.sorted = everyRule.slice().sort((a, b) => sign * (keys[a] - keys[b]) || a - b);
  }
  Object.assign(view, { key, descending });
  filter();
}

function filter() {
  const { search, conclusion } = filters.elements;
  const tests = searchTests(search.value);
  const said = search.value.trim() ? [`“${search.value.trim()}”`] : [];
  if (conclusion.value) {
    const [kind, item] = conclusion.value.split("-");
    const wanted = words.map((own, at) => (kind === "column" ? own.column === words[item].column : at === Number(item)));
    tests.push((rule) => wanted[conclusions[rule]]);
    said.push(`concluding ${conclusion.selectedOptions[0].text}`);
  }
  for (const [name, unit] of Object.entries({ confidence: 0.01, lift: 1, support: 0.01 })) {
    const least = filters.elements[name].valueAsNumber * unit * SLACK;
    if (least > 0) {
      tests.push((rule) => measures[name][rule] >= least);
      said.push(`${name} from ${filters.elements[name].value}${unit < 1 ? "%" : ""}`);
    }
  }
  if (view.box) {
    const [left, right, bottom, top] = view.box.map((share) => percent(Math.min(Math.max(share, 0), 1)));
    tests.push((rule) => isInside(view.box, rule));
    said.push(`support ${left} to ${right}, and confidence ${bottom} to ${top}`);
  }
  byId("narrowed").textContent = said.length ? `Narrowed to: ${said.join("; ")}.` : "";
  const wasKept = view.kept;
  view.kept = view.sorted.filter((rule) => tests.every((passes) => passes(rule)));
  const isSame = wasKept.length === view.kept.length && wasKept.every((rule, at) => rule === view.kept[at]);
  showPage(isSame ? view.page : 0);
  scatter.draw(view.kept, view.box);
}

function rowOf(rule) {
  const number = { type: "button", className: "link", ariaLabel: `Look closer at rule ${rule + 1}` };
  const cells = [
    [element("button", number, String(rule + 1))],
    itemNodes(conditionsOf(rule)),
    itemNodes([conclusions[rule]]),
    [whole(measures.covered[rule])],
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

function fillTable(first, most) {
  const shown = view.kept.subarray(first, first + most);
  const rows = Array.from(shown, String).join();
  if (body.dataset.rules !== rows) body.replaceChildren(...Array.from(shown, rowOf)); // or the focus is lost
  body.dataset.rules = rows;
  const [from, to, kept, all] = [first + 1, first + shown.length, view.kept.length, everyRule.length].map(whole);
  byId("count").textContent = view.kept.length
    ? `Rules ${from} to ${to} of ${kept}${kept === all ? "" : ` that match, among ${all}`}`
    : "No rule matches.";
}

function turnPage(step) {
  showPage(view.page + step);
  byId("count").scrollIntoView();
}

function showPage(page) {
  const lastPage = Math.max(Math.ceil(view.kept.length / PAGE) - 1, 0);
  view.page = Math.min(Math.max(page, 0), lastPage);
  fillTable(view.page * PAGE, PAGE);
  // Not `disabled`, which would drop the keyboard's focus on the last page.
  byId("previous").ariaDisabled = view.page === 0;
  byId("next").ariaDisabled = view.page === lastPage;
  for (const heading of headings) {
    heading.ariaSort = heading.dataset.key !== view.key ? null : view.descending ? "descending" : "ascending";
  }
  pointAt(undefined);
  remember();
}

function pointAt(rule) {
  scatter.ring(rule);
  for (const row of body.rows) row.classList.toggle("pointed", Number(row.dataset.rule) === rule);
  scatter.canvas.title = rule === undefined
    ? ""
    : `${conditionsOf(rule).map(phrase).join(" and ")} ⇒ ${phrase(conclusions[rule])}`;
}

const concluded = new Set(conclusions);
for (const items of Map.groupBy(alphabetical.filter((item) => concluded.has(item)), (item) => words[item].column).values()) {
  const choices = filters.elements.conclusion;
  if (items.length > 1) choices.add(new Option(`${words[items[0]].name} (any word)`, `column-${items[0]}`));
  for (const item of items) choices.add(new Option(phrase(item), `item-${item}`));
}
filters.oninput = filter;
filters.onsubmit = (event) => event.preventDefault();
filters.onreset = () => {
  view.box = null;
  setTimeout(filter); // the fields are emptied only after this event
};
for (const heading of headings) {
  const { key } = heading.dataset;
  heading.onclick = () => sortBy(key, key === view.key ? !view.descending : key in measures);
}
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
for (const event of ["pointerover", "focusin"]) {
  body.addEventListener(event, ({ target }) => {
    const row = target.closest("tr");
    if (row) pointAt(Number(row.dataset.rule));
  });
}
body.onpointerleave = () => pointAt(undefined);
