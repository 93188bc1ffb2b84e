// The hottest methods, the call sites, and bytecode beside machine code.

/** `columns` gives each heading's width as a percentage. */
function table(columns, rows) {
  const heading = ([title, width]) => html("th", { style: { width: `${width}%` } }, title);
  const row = cells => html("tr", {}, cells.map(cell => html("td", {}, cell)));
  return div("scroll", html("table", {}, html("tr", {}, Object.entries(columns).map(heading)), rows.map(row)));
}

/** A method's name, which leads to its machine code if the page has that. */
function methodLink({ listings, names }, id, suffix = "") {
  const index = listings.findIndex(listing => listing[0] === id);
  const show = () => Object.assign(document.querySelector("#code select"), { selectedIndex: index }).onchange();
  const link = index < 0 ? {} : { href: "#code", onclick: show };
  return html(index < 0 ? "span" : "a", { ...link, tip: names[id] }, shortName(names[id]) + suffix);
}

function addMethods(run) {
  const methods = run.profile.methods.filter(method => sum(method.own)).slice(0, 100);
  if (!methods.length) return;
  const part = (micros, activity) => html("i", {
    class: `a${activity}`,
    style: { width: `${100 * micros / sum(methods[0].own)}%` },
    tip: `${time(micros)} ${run.profile.activities[activity]}`,
  });
  const row = ({ id, own, total }) =>
    [methodLink(run, id), time(sum(own)), percent(sum(own) / sum(run.totals)), time(total), div("bar", own.map(part))];
  addSection("methods", "Hottest methods", "By sampled time outside their calls.",
    table({ Method: 40, Own: 9, Share: 7, "With calls": 9, Tiers: 35 }, methods.map(row)));
}

function addSites(run) {
  const { sites } = run.details, list = div("");
  if (!sites.length) return;
  const receiver = ([type, owner]) => html("div", { class: "clip", tip: `${type} runs the method of ${owner}` },
    withoutPackage(type), type !== owner && span("soft", ` → ${withoutPackage(owner)}`));
  const row = ([method, offset, line, called, state, receivers]) => [
    [methodLink(run, method), span("soft", ` @${offset}${line === null ? "" : `, line ${line}`}`)],
    html("span", { tip: called }, shortName(called)),
    span(`badge ${state}`, state),
    [...receivers.map(receiver), state === "megamorphic" ? div("soft", "any others are not recorded") : ""],
  ];
  const show = query => {
    const wanted = site => [run.names[site[0]], ...site.slice(3)].join().toLowerCase().includes(query);
    list.replaceChildren(table({ Site: 36, Calls: 24, Cache: 11, Receivers: 29 }, sites.filter(wanted).slice(0, 200).map(row)));
  };
  addSection("sites", "Call sites", "Inline caches at exit: those with several receivers first, then by their method's time.",
    div("row", searchBox("Method, class or state", show)), list);
  show("");
}

function addListings({ listings, names }) {
  if (!listings.length) return;
  const body = div("listing scroll"), facts = span("soft");

  function show() {
    const [, trigger, bytecode, bytes, stretches] = listings[chooser.selectedIndex];
    const lines = new Map();
    const instruction = ([address, text, note]) => {
      const target = Number(text.match(/ (0x[0-9a-f]+)$/)?.[1]);
      const follow = () => {
        body.querySelector(".current")?.classList.remove("current");
        lines.get(target).classList.add("current");
        lines.get(target).scrollIntoView({ block: "nearest" });
      };
      const isBranch = !note && Math.abs(target - address) < bytes;
      const line = div("instruction", span("soft", `${address.toString(16)}  `),
        isBranch ? html("a", { onclick: () => lines.has(target) && follow() }, text) : text.padEnd(note ? 34 : 0),
        note && html("em", { class: "soft" }, ` ; ${note}`));
      lines.set(address, line);
      return line;
    };
    const stretch = ([depth, source, title, aside, instructions]) => {
      const style = { paddingLeft: `${8 + 18 * depth}px` }, [operation, ...comment] = title.split(" // ");
      const bytecode = html("div", { style }, operation, " ", span("soft", comment.join(" // ")));
      return [source && html("div", { class: "source", style }, source),
        div(`stretch${aside ? " aside" : ""}`, bytecode, div("", instructions.map(instruction)))];
    };
    body.replaceChildren(div("", stretches.flatMap(stretch)));
    body.scrollTop = 0;
    facts.textContent = `compiled for ${trigger}: ${size(bytecode)} of bytecode to ${size(bytes)}`;
  }

  const chooser = html("select", { "aria-label": "Method", onchange: show }, listings.map(([id]) => html("option", {}, names[id])));
  addSection("code", "Machine code", "The newest code of the hottest methods, and of those that --disassemble names.",
    div("row", chooser, facts), body);
  show();
}
