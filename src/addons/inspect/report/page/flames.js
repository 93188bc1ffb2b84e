// The flame graph. Callers are above their callees, and a method has a box for each tier that it ran in.

/** `flat` holds a parent, method, activity and own time for each node, parents first. */
function callTree(flat) {
  const nodes = [];
  for (let at = 0; at < flat.length; at += 4) {
    const [parent, method, activity, own] = flat.slice(at, at + 4);
    nodes.push({ parent: nodes[parent], method, activity, own, total: own, children: [] });
  }
  for (const node of nodes.slice(1).reverse()) {
    node.parent.total += node.total;
    node.parent.children.push(node);
  }
  for (const node of nodes) node.children.sort((one, other) => other.total - one.total);
  return nodes[0];
}

function addFlames({ profile, details, names }) {
  const ROW = 18, THINNEST = 0.001;
  const root = callTree(details.nodes), graph = div("flames"), found = span("soft");
  const nameOf = node => node === root ? "all threads" : names[node.method];
  let focus = root, query = "";
  const matches = node => nameOf(node).toLowerCase().includes(query);
  const matchingTime = node => matches(node) ? node.total : sum(node.children.map(matchingTime));

  function draw() {
    const boxes = [];
    let deepest = 0;
    const box = (node, depth, left, width) => {
      deepest = Math.max(deepest, depth);
      boxes.push(html("div", {
        class: `a${node.activity}${matches(node) ? "" : " faded"}`,
        style: { top: `${depth * ROW}px`, left: `${100 * left}%`, width: `${100 * width}%` },
        tip: () => `${nameOf(node)}\n${node === root ? "" : `${profile.activities[node.activity]}: `}`
          + `${time(node.total)} (${percent(node.total / root.total)}), ${time(node.own)} of it outside calls`,
        onclick: () => { focus = node; draw(); },
      }, width > 0.02 ? shortName(nameOf(node)) : ""));
    };
    const descend = (node, depth, left) => {
      box(node, depth, left, node.total / focus.total);
      for (const child of node.children.filter(child => child.total / focus.total >= THINNEST)) {
        descend(child, depth + 1, left);
        left += child.total / focus.total;
      }
    };
    const above = focus === root ? [] : [...new Set([root, focus.parent])];
    above.forEach((node, depth) => box(node, depth, 0, 1));
    descend(focus, above.length, 0);
    graph.replaceChildren(...boxes);
    graph.style.height = `${(deepest + 1) * ROW}px`;
    graph.scrollTop = 0;
    found.textContent = query && `${percent(matchingTime(root) / root.total)} of the time is in or below these`;
  }

  const search = searchBox("Find a method", text => { query = text; draw(); });
  addSection("flames", "Flame graph", "Coloured by tier. Click to zoom. An inlined method counts as its caller.",
    root.total ? [div("row", search, found), graph] : "The program ended before the first sample.");
  if (root.total) draw();
}
