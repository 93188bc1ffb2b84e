//! What `-XX:OnOutOfMemoryError`, `-XX:OnError` and their relatives ask the VM to do when it fails.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::base::config::config;
use crate::base::output::note;
use crate::execution::hooks;
use crate::objects::thread::{Thread, World};

const OUT_OF_MEMORY_STATUS: i32 = 3;

/// One of the VM's own limits has been reached. As on `java`, only the first time counts.
pub fn out_of_memory(thread: &Thread, message: &str) {
    static REPORTED: AtomicBool = AtomicBool::new(false);
    let failures = &config().failures;
    if failures.watches_memory() && !REPORTED.load(Relaxed) {
        // A command such as `kill -9 %p` expects the program to do nothing more meanwhile.
        thread.stop_the_world(|world| {
            if !REPORTED.swap(true, Relaxed) {
                report_out_of_memory(world, message);
            }
        });
    }
    if failures.exit_on_out_of_memory {
        super::exit(thread, OUT_OF_MEMORY_STATUS);
    }
}

fn report_out_of_memory(world: &World, message: &str) {
    let failures = &config().failures;
    let error = format!("java.lang.OutOfMemoryError: {message}");
    if failures.heap_dump_wanted {
        say(&format!("{error}\n"));
        say(&hooks::diagnostics().dump_heap(world));
    }
    if !failures.on_out_of_memory.is_empty() {
        say(&format!("#\n# {error}\n"));
        run_commands("OnOutOfMemoryError", &failures.on_out_of_memory);
    }
    if failures.crash_on_out_of_memory {
        say(&format!("Aborting due to {error}\n"));
        abort();
    }
    if failures.exit_on_out_of_memory {
        say(&format!("Terminating due to {error}\n"));
    }
}

/// Ends the process as a crash.
pub fn abort() -> ! {
    let failures = &config().failures;
    if !failures.on_error.is_empty() {
        say("#\n");
        run_commands("OnError", &failures.on_error);
    }
    if let Some(hook) = super::HostHooks::get().abort {
        hook();
    }
    if !failures.core_dump {
        // SAFETY: `_exit` has no preconditions. Unlike `exit`, it runs no destructors in a process that is unsound.
        unsafe { libc::_exit(1) };
    }
    std::process::abort()
}

fn say(text: &str) {
    if let Some(stream) = config().messages {
        stream.print(text);
    }
}

/// Runs each of the commands between semicolons, and waits for it. From JDK 25 a new line parts them too.
fn run_commands(flag: &str, commands: &OsStr) {
    say(&format!("# -XX:{flag}=\"{}\"\n", commands.display()));
    let separators: &[u8] = if crate::objects::jdk::release().number >= 25 { b";\n" } else { b";" };
    for command in commands.as_bytes().split(|byte| separators.contains(byte)) {
        let command = expand(command.trim_ascii_start());
        if command.is_empty() {
            continue;
        }
        say(&format!("#   Executing /bin/sh -c \"{}\"...\n", command.display()));
        if let Err(error) = Command::new("/bin/sh").arg("-c").arg(&command).status() {
            note!("cannot run {}: {error}", command.display());
        }
    }
}

/// `%p` is the process's number, and `%%` a percent sign.
fn expand(command: &[u8]) -> OsString {
    let mut expanded = Vec::new();
    let mut bytes = command.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        if byte == b'%' && bytes.next_if_eq(&b'p').is_some() {
            expanded.extend(std::process::id().to_string().bytes());
            continue;
        }
        if byte == b'%' {
            bytes.next_if_eq(&b'%');
        }
        expanded.push(byte);
    }
    OsString::from_vec(expanded)
}
