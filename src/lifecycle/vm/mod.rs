//! The life of the VM: starting it, running a program, and exiting. There is one VM in a process.

mod address_space;
mod agents;
mod boot;
mod guest;
mod launch;
mod limits;

pub use guest::{start_as_guest, start_on_this_thread};
pub use launch::run;

use crate::addons::cache::{self, Contents};
use crate::base::config::{Config, Program};
use crate::base::output::note;
use crate::execution::tiering::clock;
use crate::objects::thread::{self, Thread};
use crate::services::diagnostics;
use crate::services::natives::signals;

/// Runs `main` on the VM's first thread, with the image that the cache had for `program`, if any.
pub fn start(
    config: Config,
    program: Option<&Program>,
    main: impl FnOnce(&'static Thread, Option<&Contents>) + Send + 'static,
) -> ! {
    crate::base::config::install(config).unwrap_or_else(|message| fail(&message));
    let image = boot::prepare_process(program).unwrap_or_else(|message| fail(&message));
    // `main` gets a new thread, since the VM cannot choose the stack size of the process's first one.
    thread::spawn(crate::base::config::config().stack_size, None, false, move |thread| main(thread, image))
        .unwrap_or_else(|error| fail(&format!("cannot start the main thread: {error}")));
    attend()
}

/// The life of the thread that dispatches signals. It first starts what a short run can do without.
fn attend() -> ! {
    signals::await_signal(clock::FIRST_TICK);
    clock::start();
    signals::await_signal(diagnostics::SHORT_RUN - clock::FIRST_TICK);
    diagnostics::run_has_lasted();
    signals::dispatch()
}

/// The `main` of the process that builds an image for the start-up cache.
pub fn build_image() -> ! {
    let (mut config, main) = cache::receive_order().unwrap_or_else(|message| fail(&message));
    (config.tools.may_attach, config.tools.perf_data) = (false, false);
    start(config, None, move |thread, _| main(thread))
}

/// Reports a failure that comes before any Java code can.
pub fn fail(message: &str) -> ! {
    note!("{message}");
    std::process::exit(1)
}
