//! Writes the logs that `-Xlog` asks for, in the line format of HotSpot's unified logging.

mod decorations;
mod rotation;

use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use crate::base::config::logs::{Log, Output, Topic};
use crate::objects::metadata::ClassRef;
use rotation::RotatingFile;

type Writer = Box<dyn Write + Send>;

static OPEN_LOGS: OnceLock<Vec<(Log, Mutex<Writer>)>> = OnceLock::new();

/// Fails with the file that cannot be written.
pub fn open(logs: &[Log]) -> Result<(), (PathBuf, io::Error)> {
    let mut opened = Vec::new();
    for log in logs {
        let writer: Writer = match &log.output {
            Output::Stdout => Box::new(io::stdout()),
            Output::Stderr => Box::new(io::stderr()),
            Output::File(pattern) => {
                let path = decorations::file_name(pattern);
                Box::new(RotatingFile::open(&path, log.file_count, log.file_size).map_err(|cause| (path, cause))?)
            }
        };
        opened.push((log.clone(), Mutex::new(writer)));
    }
    OPEN_LOGS.get_or_init(|| opened);
    Ok(())
}

fn logs_of(topic: Topic) -> impl Iterator<Item = &'static (Log, Mutex<Writer>)> {
    OPEN_LOGS.get().into_iter().flatten().filter(move |(log, _)| log.topics.contains(&topic))
}

fn write(topic: Topic, message: fmt::Arguments<'_>) {
    for (log, writer) in logs_of(topic) {
        let line = format!("{}{message}\n", decorations::prefix(&log.decorators, topic));
        // A full disk or a closed pipe is no reason to end the program.
        _ = writer.lock().write_all(line.as_bytes());
    }
}

pub(super) fn vm_starts() {
    write(Topic::Gc, format_args!("Using rvm"));
}

pub(super) fn class_defined(class: ClassRef, source: &str) {
    write(Topic::ClassLoad, format_args!("{class} source: {source}"));
}

pub(super) fn collected(full: bool, reason: &str, pause: Duration, sizes: [usize; 3]) {
    static COLLECTIONS: AtomicU64 = AtomicU64::new(0);
    let number = COLLECTIONS.fetch_add(1, Relaxed);
    let kind = if full { "Full" } else { "Young" };
    // Log analysers know the causes by HotSpot's names.
    let cause = match reason {
        "allocation" => "Allocation Failure",
        "metadata" => "Metadata GC Threshold",
        other => other,
    };
    let [before, after, capacity] = sizes.map(|bytes| bytes >> 20);
    let millis = pause.as_secs_f64() * 1e3;
    write(
        Topic::Gc,
        format_args!("GC({number}) Pause {kind} ({cause}) {before}M->{after}M({capacity}M) {millis:.3}ms"),
    );
}
