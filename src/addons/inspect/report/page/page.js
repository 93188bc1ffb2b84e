// The page's sections, in order.

addEventListener("DOMContentLoaded", () => {
  const run = readRun(), comparison = readData("comparison");
  const { steps, cpu, stats } = run.details;
  addSummary(run);
  if (comparison) addComparison(run, comparison);
  if (steps.length) addStepper(run);
  addTimeline(run);
  addFlames(run);
  addMethods(run);
  addSites(run);
  addSection("counters", "Counters", `For the whole process with its boot, on ${cpu}.`, stats.map(line => div("mono", line)));
  addMethodView(run);
});
