//! Tests that need the VM's internals and a running VM. They share one, since a process can have no more.

mod collector;
mod every_class;
#[path = "../../tests/support/jdks.rs"]
mod jdks;
mod machine_code;
mod natives;
mod passes;
mod references;
mod releases;

use std::env::var_os;
use std::process::Command;
use std::sync::{Once, mpsc};

use crate::base::config::config;
use crate::execution::runtime::{Throws, threads};
use crate::lifecycle::{launcher, vm};
use crate::objects::thread::Thread;
use crate::objects::thread::stacks::on_vm_stack;

fn start_vm() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let class_path = var_os("RVM_TEST_JARS").unwrap_or("none".into());
        let config = launcher::configure(["--add-modules=ALL-SYSTEM".into(), "-cp".into(), class_path]).unwrap();
        let (report, booted) = mpsc::channel();
        let main = move |thread: &'static Thread, boot: Throws<()>| {
            thread.become_safe();
            report.send(boot).unwrap();
        };
        vm::start_as_guest(config, main).unwrap();
        booted.recv().unwrap().unwrap();
        // The VM's hook ends the process, where a panic should fail only its test.
        drop(std::panic::take_hook());
    });
}

/// Runs `test` on a Java thread. A panic in it is passed on once the thread has left the VM.
fn in_vm<R>(test: impl FnOnce(&Thread) -> R) -> R {
    start_vm();
    let thread = threads::attach(None, true, threads::main_thread_group).unwrap();
    let outcome = on_vm_stack(|| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(thread))));
    threads::detach_attached(thread);
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn jdk_tool(name: &str) -> Command {
    start_vm();
    Command::new(config().java_home.join("bin").join(name))
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8(output.stdout).unwrap()
}
