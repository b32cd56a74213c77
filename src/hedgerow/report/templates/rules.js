// The rules, as columns. A rule is its position in them.

const packed = JSON.parse(document.getElementById("packed").textContent);
const { words, width, noun } = packed;

function unpack(text, Type) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Type(bytes.buffer);
}

const conditions = unpack(packed.conditions, Int32Array);
const conclusions = unpack(packed.conclusions, Int32Array);
const measures = Object.fromEntries(
  Object.entries(packed.measures).map(([name, text]) => [name, unpack(text, Float32Array)]),
);
measures.lift = measures.confidence.map((share, rule) => share / measures.base_rate[rule]);
const everyRule = Uint32Array.from(conclusions.keys());

const byId = (id) => document.getElementById(id);
const phrase = (item) => words[item].text;
const glossed = (item) => phrase(item) + (words[item].where && ` (${words[item].where})`);
const whole = (count) => Math.round(count).toLocaleString("en");
const counted = (count, noun = "rule") => `${whole(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;
const times = (lift) => (Number.isFinite(lift) ? lift.toFixed(2) : "n/a");

function conditionsOf(rule) {
  return [...conditions.subarray(rule * width, (rule + 1) * width)].filter((item) => item >= 0);
}

// The twin of `phrases.percent`, so that the table agrees with the findings.
function percent(share) {
  if (Number.isNaN(share)) return "n/a";
  const nearestEnd = Math.min(share, Math.abs(1 - share));
  const digits = nearestEnd >= 0.095 || nearestEnd < 5e-5 ? 0 : nearestEnd >= 0.001 ? 1 : 2;
  return `${(share * 100).toFixed(digits)}%`;
}

// Strings become text nodes, so users' names are never read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A long name wraps better after an underscore than in mid-word.
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, element("wbr", {})]);

function itemNodes(items) {
  return items.flatMap((item, at) => {
    const { name, word, where, meaning } = words[item];
    const said = word ? [noun === "basket" ? " " : " is ", element("em", { title: meaning }, word)] : [];
    const limit = where ? [" ", element("span", { className: "where" }, `(${where})`)] : [];
    return [at ? " and " : "", element("b", {}, ...breakable(name)), ...said, ...limit];
  });
}
