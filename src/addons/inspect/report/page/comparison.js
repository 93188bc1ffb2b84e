// The outcome of `--compare`: warm-up curves, and the times of each tier.

/** The colour of each tier's run, in the order of the table. */
const RUN_HUES = { interpreter: "interpreted", JIT: "compiled", optimiser: "optimised", java: "native" };

const spentIn = ({ timeline, activities }, activity) => sum(timeline.map(slice => slice[activities.indexOf(activity)]));
const lengthOf = ({ timeline, slice_width }) => timeline.length * slice_width;

/** Why a run has no curve, if it has none. */
function whyNoCurve({ name, warm_up }) {
  if (!warm_up) return `the ${name}'s sampled run was killed before it could save its samples.`;
  if (["interpreted", "compiled", "optimised"].some(tier => spentIn(warm_up, tier))) return null;
  return `the ${name}'s run had no samples in Java code. One is taken about every millisecond, so give the program more work.`;
}

/** `tiers` are rvm's own, slowest first. */
function warmUpPlots(tiers) {
  const [interpreter, jit, optimiser] = tiers;
  const reason = tiers.map(whyNoCurve).find(Boolean);
  if (reason) return html("p", { class: "why" }, `There is nothing to plot: ${reason}`);

  /** `points` turns a run's slices into pairs of a time and a share. */
  function plot(title, runs, points) {
    const holder = div("chart"), duration = largest(runs.map(run => lengthOf(run.warm_up)));
    drawToFit(holder, () => {
      const { element, x, add, level } = chart(holder.clientWidth, 170, 0, duration);
      const y = share => 168 - 160 * share;
      for (const share of [0, 0.5, 1]) level(y(share), `${100 * share}%`);
      for (const run of runs) {
        const slices = coarsen(run.warm_up, Math.max(4000, lengthOf(run.warm_up) / 100));
        const line = points(slices, run).map(([at, share]) => `${x(at)},${y(share)}`);
        add("polyline", { class: `line ${RUN_HUES[run.name]}`, points: line.join(" "), tip: run.name });
      }
      refill(holder, element);
    });
    return div("", heading(title), holder);
  }

  const [interpreted, compiled, optimised] = ["interpreted", "compiled", "optimised"].map(name => jit.warm_up.activities.indexOf(name));
  // Every run does the same work, so its fastest tier must have done whatever the slower ones did not.
  const undone = run => spentIn(interpreter.warm_up, "interpreted") - spentIn(run.warm_up, "interpreted");
  const inCompiledCode = spentIn(jit.warm_up, "compiled"), inOptimisedCode = optimiser ? spentIn(optimiser.warm_up, "optimised") : 0;
  const worth = inCompiledCode ? Math.max(1, undone(jit) / inCompiledCode) : 1;
  const optimisedWorth = inOptimisedCode && Math.max(worth, (undone(optimiser) - worth * spentIn(optimiser.warm_up, "compiled")) / inOptimisedCode);
  function progress(slices) {
    const work = slices.map(({ times }) => times[interpreted] + worth * times[compiled] + optimisedWorth * times[optimised]), all = sum(work);
    const points = [[0, 0]];
    let done = 0;
    for (const [index, { end }] of slices.entries()) {
      done += work[index];
      points.push([end, done / all]);
    }
    return points;
  }
  const fastestShare = (slices, run) => slices.filter(({ times }) => sum(times))
    .flatMap(({ start, end, times }) => [start, end].map(at => [at, times[run === jit ? compiled : optimised] / sum(times)]));

  const estimate = `compiled code at ${worth.toFixed(1)}x${inOptimisedCode ? ` and optimised at ${optimisedWorth.toFixed(1)}x` : ""}`;
  return div("pair",
    plot(`Work done, estimated with ${estimate} throughout`, tiers, progress),
    inCompiledCode || inOptimisedCode ? plot("Share of each run spent in its fastest tier", tiers.slice(1), fastestShare)
      : html("p", { class: "why" }, "The JIT's run had no samples in compiled code, so it has no warm-up to plot."));
}

function addComparison(run, { verdict, difference, tiers: saved, hottest }) {
  const tiers = Object.keys(RUN_HUES).flatMap(name => saved.filter(tier => tier.name === name));
  const sampled = tiers.filter(tier => tier.name !== "java").map(tier => ({ ...tier, warm_up: tier.warm_up && splitTiers(tier.warm_up) }));
  const seconds = value => time(value * 1e6);
  const [fastest, slowest] = [Math.min, Math.max].map(pick => tier => pick(...tier.seconds));
  const tierColumns = [
    { title: "Tier", width: 22, key: tier => tier.name, cell: tier => span(`key ${RUN_HUES[tier.name]}`, tier.name) },
    numberColumn("Median", 15, tier => tier.median_seconds, seconds),
    { title: "Spread", width: 31, key: slowest, cell: tier => `${seconds(fastest(tier))} to ${seconds(slowest(tier))}` },
    numberColumn("Memory", 15, tier => tier.peak_bytes, size),
    numberColumn("Speed-up", 17, tier => tier.speed_up, ratio => `${ratio.toFixed(2)}x`),
  ];
  // The sampled runs are other processes than this page's, and may have met other methods.
  function name({ method }) {
    const known = run.methods.find(other => other.name === method);
    return known ? methodLink(known) : html("span", { tip: method }, shortName(method));
  }
  const methodColumns = [
    { title: "Method", width: 44, key: row => shortName(row.method), cell: name },
    numberColumn("Interpreter", 21, row => row.seconds[0], seconds),
    numberColumn("JIT", 15, row => row.seconds[1], seconds),
  ];
  if (sampled.length > 2) methodColumns.push(numberColumn("Optimiser", 20, row => row.optimiser_seconds, seconds));
  addSection("warm-up", "Warm-up", `Verdict: ${verdict}. ${difference ?? ""}`, warmUpPlots(sampled), div("pair",
    table({ noun: "tier", columns: tierColumns, rows: tiers }).element,
    hottest.length > 0 && table({ noun: "method", columns: methodColumns, rows: hottest }).element));
}
