//! Starting the VM inside a process that has other things to do. The start-up cache is not used, as its builder
//! would be that process's own executable.

use super::{CONFIG, boot};
use crate::config::Config;
use crate::inspect;
use crate::natives::signals;
use crate::runtime::Throws;
use crate::thread::{self, Thread};

/// Boots on a new main thread, and runs `body` there with the outcome. Returns without waiting for either.
pub fn start_as_guest(
    config: Config,
    body: impl FnOnce(&'static Thread, Throws<()>) + Send + 'static,
) -> Result<(), String> {
    CONFIG.set(config).map_err(|_| "a process can start only one VM")?;
    boot::prepare_process(None)?;
    let run = |thread: &'static Thread| body(thread, boot::boot(thread, None).inspect(|()| inspect::program_starts()));
    let dispatcher = std::thread::Builder::new().spawn(|| signals::dispatch());
    dispatcher.and_then(|_| thread::spawn_main(run)).map_err(|error| format!("cannot start a thread: {error}"))
}
