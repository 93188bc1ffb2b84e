// Source beside bytecode beside machine code.

function drawListing({ event, stretches }) {
  const lines = new Map();
  const addresses = new Set(stretches.flatMap(stretch => stretch.instructions.map(([address]) => address)));

  function follow(click, target) {
    click.preventDefault();
    listing.querySelector(".current")?.classList.remove("current");
    lines.get(target).classList.add("current");
    fill(lines.get(target), { tabindex: -1 }, []).focus();
  }

  function instruction([address, text, note]) {
    const target = Number(text.match(/ (0x[0-9a-f]+)$/)?.[1]);
    const isBranch = !note && addresses.has(target);
    const line = div("instruction", span("soft", `${address.toString(16)}  `),
      isBranch ? html("a", { href: "#", onclick: click => follow(click, target) }, text) : text,
      note && html("em", {}, `  ; ${note}`));
    lines.set(address, line);
    return line;
  }

  const indent = depth => ({ paddingLeft: `${8 + 14 * depth}px` });
  function stretch({ depth, title, aside, instructions }) {
    const [operation, ...comment] = title.split(" // ");
    return div(`stretch${aside ? " aside" : ""}`,
      html("div", { class: "bytecode", style: indent(depth) }, operation, " ", span("soft", comment.join(" // "))),
      event && div("machine", instructions.map(instruction)));
  }

  /** The stretches of one source line, or a run of rare paths. */
  function passage({ source, aside, members }) {
    const [, place, text] = source?.match(/^(.*?:\d+)  (.*)$/s) ?? [null, source, null];
    const quote = html("div", { class: "source", style: indent(members[0].depth) }, !aside && [div("soft", place), text]);
    return div("passage", quote, div("", members.map(stretch)));
  }

  const groups = [];
  for (const next of stretches) {
    const last = groups.at(-1), { source, aside } = next;
    // A rare path may interrupt a line, which is then quoted again.
    if (source || aside !== last?.aside) groups.push({ source: source ?? last?.source, aside, members: [] });
    groups.at(-1).members.push(next);
  }
  const titles = div("passage titles", div("", "Source"), div("stretch", div("", "Bytecode"), event && div("", "Machine code")));
  const listing = div(`listing${event ? "" : " bytecode-only"}`, titles, groups.map(passage));
  return listing;
}
