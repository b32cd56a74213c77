// What someone typed or pasted into the search box, as tests of a rule.

const tokensOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}_]+(?:[-.:,][\p{L}\p{N}]+)*|[<>=]/gu) ?? [];
const spelt = words.map(({ text, where }) => [tokensOf(text), tokensOf(`${text} ${where}`)]);
const JOINING = new Set(["when", "if", "and", "then", "with"]);

// A word matches from its start, or from an underscore on: "male" is not "female".
const begins = (token, typed) => token.startsWith(typed) || token.includes(`_${typed}`);

function itemsWith(typed) {
  const holds = (tokens) => tokens.some((_, start) => typed.every((own, at) =>
    at < typed.length - 1 && at > 0 ? tokens[start + at] === own : begins(tokens[start + at] ?? "", own)));
  return spelt.map(([, tokens]) => holds(tokens));
}

// Words that stand together in an item are one thing, so "age is low" does not match a high age
// beside a low income. A whole item matches only itself, and not "age is low to medium".
function thingsIn(text) {
  const things = [];
  for (const token of tokensOf(text)) {
    const longer = things.length ? [...things.at(-1), token] : [];
    if (longer.length && itemsWith(longer).includes(true)) things[things.length - 1] = longer;
    else things.push([token]);
  }
  return things.filter((thing) => thing.length > 1 || !JOINING.has(thing[0])).map((thing) => {
    const exact = spelt.map((forms) => forms.some((tokens) => tokens.join(" ") === thing.join(" ")));
    return exact.includes(true) ? exact : itemsWith(thing);
  });
}

function inConditions(rule, matched) {
  for (let slot = 0; slot < width; slot++) if (matched[conditions[rule * width + slot]]) return true;
  return false;
}

function searchTests(text) {
  const number = text.match(/^\s*(?:#|rule\s*)?(\d+)\.?\s*$/i);
  const [left, right] = text.replace(/^\s*\d+\.\s/, "").split(/=>|⇒|->|\bthen\b/i);
  const anywhere = (matched) => (rule) => matched[conclusions[rule]] || inConditions(rule, matched);
  if (number) {
    const items = spelt.map(([tokens]) => tokens.join(" ") === text.trim());
    return [(rule) => rule === number[1] - 1 || anywhere(items)(rule)];
  }
  if (right === undefined) return thingsIn(left).map(anywhere);
  return [
    ...thingsIn(left).map((matched) => (rule) => inConditions(rule, matched)),
    ...thingsIn(right).map((matched) => (rule) => matched[conclusions[rule]]),
  ];
}
