//! What SIGQUIT prints: every thread's stack, in the form that `jstack` prints and tools read.

use std::fmt::{self, Write};

use rvm_classfile::{access, attribute, text};

use crate::base::calendar::{self, Zone};
use crate::execution::runtime::backtrace::Location;
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::thread::{Status, Thread};
use crate::services::natives::stack::{Snapshot, deadlocks, held_synchronizers};

/// Listing the `java.util.concurrent` locks that each thread holds takes a full collection.
pub fn all_threads(observer: &Thread, lists_synchronizers: bool) -> String {
    let synchronizers = lists_synchronizers.then(|| held_synchronizers(observer));
    let threads = Snapshot::take(observer, |_| true);
    let time = Zone::Local.format(calendar::since_epoch(), c"%Y-%m-%d %H:%M:%S");
    let mut text = format!("{time}\nFull thread dump rvm ({}):\n\n", env!("CARGO_PKG_VERSION"));
    for thread in &threads {
        _ = writeln!(text, "{thread}");
        if let Some(all) = &synchronizers {
            let held = all.get(&thread.object.get(&jdk::thread::ID));
            let lines = held.map(|locks| locks.iter().map(|lock| format!("\t- {}\n", describe(lock.load()))).collect());
            _ = writeln!(text, "   Locked ownable synchronizers:\n{}", lines.unwrap_or(String::from("\t- None\n")));
        }
    }
    let cycles = deadlocks(&threads, false);
    for cycle in &cycles {
        text += "Found one Java-level deadlock:\n=============================\n";
        for (index, holder) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            let thread = &threads[*index];
            let holder = threads[*holder].name();
            let lock = thread.blocker.load().map(describe).unwrap_or_default();
            let wish = if thread.is(Status::Blocked) { "to lock monitor" } else { "for ownable synchronizer" };
            _ = writeln!(text, "\"{}\":\n  waiting {wish} {lock},\n  which is held by \"{holder}\"\n", thread.name());
        }
        _ = writeln!(text, "Java stack information for the threads listed above:\n{}", "=".repeat(51));
        for &index in cycle {
            let entry = threads[index].to_string();
            _ = writeln!(text, "\"{}\":", threads[index].name());
            text.extend(entry.split_inclusive('\n').filter(|line| line.starts_with('\t')));
        }
        text += "\n";
    }
    if !cycles.is_empty() {
        _ = writeln!(text, "Found {} deadlock{}.\n", cycles.len(), if cycles.len() == 1 { "" } else { "s" });
    }
    text
}

fn describe(lock: Ref) -> String {
    format!("<{:#018x}> (a {})", lock.address(), lock.class())
}

impl Snapshot<'_> {
    fn name(&self) -> String {
        self.object.get(&jdk::thread::NAME).map(Ref::to_text).unwrap_or_default()
    }

    fn state(&self) -> &'static str {
        let states = [
            (Status::Runnable, "RUNNABLE"),
            (Status::Sleeping, "TIMED_WAITING (sleeping)"),
            (Status::Waiting, "WAITING (on object monitor)"),
            (Status::WaitingTimed, "TIMED_WAITING (on object monitor)"),
            (Status::Parked, "WAITING (parking)"),
            (Status::ParkedTimed, "TIMED_WAITING (parking)"),
            (Status::Blocked, "BLOCKED (on object monitor)"),
        ];
        states.into_iter().find(|(status, _)| self.is(*status)).map_or("TERMINATED", |(_, name)| name)
    }
}

impl fmt::Display for Snapshot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let daemon = if self.object.get(&jdk::thread::DAEMON) { " daemon" } else { "" };
        let id = self.object.get(&jdk::thread::ID);
        let priority = self.object.get(&jdk::thread::PRIORITY);
        writeln!(f, "\"{}\" #{id}{daemon} prio={priority}", self.name())?;
        let Some(carried) = &self.carried else {
            writeln!(f, "   java.lang.Thread.State: {}", self.state())?;
            return self.write_frames(f);
        };
        let id = carried.object.get(&jdk::thread::ID);
        writeln!(f, "   Carrying virtual thread #{id}")?;
        self.write_frames(f)?;
        writeln!(f, "   Mounted virtual thread #{id}")?;
        carried.write_frames(f)
    }
}

impl Snapshot<'_> {
    fn write_frames(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, location) in self.trace.locations.iter().enumerate() {
            writeln!(f, "\tat {location}")?;
            if depth == 0
                && let Some(blocker) = self.blocker.load()
            {
                let action = if self.is_parked() {
                    "parking to wait for "
                } else if self.is(Status::Blocked) {
                    "waiting to lock"
                } else {
                    "waiting on"
                };
                writeln!(f, "\t- {action} {}", describe(blocker))?;
            }
            for (monitor, _) in self.monitors.iter().filter(|(_, frame)| *frame == Some(depth)) {
                writeln!(f, "\t- locked {}", describe(monitor.load()))?;
            }
        }
        Ok(())
    }
}

/// `com.acme.Main.add(Main.java:12)`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let method = self.method;
        let class = method.class;
        write!(f, "{class}.{}(", text::display(method.name()))?;
        if method.is(access::NATIVE) {
            return write!(f, "Native Method)");
        }
        let file = class.attribute(b"SourceFile").map(|data| text::display(class.pool().utf8(attribute::index(data))));
        match (file, method.code().and_then(|code| code.line_number(class.pool(), self.bci))) {
            (Some(file), Some(line)) => write!(f, "{file}:{line})"),
            (Some(file), None) => write!(f, "{file})"),
            (None, _) => write!(f, "Unknown Source)"),
        }
    }
}
