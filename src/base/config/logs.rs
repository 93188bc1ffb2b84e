//! The logs that `-Xlog` asks for.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Log {
    pub output: Output,
    pub topics: Vec<Topic>,
    /// In the order that they are printed.
    pub decorators: Vec<Decorator>,
    /// How many earlier files to keep. Zero switches rotation off.
    pub file_count: usize,
    /// The size at which a file is rotated. Zero means never.
    pub file_size: usize,
}

impl Log {
    pub fn new(output: Output) -> Self {
        Self { output, topics: Vec::new(), decorators: Decorator::DEFAULT.into(), file_count: 5, file_size: 20 << 20 }
    }

    pub fn set(&mut self, topic: Topic, on: bool) {
        self.topics.retain(|&other| other != topic);
        if on {
            self.topics.push(topic);
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    Stdout,
    Stderr,
    /// `%p` in the name stands for the process's number, and `%t` for the time at which it started.
    File(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Gc,
    ClassLoad,
}

impl Topic {
    pub const ALL: [Self; 2] = [Self::Gc, Self::ClassLoad];

    pub fn tags(self) -> &'static [&'static str] {
        match self {
            Self::Gc => &["gc"],
            Self::ClassLoad => &["class", "load"],
        }
    }
}

/// A fact in brackets before each line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decorator {
    Time,
    UtcTime,
    Uptime,
    TimeMillis,
    UptimeMillis,
    TimeNanos,
    UptimeNanos,
    Hostname,
    Pid,
    Tid,
    Level,
    Tags,
}

impl Decorator {
    pub const DEFAULT: [Self; 3] = [Self::Uptime, Self::Level, Self::Tags];

    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "time" | "t" => Self::Time,
            "utctime" | "utc" => Self::UtcTime,
            "uptime" | "u" => Self::Uptime,
            "timemillis" | "tm" => Self::TimeMillis,
            "uptimemillis" | "um" => Self::UptimeMillis,
            "timenanos" | "tn" => Self::TimeNanos,
            "uptimenanos" | "un" => Self::UptimeNanos,
            "hostname" | "hn" => Self::Hostname,
            "pid" | "p" => Self::Pid,
            "tid" | "ti" => Self::Tid,
            "level" | "l" => Self::Level,
            "tags" | "tg" => Self::Tags,
            _ => return None,
        })
    }
}
