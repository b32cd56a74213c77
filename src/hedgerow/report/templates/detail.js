// One rule: its evidence, what each condition adds, and its words on their histograms.

function showRule(rule) {
  const items = conditionsOf(rule);
  const conclusion = conclusions[rule];
  const [opening, joint] = noun === "basket" ? ["Baskets with ", " also hold "] : ["When ", ", then "];
  byId("detail-sentence").replaceChildren(opening, ...itemNodes(items), joint, ...itemNodes([conclusion]), ".");
  byId("detail-evidence").textContent = evidence(rule);
  byId("detail-gains").replaceChildren(...gains(rule, items));
  const described = [...items, conclusion].filter((item) => words[item].meaning);
  byId("detail-words").replaceChildren(...described.map(wordCard));
  if (!byId("detail").open) byId("detail").showModal();
  byId("detail").scrollTop = 0;
}

// An open rule is a step in the browser's history, so that Back closes it.
function openRule(rule) {
  view.open = rule;
  history.pushState({ isRule: true }, "", address());
  showRule(rule);
}

function evidence(rule) {
  if (Number.isNaN(measures.confidence[rule])) return `No ${noun} meets the conditions.`;
  const covered = Math.round(measures.covered[rule]);
  const seen = `It holds in ${whole(covered * measures.confidence[rule])} of ${counted(covered, noun)}, ` +
    `which is ${times(measures.lift[rule])} times the usual rate.`;
  if (!measures.p_value) return `${seen} It was not tested against chance.`;
  const [low, high, p] = ["confidence_low", "confidence_high", "p_value"].map((name) => measures[name][rule]);
  const luck = p < 1e-6 ? "less than once in a million tables" : `about once in ${whole(1 / p)} tables`;
  return `${seen} The true rate is likely to lie between ${percent(low)} and ${percent(high)}. ` +
    `Chance alone would give so strong a rule ${luck}.`;
}

function bar(share, label, kind = "") {
  const filled = element("i", { style: `width: ${(share || 0) * 100}%` });
  return element("div", { className: `bar ${kind}` },
    element("span", { className: "track" }, filled),
    element("span", {}, element("b", {}, percent(share)), ` ${label}`));
}

function gains(rule, items) {
  const confidence = measures.confidence[rule];
  const others = items.length < 2 ? [] : items.map((item, slot) => {
    const without = confidenceWithout(rule, items, slot);
    if (without === undefined) {
      return element("p", { className: "note" },
        `What “${phrase(item)}” adds is unknown: the rule without it is not in this report.`);
    }
    const points = (confidence - without) * 100;
    const gain = `${points < 0 ? "takes away" : "adds"} ${Math.abs(points).toFixed(1)} points`;
    return bar(without, `without “${phrase(item)}”, which ${gain}`, "usual");
  });
  return [
    bar(confidence, items.length < 2 ? "with the condition" : "with every condition"),
    ...others,
    bar(measures.base_rate[rule], `in all ${noun}s`, "usual"),
  ];
}

// A tested rule carries the answer. For others, the shorter rule may be among the rest.
function confidenceWithout(rule, items, slot) {
  if (measures.without) return measures.without[rule * width + slot];
  const rest = items.filter((_, at) => at !== slot);
  const shorter = everyRule.find((other) => {
    if (conclusions[other] !== conclusions[rule]) return false;
    const theirs = conditionsOf(other);
    return theirs.length === rest.length && rest.every((item) => theirs.includes(item));
  });
  return measures.confidence[shorter];
}

function wordCard(item) {
  const { name, within, meaning, card } = words[item];
  const made = element("article", { className: "card" }, element("h3", {}, name), element("p", {}, meaning));
  const figure = document.querySelector(`[data-card="${card}"] figure`)?.cloneNode(true);
  if (figure) {
    for (const part of figure.querySelectorAll("[data-word]")) {
      part.classList.toggle("chosen", within.includes(part.dataset.word));
    }
    made.append(figure);
  }
  return made;
}

document.addEventListener("click", ({ target }) => {
  const holder = target.closest("[data-rule]");
  const selecting = !target.closest("button") && !getSelection().isCollapsed;
  if (holder && !selecting && !target.closest("details")) openRule(Number(holder.dataset.rule));
  if (target === byId("detail")) target.close();
});

byId("detail").onclose = () => {
  if (view.open === null || byId("detail").open) return;
  view.open = null;
  if (history.state?.isRule) history.back();
  else remember();
};
