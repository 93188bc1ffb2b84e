// One method's view: its time in each tier, its history, its call sites and its code. Each has an address of its own.

const addressOf = method => `#method-${method.id}`;

function openMethod(method) {
  history.pushState(null, "", addressOf(method));
  dispatchEvent(new PopStateEvent("popstate"));
}

function methodLink(method) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openMethod(method);
  }
  return html("a", { class: "mono", href: addressOf(method), tip: method.name, onclick }, shortName(method.name));
}

function timePart(run, { own, total }) {
  if (!total) return html("p", {}, "No sample found it running. Time in an inlined copy counts as the caller's.");
  const all = sum(run.totals);
  const line = (label, micros) => div("fact", label, span("mono", `${time(micros)} (${percent(micros / all)} of all samples)`));
  const tier = (micros, activity) =>
    micros > 0 && line(span(`key ${hue(run.activities[activity])}`, run.activities[activity]), micros);
  return [sum(own) > 0 && tierBar(run, own, sum(own)), own.map(tier), line(span("", "with its calls"), total)];
}

function historyPart({ details }, { history, isNative }) {
  // One wrong guess sends several frames to the interpreter before the code is retired.
  const runs = [];
  for (const event of history) {
    const last = runs.at(-1);
    if (event.kind === "deoptimised" && last && describeChange(last[0]) === describeChange(event)) last.push(event);
    else runs.push([event]);
  }
  const line = ([event, ...repeats]) => div("fact", span("mono", moment(event.at)),
    span("", describeEvent(event, repeats), event.during_boot && span("soft", ", during the JDK's boot")));
  if (history.length) return runs.map(line);
  if (isNative) return html("p", {}, "This is the VM's or a library's own code, which the JIT never compiles.");
  return html("p", {}, details.has_jit ? "It was never compiled, except where a caller inlined it." : "The JIT was off.");
}

function sitesPart({ sites }) {
  const where = { title: "At", width: 14, key: site => site.bci, rising: true, cell: placeOf };
  const rows = [...sites].sort((one, other) => one.bci - other.bci);
  return table({ noun: "site", columns: [where, ...callColumns()], rows }).element;
}

function addMethodView(run) {
  const dialog = document.getElementById("method");
  const addressed = () => run.methods[location.hash.match(/^#method-(\d+)$/)?.[1]];

  function close() {
    if (addressed()) history.pushState(null, "", "#");
    dialog.close();
  }

  function show() {
    const method = addressed();
    hideTip();
    if (!method) return dialog.close();
    readListings(run);
    refill(dialog, div("view",
      html("header", {}, html("h2", { id: "method-name" }, shortName(method.name)), button("Close", close)),
      div("soft mono", method.name),
      div("pair", part("tiers", "Own time, by tier", timePart(run, method)), part("history", "History", historyPart(run, method))),
      !method.isNative && part("code", "Code", codePart(method)),
      method.sites.length > 0 && part("calls", "Call sites", sitesPart(method))));
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
  }

  // The view fills the dialog, so only a click on the backdrop has the dialog as its target.
  fill(dialog, { oncancel: close, onclick: event => event.target === dialog && close() }, []);
  addEventListener("popstate", show);
  show();
}
