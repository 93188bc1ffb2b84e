//! Ending the process.

use std::sync::OnceLock;

use crate::execution::debugging::{Event, post};
use crate::execution::hooks;
use crate::objects::thread::Thread;

static HOST_HOOKS: OnceLock<HostHooks> = OnceLock::new();

/// What a C program that created the VM wants called before the VM ends the process.
#[derive(Clone, Copy, Default)]
pub struct HostHooks {
    pub exit: Option<extern "C" fn(i32)>,
    pub abort: Option<extern "C" fn()>,
}

impl HostHooks {
    pub fn install(self) {
        HOST_HOOKS.get_or_init(|| self);
    }

    pub(super) fn get() -> Self {
        HOST_HOOKS.get().copied().unwrap_or_default()
    }
}

/// Ends the process, with every other thread stopped or in native code.
pub fn exit(thread: &Thread, status: i32) -> ! {
    post(thread, Event::VmDeath);
    thread.stop_the_world(|world| {
        hooks::views().vm_exits(status);
        hooks::cache().vm_exits(world);
        // Libraries' destructors may call JNI.
        thread.run_alone_until_exit();
        if let Some(hook) = HostHooks::get().exit {
            hook(status);
        }
        std::process::exit(status)
    })
}
