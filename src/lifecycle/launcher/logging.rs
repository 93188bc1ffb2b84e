//! Prints the VM's `tracing` events. With nothing asked for, no subscriber exists and an event costs one load.

use std::time::Instant;
use std::{fmt, io};

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::{Targets, dynamic_filter_fn};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{Layer, Registry};

use crate::addons::inspect;
use crate::base::counters;

/// The targets of the VM's events.
pub const TOPICS: &[&str] = &["jit", "inline", "ic", "gc", "class"];

#[derive(Clone, Debug, Default)]
pub struct Logging {
    /// Topics from `--log`.
    pub stderr: Vec<&'static str>,
    /// Topics from `-verbose`, which `java` prints on standard output.
    pub stdout: Vec<&'static str>,
    pub json: bool,
}

impl Logging {
    pub fn is_on(&self) -> bool {
        !(self.stderr.is_empty() && self.stdout.is_empty())
    }

    pub fn install(&self) {
        if !self.is_on() {
            return;
        }
        let clock = Clock(*counters::STARTED);
        let after_boot = dynamic_filter_fn(|_, _| inspect::is_past_boot());
        let layers = vec![
            self.layer(&self.stderr, BoxMakeWriter::new(io::stderr), clock).with_filter(after_boot).boxed(),
            self.layer(&self.stdout, BoxMakeWriter::new(io::stdout), clock),
        ];
        // An embedder's own subscriber, if there is one, receives the events instead.
        let _ = tracing::subscriber::set_global_default(Registry::default().with(layers));
    }

    fn layer(&self, topics: &[&str], writer: BoxMakeWriter, clock: Clock) -> Box<dyn Layer<Registry> + Send + Sync> {
        let filter: Targets = topics.iter().map(|&topic| (topic, Level::INFO)).collect();
        // A closed pipe ends the log quietly.
        let layer = tracing_subscriber::fmt::layer().with_writer(writer).log_internal_errors(false);
        if self.json {
            layer.json().flatten_event(true).with_level(false).with_timer(clock).with_filter(filter).boxed()
        } else {
            layer.event_format(Line(clock)).with_filter(filter).boxed()
        }
    }
}

/// Seconds since the VM started.
#[derive(Clone, Copy)]
struct Clock(Instant);

impl FormatTime for Clock {
    fn format_time(&self, out: &mut Writer<'_>) -> fmt::Result {
        write!(out, "{:.6}", self.0.elapsed().as_secs_f64())
    }
}

/// `[0.012s][jit] message`. An event's other fields repeat its message for tools, so they are left out.
struct Line(Clock);

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N> for Line {
    fn format_event(&self, _: &FmtContext<'_, S, N>, mut out: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let Line(Clock(start)) = self;
        let mut result = write!(out, "[{:.3}s][{}] ", start.elapsed().as_secs_f64(), event.metadata().target());
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            if field.name() == "message" {
                result = result.and(write!(out, "{value:?}"));
            }
        });
        result.and(writeln!(out))
    }
}
