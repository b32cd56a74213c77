// Ways to take a selection along: a file, the clipboard, paper, and the page's own address.

const MOST_PRINTED = 1000;

// A spreadsheet would run text that starts like a formula.
const asText = (text) => text.replace(/^[=+\-@\t\r]/, "'$&");

function selection(separator) {
  const cell = (value) =>
    typeof value === "string" ? `"${asText(value).replaceAll('"', '""')}"` : Number.isFinite(value) ? Number(value.toPrecision(6)) : "";
  const names = ["covered", "confidence", "base_rate", "lift", "support"];
  const rows = Array.from(view.kept, (rule) => [
    rule + 1,
    conditionsOf(rule).map(glossed).join(" and "),
    glossed(conclusions[rule]),
    ...names.map((name) => measures[name][rule]),
  ]);
  return [["rule", "if", "then", ...names], ...rows].map((row) => `${row.map(cell).join(separator)}\r\n`).join("");
}

async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    byId("shared").textContent = `Copied ${what}.`;
  } catch {
    byId("shared").textContent = "This browser does not allow copying here.";
  }
}

// The address holds the filters, the order, the page and any open rule.
function address() {
  const fields = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  if (view.key !== "rank" || view.descending) fields.set("sort", (view.descending ? "-" : "") + view.key);
  if (view.box) fields.set("box", view.box.join());
  if (view.page) fields.set("page", view.page + 1);
  if (view.open !== null) fields.set("rule", view.open + 1);
  return fields.size ? `#?${fields}` : location.hash.startsWith("#?") ? "#?" : location.hash;
}

function remember() {
  if (address() !== location.hash) history.replaceState(history.state, "", address());
}

function restore() {
  if (!location.hash.startsWith("#?") && view.open === null) return filter();
  const fields = new URLSearchParams(location.hash.startsWith("#?") ? location.hash.slice(2) : "");
  for (const field of filters.elements) if (field.name) field.value = fields.get(field.name) ?? "";
  const [sort, box, rule] = [fields.get("sort") ?? "", fields.get("box")?.split(",").map(Number), fields.get("rule") - 1];
  view.box = box?.length === 4 ? box : null;
  view.open = rule in everyRule ? rule : null;
  const key = sort.replace("-", "");
  sortBy(headings.some((heading) => heading.dataset.key === key) ? key : "rank", sort.startsWith("-"));
  showPage((Number(fields.get("page")) || 1) - 1);
  if (view.open === null) byId("detail").close();
  else showRule(view.open);
}

byId("download").onclick = () => {
  const href = URL.createObjectURL(new Blob(["\ufeff", selection(",")], { type: "text/csv" }));
  element("a", { href, download: "rules.csv" }).click();
};
byId("copy").onclick = () => copy(selection("\t"), `${counted(view.kept.length)} for a spreadsheet`);
byId("link").onclick = () => copy(location.href, "a link to this selection");

addEventListener("beforeprint", () => fillTable(0, MOST_PRINTED));
addEventListener("afterprint", () => showPage(view.page));
addEventListener("popstate", restore);
restore();
if (location.hash.length > 2 && location.hash.startsWith("#?")) byId("rules").scrollIntoView();
