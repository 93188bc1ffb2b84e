//! The life of the VM: starting it, running a program, and exiting. There is one VM in a process.

mod boot;
mod launch;

use std::hash::{BuildHasher, RandomState};
use std::sync::{LazyLock, OnceLock};

pub use boot::{main_thread_group, system_thread_group};
pub use launch::run;

use crate::config::Config;
use crate::inspect::stats;
use crate::thread::Thread;

static CONFIG: OnceLock<Config> = OnceLock::new();

pub fn config() -> &'static Config {
    CONFIG.get().expect("set before the VM starts")
}

/// Differs from run to run.
pub fn random_seed() -> u32 {
    static SEED: LazyLock<u32> = LazyLock::new(|| RandomState::new().hash_one(()) as u32);
    *SEED
}

/// Ends the process, with every other thread stopped or in native code.
pub fn exit(thread: &Thread, status: i32) -> ! {
    match thread.stop_the_world(|_| -> std::convert::Infallible {
        if config().stats {
            stats::print();
        }
        // Libraries' destructors may call JNI, which must not wait for the world that this thread has stopped.
        thread.critical_regions.set(1);
        std::process::exit(status)
    }) {}
}

/// Reports a failure that comes before any Java code can.
fn fail(message: &str) -> ! {
    eprintln!("rvm: {message}");
    std::process::exit(1)
}
