// What charts against time share. They are drawn in pixels, so that their text keeps its size in any window.

const LEFT = 56, RIGHT = 12;

/** The smallest of 1, 2 and 5 times a power of ten that is at least `number`. */
function roundUp(number) {
  const power = 10 ** Math.floor(Math.log10(number));
  return [1, 2, 5, 10].map(factor => factor * power).find(round => round >= number);
}

/** A chart of the microseconds `from` and `to`, whose `x` maps them to pixels, and `timeAt` back. */
function chart(width, height, from, to) {
  const plotWidth = width - LEFT - RIGHT;
  const x = micros => LEFT + plotWidth * (micros - from) / (to - from);
  const element = svg("svg", { width, height: height + 20 });
  const add = (tag, attributes, ...children) => element.appendChild(svg(tag, attributes, ...children));
  const step = roundUp((to - from) * 70 / plotWidth);
  const digits = Math.max(0, 6 - Math.floor(Math.log10(step)));
  for (let at = Math.ceil(from / step) * step; at <= to; at += step) {
    add("line", { class: "grid", x1: x(at), x2: x(at), y1: 0, y2: height + 3 });
    const anchor = x(at) > width - 28 ? "end" : "middle";
    add("text", { class: "tick", x: x(at), y: height + 16, "text-anchor": anchor }, moment(at, digits));
  }
  return {
    element,
    add,
    x,
    from,
    to,
    timeAt: pixel => from + (to - from) * (pixel - LEFT) / plotWidth,
    title: (y, text) => add("text", { class: "title", x: LEFT, y }, text),
    /** A line across the chart, with its value in the margin. */
    level(y, text) {
      add("line", { class: "grid", x1: LEFT, x2: width - RIGHT, y1: y, y2: y });
      add("text", { class: "level", x: LEFT - 6, y: y + 4, "text-anchor": "end" }, text);
    },
  };
}

/** Calls `draw` when `holder` first has a width, and whenever that changes. */
function drawToFit(holder, draw) {
  let width = 0;
  new ResizeObserver(() => {
    if (holder.clientWidth === width) return;
    width = holder.clientWidth;
    draw();
  }).observe(holder);
}

/** Joins a timeline's slices until each is at least `least` microseconds long. */
function coarsen({ timeline, slice_width }, least) {
  const group = Math.max(1, Math.ceil(least / slice_width));
  const slices = [];
  for (let first = 0; first < timeline.length; first += group) {
    const part = timeline.slice(first, first + group);
    const times = part[0].map((_, activity) => sum(part.map(slice => slice[activity])));
    slices.push({ start: first * slice_width, end: (first + part.length) * slice_width, times });
  }
  return slices;
}
