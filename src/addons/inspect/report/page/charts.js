// Charts against time: the timeline of one run, and the warm-up curves of a comparison.

const MARGIN = 96;

/** A chart whose `x` maps microseconds to its own coordinates. */
function chart(width, height, duration) {
  const x = micros => MARGIN + (width - MARGIN - 24) * micros / duration;
  const power = 10 ** Math.floor(Math.log10(duration / 5));
  const step = [1, 2, 5, 10].map(factor => factor * power).find(step => duration / step <= width / 100) ?? 10 * power;
  const element = svg("svg", { viewBox: `0 0 ${width} ${height + 20}` });
  for (let at = 0; at <= duration; at += step) {
    element.append(
      svg("line", { class: "grid", x1: x(at), x2: x(at), y1: 0, y2: height + 3 }),
      svg("text", { x: x(at), y: height + 16, "text-anchor": "middle" }, time(at)));
  }
  return {
    element,
    x,
    add: (tag, attributes) => element.append(svg(tag, attributes)),
    label: (y, text) => element.append(svg("text", { x: MARGIN - 8, y: y + 4, "text-anchor": "end" }, text)),
  };
}

/** Joins a timeline's slices until each holds several samples, and there are at most `most`. */
function coarsen({ timeline, slice_width }, most) {
  const group = Math.max(Math.ceil(timeline.length / most), Math.min(4, Math.ceil(timeline.length / 30)), 1);
  const slices = [];
  for (let first = 0; first < timeline.length; first += group) {
    const part = timeline.slice(first, first + group);
    const times = part[0].map((_, activity) => sum(part.map(slice => slice[activity])));
    slices.push({ start: first * slice_width, end: (first + part.length) * slice_width, times });
  }
  return slices;
}

function addTimeline({ profile, details, totals, names }) {
  const { element, x, add, label } = chart(1280, 196, Math.max(profile.duration, 1000));
  const slices = coarsen(profile, 200);
  const busiest = Math.max(1, ...slices.map(({ start, end, times }) => sum(times) / (end - start)));
  for (const { start, end, times } of slices) {
    const parts = times.flatMap((micros, activity) => micros ? `${time(micros)} ${profile.activities[activity]}` : []);
    const tip = [`${time(start)} to ${time(end)}`, ...parts].join("\n");
    const width = Math.max(0, x(Math.min(end, profile.duration)) - x(start)) + 0.4;
    let y = 100;
    for (const activity of [1, 0, 2, 5, 3, 4].filter(activity => times[activity])) {
      const height = 100 * times[activity] / (end - start) / busiest;
      add("rect", { class: `fill a${activity}`, x: x(start), y: y -= height, width, height, tip });
    }
  }
  label(50, busiest > 1.1 ? `${busiest.toFixed(1)} threads` : "running");

  const mark = (classes, start, micros, bottom, height, tip) => add("rect",
    { class: classes, x: x(start), y: bottom - height, width: Math.max(1.5, x(micros) - x(0)), height, tip });
  for (const [start, micros, method, trigger, bytecode, bytes] of details.compilations) {
    const tip = `${names[method]}\ncompiled for ${trigger}: ${size(bytecode)} to ${size(bytes)} in ${time(micros)}`;
    mark("fill a3", start, micros, 138, Math.min(30, 4 + Math.sqrt(bytes) / 3), tip);
  }
  label(126, "compilations");

  const largest = Math.max(...details.collections.map(collection => collection[4]));
  const heap = details.collections.map(([start, micros, , , before, after]) =>
    `${x(start)},${194 - 46 * before / largest} ${x(start + micros)},${194 - 46 * after / largest}`);
  add("polyline", { class: "line a2", points: heap.join(" "), style: { strokeWidth: 1 } });
  for (const [start, micros, full, reason, before, after, capacity] of details.collections) {
    const tip = `${full ? "Full" : "Young"} collection (${reason}), ${time(micros)}\n`
      + `${size(before)} to ${size(after)} of ${size(capacity)}`;
    mark("fill a4", start, micros, 194, full ? 46 : 22, tip);
  }
  label(165, "collections");
  if (heap.length) label(180, `heap ≤ ${size(largest).replace(/\.\d/, "")}`);

  const key = (name, activity) => span(`key a${activity}`, `${name} `, span("soft", percent(totals[activity] / sum(totals))));
  addSection("timeline", "Timeline", "What running threads were doing. Time blocked or in C code is left blank.",
    element, div("row", profile.activities.map(key)));
}

function addComparison({ verdict, difference, tiers, hottest }) {
  const profiled = tiers.filter(tier => tier.warm_up?.timeline.length);
  const duration = Math.max(1000, ...profiled.map(({ warm_up }) => warm_up.timeline.length * warm_up.slice_width));
  const curves = (title, duration, tiers, points) => {
    const { element, x, add, label } = chart(620, 170, duration);
    for (const share of [0, 0.5, 1]) label(165 - 160 * share, percent(share).replace(".0", ""));
    for (const tier of tiers) {
      const line = points(coarsen(tier.warm_up, 100)).map(([at, share]) => `${x(at)},${165 - 160 * share}`);
      add("polyline", { class: `line a${profiled.indexOf(tier)}`, points: line.join(" "), tip: tier.name });
    }
    return div("", html("h3", {}, title), element);
  };
  const plots = [];
  if (profiled.length === 2) {
    const spent = (tier, activity) => sum(tier.warm_up.timeline.map(slice => slice[activity]));
    // Both runs do the same work, so compiled code must have done whatever the JIT's run did not interpret.
    const worth = Math.max(1, (spent(profiled[0], 0) - spent(profiled[1], 0)) / Math.max(1, spent(profiled[1], 1)));
    const progress = slices => {
      const work = slices.map(({ times }) => times[0] + worth * times[1]);
      let done = 0;
      return [[0, 0], ...slices.map(({ end }, index) => [end, (done += work[index]) / (sum(work) || 1)])];
    };
    const compiledShare = slices => slices.filter(({ times }) => sum(times))
      .map(({ start, end, times }) => [(start + end) / 2, times[1] / sum(times)]);
    const { timeline, slice_width } = profiled[1].warm_up;
    plots.push(
      curves(`Work done, estimated with compiled code at ${worth.toFixed(1)}x throughout`, duration, profiled, progress),
      curves("Share of the JIT's run spent in compiled code", timeline.length * slice_width, [profiled[1]], compiledShare));
  }
  const seconds = value => time(value * 1e6);
  const tierRow = (tier, index) => [span(`key a${index}`, tier.name), seconds(tier.median_seconds),
    `${seconds(Math.min(...tier.seconds))} to ${seconds(Math.max(...tier.seconds))}`, size(tier.peak_bytes),
    `${tier.speed_up.toFixed(2)}x`];
  const methodRow = ({ method, seconds: times }) => [html("span", { tip: method }, shortName(method)), ...times.map(seconds)];
  addSection("warm-up", "Warm-up", `Verdict: ${verdict}. ${difference ?? ""}`, div("pair", plots), div("pair",
    table({ Tier: 22, Median: 15, Spread: 33, Memory: 15, "Speed-up": 15 }, tiers.map(tierRow)),
    table({ Method: 60, Interpreter: 20, JIT: 20 }, hottest.map(methodRow))));
}
