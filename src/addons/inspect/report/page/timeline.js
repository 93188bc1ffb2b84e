// The run against time: what threads did, each compilation and collection, and the heap. Lists follow the zoom.

/** A lane has room for one mark in so many pixels. */
const MARK_WIDTH = 7;
const SHORTEST_VIEW = 1000;

const pause = micros => `${(micros / 1000).toFixed(3)} ms`;
const kindOf = collection => `${collection.full ? "Full" : "Young"} (${collection.reason})`;
const heapChange = ({ before, after, capacity }) => `${size(before)} to ${size(after)} of ${size(capacity)}`;

function drawRunning(run, { add, x, from, to, title, level }, top, height) {
  const { profile, activities } = run;
  // A bar is four pixels wide at least, and holds several samples unless that leaves too few bars.
  const length = to - from;
  const slices = coarsen(profile, Math.max(4 * length / (x(to) - x(from)), Math.min(4000, length / 30)))
    .map(({ start, end, times }) => ({ start: profile.boot + start, end: profile.boot + end, times }))
    .filter(({ start, end, times }) => end > from && start < to && sum(times));
  // A sample that is taken late spills into its neighbour's slice, so a little excess is no second thread.
  const threads = Math.max(1, Math.ceil(largest(slices.map(({ start, end, times }) => sum(times) / (end - start))) - 0.25));
  title(top - 6, "Running threads");
  level(top, `${threads}`);
  level(top + height, "0");
  if (profile.boot > from) {
    const width = x(Math.min(profile.boot, to)) - x(from);
    add("rect", { class: "boot", x: x(from), y: top, width, height, tip: "The JDK's boot, which is not sampled" });
    if (width > 34) add("text", { x: x(from) + width / 2, y: top + height / 2 + 4, "text-anchor": "middle" }, "boot");
  }
  for (const { start, end, times } of slices) {
    const tip = () => `${moment(start)} to ${moment(end)}\n${describeTimes(run, times)}`;
    const left = x(Math.max(start, from)), width = x(Math.min(end, to)) - left + 0.4;
    // Brief work stays visible.
    const whole = Math.min(height, Math.max(2, height * sum(times) / (end - start) / threads));
    let y = top + height;
    for (const [activity, micros] of times.entries()) {
      if (!micros) continue;
      const part = whole * micros / sum(times);
      y -= part;
      add("rect", { class: `fill work ${hue(activities[activity])}`, x: left, y, width, height: part, tip });
    }
  }
}

/**
 * Draws events as marks. Where several would overlap, the one that is `tall`est, from 0 to 1, stands for them all.
 * `describe`, `activity` and the optional `open` are functions of an event too.
 */
function drawMarks({ add, x }, top, height, { name, events, tall, describe, activity, open }) {
  const columns = new Map();
  for (const event of events) {
    const column = Math.floor(x(event.at) / MARK_WIDTH);
    if (!columns.has(column)) columns.set(column, []);
    columns.get(column).push(event);
  }
  // Chromium makes a stop of the Tab key of any SVG element that listens for focus.
  const lane = add("g", { class: `lane ${name}`, tabindex: -1, role: "group", "aria-label": name });
  for (const [column, near] of [...columns].sort(([one], [other]) => one - other)) {
    const event = near.reduce((best, other) => tall(other) > tall(best) ? other : best);
    const tip = describe(event) + (near.length > 1 ? `\nand ${count(near.length - 1)} more here: zoom in to see them` : "");
    const left = column * MARK_WIDTH, bar = Math.max(3, height * tall(event));
    const attributes = { class: "mark", tabindex: lane.firstChild ? -1 : 0, role: open ? "link" : "img", "aria-label": tip, tip };
    lane.append(svg("g", { ...attributes, onclick: () => open?.(event) },
      svg("rect", { class: "target", x: left, y: top, width: MARK_WIDTH, height }),
      svg("rect", { class: `fill ${hue(activity(event))}`, x: left + 1, y: top + height - bar, width: MARK_WIDTH - 2, height: bar })));
  }
  addArrowKeys(lane, (mark, key) =>
    ({ ArrowLeft: mark.previousSibling, ArrowRight: mark.nextSibling, Home: lane.firstChild, End: lane.lastChild })[key]);
}

function drawEvents(events, plot, top, height) {
  const biggest = Math.max(1, largest(events.map(event => event.size ?? 0)));
  plot.title(top - 6, events.length ? "Compilations by size, and deoptimisations" : "No compilations");
  plot.level(top + height, "");
  drawMarks(plot, top, height, {
    name: "compilations",
    events,
    tall: event => isCompilation(event) ? Math.sqrt(event.size / biggest) : 1,
    describe: event => `${moment(event.at)}  ${shortName(event.method.name)}\n${describeEvent(event)}`,
    activity: event => EVENTS[event.kind].activity,
    open: event => openMethod(event.method),
  });
}

function drawPauses(collections, plot, top, height) {
  plot.title(top - 6, collections.length ? "Collections, by pause" : "No collections");
  plot.level(top + height, collections.length ? "0" : "");
  if (!collections.length) return;
  const scale = roundUp(Math.max(1, largest(collections.map(collection => collection.micros))));
  plot.level(top, time(scale));
  drawMarks(plot, top, height, {
    name: "collections",
    events: collections,
    tall: collection => collection.micros / scale,
    describe: it => `${moment(it.at)}  GC(${it.number}) ${kindOf(it)}, ${pause(it.micros)}\n${heapChange(it)}`,
    activity: () => "collecting",
  });
}

