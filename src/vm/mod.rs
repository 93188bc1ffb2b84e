//! The life of the VM: starting it, running a program, and exiting. There is one VM in a process.

mod boot;
mod guest;
mod launch;
mod limits;

use std::sync::OnceLock;

pub use boot::{boot_core, boot_modules, main_thread_group, set_main_thread_group, system_thread_group};
pub use guest::start_as_guest;
pub use launch::run;

use crate::cache::{self, Contents};
use crate::config::{Config, Program};
use crate::inspect;
use crate::natives::signals;
use crate::thread::{self, Thread};

static CONFIG: OnceLock<Config> = OnceLock::new();

pub fn config() -> &'static Config {
    CONFIG.get().expect("set before the VM starts")
}

/// Runs `main` on the VM's first thread, with the image that the cache had for `program`, if any.
pub fn start(
    config: Config,
    program: Option<&Program>,
    main: impl FnOnce(&'static Thread, Option<&Contents>) + Send + 'static,
) -> ! {
    CONFIG.get_or_init(|| config);
    let image = boot::prepare_process(program).unwrap_or_else(|message| fail(&message));
    // The process's first thread has a stack of somebody else's choosing.
    thread::spawn_main(move |thread| main(thread, image))
        .unwrap_or_else(|error| fail(&format!("cannot start the main thread: {error}")));
    cache::attend_long_run();
    signals::dispatch()
}

/// Ends the process, with every other thread stopped or in native code.
pub fn exit(thread: &Thread, status: i32) -> ! {
    match thread.stop_the_world(|_| -> std::convert::Infallible {
        inspect::vm_exits(status);
        cache::learn();
        // Libraries' destructors may call JNI.
        thread.run_alone_until_exit();
        std::process::exit(status)
    }) {}
}

/// Reports a failure that comes before any Java code can.
pub fn fail(message: &str) -> ! {
    eprintln!("rvm: {message}");
    std::process::exit(1)
}
