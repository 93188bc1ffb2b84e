// The command, how it ended, and the run's totals.

function addSummary({ profile, details, activities, events, totals }) {
  const { collections, sites: { counts } } = details;
  const compilations = events.filter(isCompilation);
  const ofKind = kind => occurrences(events.filter(event => event.kind === kind));
  const tile = (value, label, note) => div("tile", html("b", {}, value), label, div("soft", note));
  const share = (...names) => percent(sum(names.map(name => totals[activities.indexOf(name)])) / sum(totals));
  const longest = largest(collections.list.map(collection => collection.micros));
  document.title = `rvm: ${details.command ?? "report"}`;
  fill(document.querySelector("main"), {}, [
    html("h1", { tip: details.command }, details.command ?? "An embedded VM"),
    details.uncaught && html("p", { class: "uncaught" }, "The main thread ended with an uncaught ", html("b", {}, details.uncaught)),
    div("tiles",
      tile(time(profile.duration), `to exit status ${details.status}`, `after ${time(profile.boot)} of boot`),
      tile(share("compiled", "optimised"), "in machine code", `${share("optimised")} optimised; ${share("interpreted")} interpreted`),
      tile(count(compilations.length), "compilations",
        `${size(sum(compilations.map(event => event.size)))} in ${time(sum(compilations.map(event => event.micros)))}`),
      tile(count(collections.count), "collections", `${time(collections.nanos / 1000)}, longest ${time(longest)}`),
      tile(count(counts.megamorphic), "megamorphic call sites",
        `of ${count(sum(Object.values(counts)))}; ${count(counts.polymorphic)} polymorphic`),
      tile(count(ofKind("deoptimised")), "deoptimisations", `after ${counted(ofKind("optimised"), "optimisation")}`)),
  ]);
}
