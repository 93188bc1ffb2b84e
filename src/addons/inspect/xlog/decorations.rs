//! The times and numbers that go before a log's lines and into its file's name.

use std::ffi::{CStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::base::calendar::{Zone, since_epoch};
use crate::base::config::logs::{Decorator, Topic};
use crate::base::counters::STARTED;

pub fn prefix(decorators: &[Decorator], topic: Topic) -> String {
    let mut prefix = String::new();
    let now = since_epoch();
    let uptime = STARTED.elapsed();
    for decorator in decorators {
        let text = match decorator {
            Decorator::Time => Zone::Local.timestamp(),
            Decorator::UtcTime => Zone::Utc.timestamp(),
            Decorator::Uptime => format!("{:.3}s", uptime.as_secs_f64()),
            Decorator::TimeMillis => format!("{}ms", now.as_millis()),
            Decorator::UptimeMillis => format!("{}ms", uptime.as_millis()),
            Decorator::TimeNanos => format!("{}ns", monotonic_nanos()),
            Decorator::UptimeNanos => format!("{}ns", uptime.as_nanos()),
            Decorator::Hostname => hostname(),
            Decorator::Pid => std::process::id().to_string(),
            // SAFETY: `gettid` has no preconditions.
            Decorator::Tid => unsafe { libc::gettid() }.to_string(),
            Decorator::Level => "info".into(),
            Decorator::Tags => topic.tags().join(","),
        };
        prefix += &format!("[{text}]");
    }
    if !prefix.is_empty() {
        prefix.push(' ');
    }
    prefix
}

/// Replaces the first `%p` and the first `%t`.
pub fn file_name(pattern: &Path) -> PathBuf {
    let mut name = pattern.as_os_str().as_bytes().to_vec();
    let started = Zone::Local.format(since_epoch(), c"%Y-%m-%d_%H-%M-%S");
    for (placeholder, text) in [("%p", std::process::id().to_string()), ("%t", started)] {
        if let Some(start) = memchr::memmem::find(&name, placeholder.as_bytes()) {
            name.splice(start..start + placeholder.len(), text.into_bytes());
        }
    }
    OsString::from_vec(name).into()
}

/// The clock of `System.nanoTime`.
fn monotonic_nanos() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live local.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &raw mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

fn hostname() -> String {
    let mut name = [0u8; 256];
    // SAFETY: the call is told the buffer's size.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) };
    CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into()
}
