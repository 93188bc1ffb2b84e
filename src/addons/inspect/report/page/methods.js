// The table of the program's methods that ran, and of any others that the page knows.

/** A bar of times by activity, which is full at `most` microseconds. */
function tierBar(run, times, most) {
  const part = (micros, activity) =>
    micros > 0 && html("i", { class: hue(run.activities[activity]), style: { width: `${100 * micros / most}%` } });
  const tip = describeTimes(run, times);
  return html("div", { class: "bar", role: "img", "aria-label": tip, tip }, times.map(part));
}

function addMethods(run) {
  const own = method => sum(method.own), all = sum(run.totals);
  // The first methods stand for the VM's own work.
  const rows = run.methods.filter(method => method.total || method.id >= run.activities.length);
  if (!rows.length) return;
  rows.sort((one, other) => own(other) - own(one) || other.total - one.total);
  const firstCompiled = method => method.history.find(isCompilation)?.at ?? Infinity;
  const columns = [
    methodColumn("Method", 44, method => method),
    numberColumn("Own", 9, own, time),
    numberColumn("Share", 8, method => own(method) / all, percent),
    numberColumn("With calls", 10, method => method.total, time),
    { ...numberColumn("Compiled at", 11, firstCompiled, at => at < Infinity ? moment(at) : "–"), rising: true },
    { title: "Tiers", width: 18, key: own, cell: method => tierBar(run, method.own, own(rows[0])) },
  ];
  const matches = (method, query) => nameMatches(method.name, query);
  addSection("methods", "Methods", "Hottest first, by sampled time outside their calls. Click one for its history and code.",
    table({ noun: "method", columns, rows, search: "Find a method", matches }).element);
}