function drawHeap(collections, peak, { add, x, from, title, level }, top, height) {
  const scale = 2 ** Math.max(21, Math.ceil(Math.log2(peak)));
  const y = bytes => top + height * (1 - bytes / scale);
  title(top - 6, `Heap at collections: peak ${size(peak)}`);
  for (const bytes of [0, scale / 2, scale]) level(y(bytes), bytes ? size(bytes) : "0");
  const points = collections.map(({ at, micros, before, after }) =>
    `${x(Math.max(from, at - micros))},${y(before)} ${x(at)},${y(after)}`);
  add("polyline", { class: "line heap", points: points.join(" ") });
}

/** Calls `zoom` with the two times that the pointer is dragged between. */
function addDragging({ element, add, x, from, to, timeAt }, zoom) {
  const band = add("rect", { class: "band", y: 0, height: "100%", width: 0 });
  const pixelOf = event => Math.min(x(to), Math.max(x(from), event.clientX - element.getBoundingClientRect().left));
  let start = null;
  const isDrag = event => start !== null && Math.abs(pixelOf(event) - start) > MARK_WIDTH;
  function stop() {
    start = null;
    band.setAttribute("width", 0);
  }
  fill(element, {
    onpointerdown(event) {
      if (event.button === 0) start = pixelOf(event);
    },
    onpointermove(event) {
      if (!event.buttons) stop();
      if (!isDrag(event)) return;
      // Capturing any earlier would take clicks away from the marks.
      element.setPointerCapture(event.pointerId);
      fill(band, { x: Math.min(start, pixelOf(event)), width: Math.abs(pixelOf(event) - start) }, []);
    },
    onpointerup(event) {
      if (isDrag(event)) zoom(timeAt(Math.min(start, pixelOf(event))), timeAt(Math.max(start, pixelOf(event))));
      stop();
    },
    onpointercancel: stop,
  }, []);
}

function eventTable() {
  return table({
    noun: "event",
    rows: [],
    search: "Find a method",
    matches: (event, query) => nameMatches(event.method.name, query),
    columns: [
      momentColumn("At", 10, event => event.at),
      methodColumn("Method", 38, event => event.method),
      { title: "Event", width: 52, key: event => event.size ?? 0, cell: describeEvent },
    ],
  });
}

function collectionTable() {
  return table({
    noun: "collection",
    rows: [],
    columns: [
      momentColumn("At", 14, collection => collection.at),
      { ...numberColumn("Number", 14, collection => collection.number, number => `GC(${number})`), rising: true },
      { title: "Kind", width: 24, key: kindOf, cell: kindOf },
      numberColumn("Pause", 16, collection => collection.micros, pause),
      { title: "Heap", width: 32, key: collection => collection.before, cell: heapChange },
    ],
  });
}

function addTimeline(run) {
  const { collections } = run.details, end = Math.max(run.end, SHORTEST_VIEW);
  const holder = div("chart"), range = span("soft range"), lists = { events: eventTable(), collections: collectionTable() };
  let from = 0, to = end;

  function draw() {
    const isInView = ({ at }) => at >= from && at <= to;
    const events = run.events.filter(isInView), pauses = collections.list.filter(isInView);
    const plot = chart(holder.clientWidth, collections.count ? 322 : 244, from, to);
    drawRunning(run, plot, 20, 90);
    drawEvents(events, plot, 138, 36);
    drawPauses(pauses, plot, 202, 42);
    if (collections.count) drawHeap(pauses, collections.peak, plot, 272, 50);
    addDragging(plot, zoom);
    refill(holder, plot.element);
    range.textContent = `${moment(from)} to ${moment(to)}`;
    lists.events.setRows(events);
    lists.collections.setRows(pauses);
  }

  function zoom(start, stop) {
    const length = Math.min(end, Math.max(SHORTEST_VIEW, stop - start));
    from = Math.max(0, Math.min((start + stop - length) / 2, end - length));
    to = from + length;
    draw();
  }

  /** Moves each edge by a share of the view's length. */
  const move = (label, left, right) => button(label, () => zoom(from + left * (to - from), to + right * (to - from)));
  const key = (name, activity) =>
    span(`key ${hue(name)}`, `${name} `, span("soft", percent(run.totals[activity] / sum(run.totals))));
  const list = (id, title, ...content) => html("details", { id }, html("summary", {}, title), content);
  const thinned = collections.stride > 1 && html("p", { class: "why" },
    `Of ${count(collections.count)} collections, the chart and the list have the longest of every ${collections.stride}. `
    + "The totals count them all.");
  addSection("timeline", "Timeline", "Times are those of --log. Drag to zoom. Time blocked or in C code is left blank.",
    div("row", move("Zoom in", 0.25, -0.25), move("Zoom out", -0.5, 0.5), move("Earlier", -0.5, -0.5),
      move("Later", 0.5, 0.5), button("Whole run", () => zoom(0, end)), range),
    div("row", run.activities.map(key)), holder, thinned,
    list("event-list", "List the compilations and deoptimisations in view", lists.events.element),
    list("collection-list", "List the collections in view", lists.collections.element));
  drawToFit(holder, draw);
}
