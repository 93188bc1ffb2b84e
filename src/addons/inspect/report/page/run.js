// The run's data, joined so that each method is one object. Moments are microseconds on the log's clock.

const newCode = verb => event =>
  `${verb} for ${event.trigger}: ${size(event.bytecode)} of bytecode to ${size(event.size)} in ${time(event.micros)}`;

/** For each kind of event in a method's history: the activity that colours it, and what happened. */
const EVENTS = {
  compiled: { activity: "compiling", verb: "compiled", describe: newCode("compiled") },
  profiling: { activity: "native", verb: "compiled with counters", describe: newCode("compiled with counters") },
  optimised: { activity: "optimised", verb: "optimised", describe: newCode("optimised") },
  declined: { activity: "collecting", describe: ({ reason }) => `not optimised, as ${reason}` },
  deoptimised: {
    activity: "interpreted",
    describe: ({ reason, place }) => `deoptimised for ${reason}, at ${shortName(place.method.name)} ${placeOf(place)}`,
  },
  retired: { activity: "collecting", describe: ({ reason }) => `optimised code retired for ${reason}` },
};

const describeChange = event => EVENTS[event.kind].describe(event);

/** How often these events happened. A deoptimisation may stand for later ones that are not listed. */
const occurrences = events => events.reduce((sum, { unlisted }) => sum + 1 + (unlisted?.count ?? 0), 0);

/** An event, with any repeats that follow it. */
function describeEvent(event, repeats = []) {
  const times = occurrences([event, ...repeats]), last = repeats.at(-1) ?? event;
  return describeChange(event) + (times > 1 ? `, ${count(times)} times until ${moment(last.unlisted?.until ?? last.at)}` : "");
}

/** Whether an event made machine code. */
const isCompilation = event => "size" in event;

function readData(id) {
  return JSON.parse(document.querySelector(`script#${id}`)?.textContent ?? "null");
}

/** A profile counts optimised time as "compiled". The page gives it an activity of its own, as the call tree does. */
function splitTiers({ activities, timeline, timeline_optimised, methods = [], ...rest }) {
  const at = activities.indexOf("compiled");
  const split = (times, optimised) => [...times.slice(0, at), times[at] - optimised, optimised, ...times.slice(at + 1)];
  return {
    ...rest,
    activities: [...activities.slice(0, at + 1), "optimised", ...activities.slice(at + 1)],
    timeline: timeline.map((times, slice) => split(times, timeline_optimised[slice])),
    methods: methods.map(method => ({ ...method, own: split(method.own, method.own_optimised) })),
  };
}

function readRun() {
  const profile = splitTiers(readData("profile")), details = readData("details");
  const { activities } = profile;
  const idle = activities.map(() => 0);
  const methods = details.names.map((name, id) => ({ id, name, own: idle, total: 0, history: [], sites: [] }));
  for (const { id, own, total } of profile.methods) Object.assign(methods[id], { own, total });
  for (const id of details.natives) methods[id].isNative = true;
  for (const id of details.unloaded) methods[id].isUnloaded = true;
  for (const event of details.history) {
    event.method = methods[event.method];
    event.method.history.push(event);
    if (event.place) event.place.method = methods[event.place.method];
  }
  // The optimiser's thread records its events while others record theirs.
  const byTime = (one, other) => one.at - other.at;
  for (const method of methods) method.history.sort(byTime);
  for (const { event, calls, costs } of details.decisions) {
    for (const call of calls) call.callee = methods[call.callee];
    for (const { place } of costs) place.method = methods[place.method];
    details.history[event].decisions = { calls, costs };
  }
  for (const event of details.lost_code) details.history[event].isLost = true;
  for (const site of details.sites.list) {
    site.method = methods[site.method];
    site.method.sites.push(site);
  }
  for (const collection of details.collections.list) collection.micros = collection.nanos / 1000;
  return {
    profile,
    details,
    activities,
    methods,
    events: details.history.filter(event => !event.during_boot).sort(byTime),
    totals: activities.map((_, activity) => sum(profile.timeline.map(slice => slice[activity]))),
    end: profile.boot + profile.duration,
  };
}

/** Listings are half of the data, so they are read only when a method's view first needs them. */
function readListings(run) {
  if (run.hasListings) return;
  run.hasListings = true;
  for (const { method, event, ...listing } of readData("listings")) {
    const made = run.details.history[event];
    (made ?? run.methods[method]).listing = { event: made, ...listing };
  }
}

/** `3 ms interpreted, 70 ms compiled`, for an array of times by activity. */
function describeTimes({ activities }, times) {
  return times.flatMap((micros, activity) => micros ? `${time(micros)} ${activities[activity]}` : []).join(", ");
}
