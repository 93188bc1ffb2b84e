// The call sites and their inline caches.

const placeOf = ({ bci, line }) => `@${bci}${line === null ? "" : `, line ${line}`}`;

/** The columns that say what a site calls. */
function callColumns() {
  const receiver = ([type, owner]) => html("div", { tip: `${type} runs the method of ${owner}` },
    withoutPackage(type), type !== owner && span("soft", ` → ${withoutPackage(owner)}`));
  const receivers = site =>
    [site.receivers.map(receiver), site.state === "megamorphic" && div("soft", "any others are not recorded")];
  return [
    { title: "Calls", width: 26, key: site => shortName(site.called), cell: site => html("span", { tip: site.called }, shortName(site.called)) },
    { title: "Cache", width: 13, key: site => site.state, cell: site => span(`badge ${site.state}`, site.state) },
    { title: "Receivers", width: 27, key: site => site.receivers.length, cell: receivers },
  ];
}

function addSites({ details: { sites: { counts, list } } }) {
  if (!list.length) return;
  const all = sum(Object.values(counts));
  const where = { ...methodColumn("Site", 34, site => site.method), cell: site => [methodLink(site.method), " ", span("soft", placeOf(site))] };
  const matches = (site, query) => nameMatches(site.method.name, query) || nameMatches(site.called, query)
    || [site.state, site.receivers].join().toLowerCase().includes(query);
  addSection("sites", "Call sites", "Inline caches at exit: the program's before the JDK's, and those with several receivers first.",
    table({ noun: "site", columns: [where, ...callColumns()], rows: list, search: "Method, class or state", matches }).element,
    list.length < all && html("p", { class: "why" },
      `The page holds ${count(list.length)} of the run's ${count(all)} sites. It has all those of a method that --disassemble names.`));
}
