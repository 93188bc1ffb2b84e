// The outcome of `--compare`: warm-up curves, and the times of each tier.

/** For the interpreter's run, the JIT's and `java`'s. */
const RUN_HUES = ["interpreted", "compiled", "native"];

const spentIn = ({ timeline, activities }, activity) => sum(timeline.map(slice => slice[activities.indexOf(activity)]));
const lengthOf = ({ timeline, slice_width }) => timeline.length * slice_width;

/** Why a run has no curve, if it has none. */
function whyNoCurve({ name, warm_up }) {
  if (!warm_up) return `the ${name}'s sampled run was killed before it could save its samples.`;
  if (spentIn(warm_up, "interpreted") + spentIn(warm_up, "compiled")) return null;
  return `the ${name}'s run had no samples in Java code. One is taken about every millisecond, so give the program more work.`;
}

function warmUpPlots(tiers) {
  const [interpreter, jit] = tiers;
  const reason = whyNoCurve(interpreter) ?? whyNoCurve(jit);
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
        const line = points(slices).map(([at, share]) => `${x(at)},${y(share)}`);
        add("polyline", { class: `line ${RUN_HUES[tiers.indexOf(run)]}`, points: line.join(" "), tip: run.name });
      }
      refill(holder, element);
    });
    return div("", heading(title), holder);
  }

  const [interpreted, compiled] = ["interpreted", "compiled"].map(name => jit.warm_up.activities.indexOf(name));
  const inCompiledCode = spentIn(jit.warm_up, "compiled");
  // Both runs do the same work, so compiled code must have done whatever the JIT's run did not interpret.
  const saved = spentIn(interpreter.warm_up, "interpreted") - spentIn(jit.warm_up, "interpreted");
  const worth = inCompiledCode ? Math.max(1, saved / inCompiledCode) : 1;
  function progress(slices) {
    const work = slices.map(({ times }) => times[interpreted] + worth * times[compiled]), all = sum(work);
    const points = [[0, 0]];
    let done = 0;
    for (const [index, { end }] of slices.entries()) {
      done += work[index];
      points.push([end, done / all]);
    }
    return points;
  }
  const compiledShare = slices => slices.filter(({ times }) => sum(times))
    .flatMap(({ start, end, times }) => [start, end].map(at => [at, times[compiled] / sum(times)]));

  return div("pair",
    plot(`Work done, estimated with compiled code at ${worth.toFixed(1)}x throughout`, [interpreter, jit], progress),
    inCompiledCode ? plot("Share of the JIT's run spent in compiled code", [jit], compiledShare)
      : html("p", { class: "why" }, "The JIT's run had no samples in compiled code, so it has no warm-up to plot."));
}

function addComparison(run, { verdict, difference, tiers, hottest }) {
  const seconds = value => time(value * 1e6);
  const [fastest, slowest] = [Math.min, Math.max].map(pick => tier => pick(...tier.seconds));
  const tierColumns = [
    { title: "Tier", width: 22, key: tier => tier.name, cell: tier => span(`key ${RUN_HUES[tiers.indexOf(tier)]}`, tier.name) },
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
    { title: "Method", width: 60, key: row => shortName(row.method), cell: name },
    numberColumn("Interpreter", 22, row => row.seconds[0], seconds),
    numberColumn("JIT", 18, row => row.seconds[1], seconds),
  ];
  addSection("warm-up", "Warm-up", `Verdict: ${verdict}. ${difference ?? ""}`, warmUpPlots(tiers), div("pair",
    table({ noun: "tier", columns: tierColumns, rows: tiers }).element,
    hottest.length > 0 && table({ noun: "method", columns: methodColumns, rows: hottest }).element));
}
