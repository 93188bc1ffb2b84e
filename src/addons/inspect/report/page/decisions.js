// What the optimiser did in one compilation: its inlining tree, its allocations and checks, and its graphs.

function inliningPart(calls) {
  if (!calls.length) return html("p", {}, "It makes no call whose target was known.");
  const inlined = calls.filter(call => !call.objection).length;
  const line = ({ depth, bci, callee, objection }) =>
    html("div", { class: "call", style: { paddingLeft: `${14 * depth}px` } }, span("soft", `@${bci} `), methodLink(callee), " ",
      objection ? span("called", `is called: ${objection}`) : span("soft", "is inlined"));
  return [
    html("p", { class: "soft" }, `${count(inlined)} of ${counted(calls.length, "call")} with a known target inlined.`),
    div("scroll mono", calls.map(line)),
  ];
}

/** For each fate, in the order of the table: its colour and its wording. */
const FATES = {
  stays: { hue: "interpreted", words: "stays" },
  deferred: { hue: "loading-classes", words: "on rare paths only" },
  added: { hue: "native", words: "added" },
  removed: { hue: "compiled", words: "removed" },
};

function costsPart(costs) {
  if (!costs.length) return html("p", {}, "It has no allocation and no check.");
  const subject = ({ allocation, check }) => allocation ? `allocation of ${allocation}` : `check for ${check}`;
  const rank = cost => Object.keys(FATES).indexOf(cost.fate);
  const rows = [...costs].sort((one, other) => !one.allocation - !other.allocation || rank(one) - rank(other));
  const columns = [
    { title: "What", width: 40, key: subject, cell: subject },
    { ...methodColumn("Where", 42, cost => cost.place.method),
      cell: ({ place }) => [methodLink(place.method), " ", span("soft", placeOf(place))] },
    { title: "Fate", width: 18, key: rank, rising: true, cell: ({ fate }) => span(`badge ${FATES[fate].hue}`, FATES[fate].words) },
  ];
  function tally(noun, some) {
    return `${count(some.filter(cost => cost.fate === "removed").length)} of ${counted(some.length, noun)}`;
  }
  const allocations = costs.filter(cost => cost.allocation), checks = costs.filter(cost => cost.check && cost.fate !== "added");
  return [
    html("p", { class: "soft" }, `Removed ${tally("allocation", allocations)} and ${tally("check", checks)}.`),
    table({ noun: "row", columns, rows }).element,
  ];
}

function graphsPart(graphs) {
  const step = ([name, text]) => html("details", {}, html("summary", {}, `After ${name}`), html("pre", { class: "mono" }, text));
  return [html("p", { class: "soft" }, "A pass that changed nothing is left out."), graphs.map(step)];
}
