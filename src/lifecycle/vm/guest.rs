//! Starting the VM inside a Rust program that embeds the library. The start-up cache is not used, as its builder
//! would be that process's own executable.

use super::boot;
use crate::addons::inspect;
use crate::base::config::Config;
use crate::execution::runtime::Throws;
use crate::objects::thread::{self, Thread};
use crate::services::natives::signals;

/// Boots on a new main thread, and runs `body` there with the outcome. Returns without waiting for either.
pub fn start_as_guest(
    config: Config,
    body: impl FnOnce(&'static Thread, Throws<()>) + Send + 'static,
) -> Result<(), String> {
    crate::base::config::install(config)?;
    boot::prepare_process(None)?;
    let run = |thread: &'static Thread| {
        let outcome = boot::boot(thread, None);
        if outcome.is_ok() {
            inspect::program_starts();
        }
        body(thread, outcome)
    };
    let dispatcher = std::thread::Builder::new().spawn(|| signals::dispatch());
    dispatcher
        .and_then(|_| thread::spawn(crate::base::config::config().stack_size, None, false, run))
        .map_err(|error| format!("cannot start a thread: {error}"))
}
