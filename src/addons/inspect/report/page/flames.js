// The flame graph. Callers are above their callees, and a box is coloured by the tiers that its method ran in.

/**
 * The call tree, with one node for each method on each path, whatever its tier, and direct recursion folded. A node has
 * its `total` time, the same by the tier that its frame was in (`tiers`), and its `own` time outside calls.
 */
function callTree({ details, methods, activities }, byThread) {
  // The recording has a parent, method, activity and own time for each frame, parents first.
  const flat = details.nodes, length = flat.length / 4;
  const totals = new Float64Array(length), firstCallee = new Uint32Array(length), nextSibling = new Uint32Array(length);
  for (let frame = length - 1; frame > 0; frame--) {
    const caller = flat[4 * frame];
    totals[frame] += flat[4 * frame + 3];
    totals[caller] += totals[frame];
    nextSibling[frame] = firstCallee[caller];
    firstCallee[caller] = frame;
  }
  const threadNames = new Map(details.threads.map(([name, frame]) => [frame, name]));

  // Most nodes are too narrow to draw, so each is worked out when it is first looked into.
  class TreeNode {
    #frames;
    #parts;

    constructor(parent, subject, frames) {
      Object.assign(this, subject, { parent, total: sum(frames.map(frame => totals[frame])) });
      this.#frames = frames;
    }

    get tiers() { return this.#expanded().tiers; }
    get own() { return this.#expanded().own; }
    get children() { return this.#expanded().children; }

    #expanded() {
      return this.#parts ??= expand(this, this.#frames);
    }
  }

  function expand(node, frames) {
    const tiers = activities.map(() => 0), own = activities.map(() => 0), children = [], callees = new Map();
    // The loop adds the frames that are folded into this node.
    for (const frame of frames) {
      const activity = flat[4 * frame + 2];
      if (node.method) {
        tiers[activity] += totals[frame];
        own[activity] += flat[4 * frame + 3];
      }
      for (let callee = firstCallee[frame]; callee; callee = nextSibling[callee]) {
        const method = methods[flat[4 * callee + 1]];
        if (threadNames.has(callee)) {
          if (byThread) children.push(new TreeNode(node, { title: `thread ${threadNames.get(callee)}` }, [callee]));
          else frames.push(callee);
        } else if (method === node.method) {
          // The method has called itself in another tier, and the newer frame is the one that counts.
          tiers[activity] -= totals[callee];
          frames.push(callee);
        } else {
          if (!callees.has(method)) callees.set(method, []);
          callees.get(method).push(callee);
        }
      }
    }
    for (const [method, frames] of callees) children.push(new TreeNode(node, { method }, frames));
    return { tiers, own, children: children.sort((one, other) => other.total - one.total) };
  }

  return new TreeNode(null, { title: "all threads" }, [0]);
}

/** A background with a stripe for each tier, as wide as its share. */
function tierStripes({ activities }, { tiers, total }) {
  const stripes = [];
  let left = 0;
  for (const [activity, micros] of tiers.entries()) {
    if (!micros) continue;
    const right = left + 100 * micros / total;
    stripes.push(`var(--${hue(activities[activity])}) ${left}% ${right}%`);
    left = right;
  }
  return stripes.length ? `linear-gradient(to right, ${stripes.join(", ")})` : "";
}

function addFlames(run) {
  const ROW = 20, THINNEST_BOX = 2, NARROWEST_LABEL = 32, MOST_LINKS = 6;
  const explanation = "Click a box to zoom, or use the arrow keys and Enter. An inlined method counts as its caller.";
  let root = callTree(run, false), focus = root, query = "", matching = new Set();
  if (!root.total) return addSection("flames", "Flame graph", "The program ended before the first sample.");

  const graph = html("div", { class: "flames", role: "group", "aria-label": "Flame graph" });
  const found = div("row found"), chosen = div("row chosen"), boxes = new Map(), nodes = new WeakMap();
  const labelOf = node => node.title ?? shortName(node.method.name);
  const amount = node => `${time(node.total)} (${percent(node.total / root.total)})`;
  const matchingTime = node => matching.has(node.method) ? node.total : sum(node.children.map(matchingTime));

  function describe(node) {
    if (!node.method) return `${node.title}\n${amount(node)}`;
    return `${labelOf(node)}\n${amount(node)} with its calls\nOwn time: ${describeTimes(run, node.own) || "none"}`;
  }

  function zoom(node) {
    focus = node;
    draw();
    boxes.get(node).focus();
  }

  function fade() {
    for (const [node, box] of boxes) box.classList.toggle("faded", query !== "" && !matching.has(node.method));
  }

  function draw() {
    const pixels = graph.clientWidth, thinnest = focus.total * THINNEST_BOX / pixels;
    let deepest = 0;
    function addBox(node, depth, left, width) {
      const background = tierStripes(run, node), label = labelOf(node);
      const box = html("div", {
        "aria-label": label,
        role: "button",
        tabindex: node === focus ? 0 : -1,
        style: { top: `${depth * ROW}px`, left: `${100 * left}%`, width: `${100 * width}%`, background },
        tip: () => describe(node),
        onclick: () => node === focus && node.method ? openMethod(node.method) : zoom(node),
      }, width * pixels >= NARROWEST_LABEL && label);
      boxes.set(node, box);
      nodes.set(box, node);
      deepest = Math.max(deepest, depth);
    }
    function descend(node, depth, left) {
      addBox(node, depth, left, node.total / focus.total);
      for (const child of node.children.filter(child => child.total >= thinnest)) {
        descend(child, depth + 1, left);
        left += child.total / focus.total;
      }
    }
    boxes.clear();
    const above = focus === root ? [] : [...new Set([root, focus.parent])];
    above.forEach((node, depth) => addBox(node, depth, 0, 1));
    descend(focus, above.length, 0);
    fade();
    refill(graph, [...boxes.values()]);
    graph.style.height = `${(deepest + 1) * ROW}px`;
    graph.scrollTop = 0;
    refill(chosen, focus.method && [span("soft", `Zoomed to ${amount(focus)}. See the history and code of`), methodLink(focus.method)]);
  }

  function neighbour(box, key) {
    const node = nodes.get(box);
    const row = [...graph.children].filter(other => other.style.top === box.style.top), at = row.indexOf(box);
    const moves = {
      ArrowUp: boxes.get(node.parent) ?? boxes.get(root),
      ArrowDown: node.children.map(child => boxes.get(child)).find(Boolean) ?? (node === root ? box.nextSibling : null),
      ArrowLeft: row[at - 1],
      ArrowRight: row[at + 1],
      Home: boxes.get(root),
    };
    return moves[key];
  }

  function find(text) {
    query = text;
    const methods = run.methods.filter(method => query && method.total && nameMatches(method.name, query));
    methods.sort((one, other) => other.total - one.total);
    matching = new Set(methods);
    const share = `${percent(matchingTime(root) / root.total)} of the time is in or below ${counted(methods.length, "method")}:`;
    const verdict = methods.length ? share : "No sampled method matches.";
    refill(found, query && [html("span", { role: "status" }, verdict), methods.slice(0, MOST_LINKS).map(methodLink),
      methods.length > MOST_LINKS && span("soft", `and ${count(methods.length - MOST_LINKS)} more`)]);
    fade();
  }

  function split(event) {
    focus = root = callTree(run, event.target.checked);
    draw();
  }

  addArrowKeys(graph, neighbour);
  const splitter = html("label", {}, html("input", { type: "checkbox", onchange: split }), " Split by thread");
  addSection("flames", "Flame graph", explanation, div("row", searchBox("Find a method", find), splitter), found, chosen, graph);
  // The graph's own width changes with its scroll bar.
  drawToFit(graph.parentNode, draw);
}
