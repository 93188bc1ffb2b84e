//! Ending the process.

use crate::execution::hooks;
use crate::objects::thread::Thread;

/// Ends the process, with every other thread stopped or in native code.
pub fn exit(thread: &Thread, status: i32) -> ! {
    thread.stop_the_world(|world| {
        hooks::views().vm_exits(status);
        hooks::cache().vm_exits(world);
        // Libraries' destructors may call JNI.
        thread.run_alone_until_exit();
        std::process::exit(status)
    })
}
