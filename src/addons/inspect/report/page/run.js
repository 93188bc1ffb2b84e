// The run's data, joined so that each method is one object. Moments are microseconds on the log's clock.

/** For each kind of event in a method's history: the activity that colours it, and what happened. */
const EVENTS = {
  compiled: {
    activity: "compiling",
    describe: event =>
      `compiled for ${event.trigger}: ${size(event.bytecode)} of bytecode to ${size(event.size)} in ${time(event.micros)}`,
  },
};

const describeEvent = event => EVENTS[event.kind].describe(event);

/** Whether an event made machine code. */
const isCompilation = event => "size" in event;

function readData(id) {
  return JSON.parse(document.querySelector(`script#${id}`)?.textContent ?? "null");
}

function readRun() {
  const [profile, details, listings] = ["profile", "details", "listings"].map(readData);
  const { activities } = profile;
  const idle = activities.map(() => 0);
  const methods = details.names.map((name, id) => ({ id, name, own: idle, total: 0, history: [], sites: [] }));
  for (const { id, own, total } of profile.methods) Object.assign(methods[id], { own, total });
  for (const id of details.natives) methods[id].isNative = true;
  for (const id of details.unloaded) methods[id].isUnloaded = true;
  for (const event of details.history) {
    event.method = methods[event.method];
    event.method.history.push(event);
  }
  for (const site of details.sites.list) {
    site.method = methods[site.method];
    site.method.sites.push(site);
  }
  for (const { method, event, stretches } of listings) {
    methods[method].listing = { event: details.history[event], stretches };
  }
  for (const collection of details.collections.list) collection.micros = collection.nanos / 1000;
  return {
    profile,
    details,
    activities,
    methods,
    events: details.history.filter(event => !event.during_boot),
    totals: activities.map((_, activity) => sum(profile.timeline.map(slice => slice[activity]))),
    end: profile.boot + profile.duration,
  };
}

/** `3 ms interpreted, 70 ms compiled`, for an array of times by activity. */
function describeTimes({ activities }, times) {
  return times.flatMap((micros, activity) => micros ? `${time(micros)} ${activities[activity]}` : []).join(", ");
}
