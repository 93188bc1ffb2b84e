//! Starting the VM inside another program, in Rust or in C. The start-up cache is not used, as its builder would be
//! that process's own executable.

use super::{attend, boot, launch};
use crate::addons::inspect;
use crate::base::config::Config;
use crate::execution::runtime::Throws;
use crate::objects::thread::stacks::on_vm_stack;
use crate::objects::thread::{self, Thread};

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
    let dispatcher = std::thread::Builder::new().spawn(|| attend());
    dispatcher
        .and_then(|_| thread::spawn(crate::base::config::config().stack_size, None, false, run))
        .map_err(|error| format!("cannot start a thread: {error}"))
}

/// Boots with the calling thread as Java's main thread, and leaves it attached and safe.
pub fn start_on_this_thread(config: Config) -> Result<&'static Thread, String> {
    crate::base::config::install(config)?;
    boot::prepare_process(None)?;
    let thread = thread::attach(false).map_err(|error| format!("cannot map the main thread's stacks: {error}"))?;
    let booted = on_vm_stack(|| match boot::boot(thread, None) {
        Ok(()) => {
            inspect::program_starts();
            Ok(())
        }
        Err(_) => {
            launch::report_boot_failure(thread);
            Err("the JDK did not boot")
        }
    });
    thread.become_safe();
    booted?;
    std::thread::Builder::new().spawn(|| attend()).map_err(|error| format!("cannot start a thread: {error}"))?;
    Ok(thread)
}
