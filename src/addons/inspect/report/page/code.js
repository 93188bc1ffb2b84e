// A method's code: one of its compilations at a time, or its bytecode if it has none.

const part = (name, title, content) => div(name, heading(title), content);

/** The option that names a method, quoted for the shell. */
function disassembleOption({ name }) {
  // A hidden class's suffix differs from run to run, and a comma would end the pattern.
  const pattern = withoutDescriptor(name).replace(/\/0x[0-9a-f]+/, "*").replaceAll(",", "?");
  return `--disassemble='${pattern.replaceAll("'", "'\\''")}'`;
}

function whyNoListing(method, event) {
  const why = (before, after) => html("p", { class: "why" }, before, html("code", {}, disassembleOption(method)), after);
  if (method.isUnloaded || event?.isLost) {
    const cause = method.isUnloaded ? "Its class was unloaded, and its code with it." : "This code went when a method that it had inlined was unloaded.";
    return why(`${cause} To have any machine code printed as it is made, run again with `, ".");
  }
  const missing = event ? "machine code" : "bytecode";
  return why(`The page has room for only some methods' code. To get this one's ${missing}, run again with `, " as well.");
}

const LAYOUTS = {
  compiled: "Inlined methods are indented, and rare paths come last.",
  profiling: "This code ran only to gather a profile for the optimiser: it counts branches and classes, and inlines nothing.",
  optimised: "Inlined methods are indented, and rare paths come last. The optimiser moves, merges and repeats bytecodes.",
};

function versionPart(method, event) {
  const { decisions, listing } = event;
  return [
    html("p", { class: "soft about" }, `As ${EVENTS[event.kind].verb} at ${moment(event.at)}. `, listing && LAYOUTS[event.kind]),
    decisions && [part("inlining", "Inlining", inliningPart(decisions.calls)), part("costs", "Allocations and checks", costsPart(decisions.costs))],
    listing?.graphs?.length > 0 && part("graphs", "The graph after each pass", graphsPart(listing.graphs)),
    decisions && heading("Listing"),
    listing ? drawListing(listing) : whyNoListing(method, event),
  ];
}

function codePart(method) {
  const compilations = method.history.filter(isCompilation);
  if (!compilations.length) {
    if (!method.listing) return whyNoListing(method);
    return [html("p", { class: "soft" }, "It has no machine code of its own."), drawListing(method.listing)];
  }
  const held = compilations.filter(event => event.listing || event.decisions), holder = div("version");
  const buttons = held.map(event => button(`${EVENTS[event.kind].verb} at ${moment(event.at)}`, () => choose(event)));
  function choose(event) {
    buttons.forEach((one, index) => one.setAttribute("aria-pressed", held[index] === event));
    refill(holder, versionPart(method, event));
  }
  const newest = kind => held.findLast(event => event.kind === kind);
  choose(newest("optimised") ?? newest("compiled") ?? compilations.at(-1));
  return [held.length > 1 && div("row versions", buttons), holder];
}
