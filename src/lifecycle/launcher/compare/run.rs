//! One run of the program, in a process of its own.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Instant;

use super::input::Input;
use crate::lifecycle::launcher::error;
use crate::lifecycle::launcher::{Error, Result};

/// What must be the same in every tier.
#[derive(PartialEq)]
pub struct Outcome {
    /// As a shell reports it: 128 and above for a signal.
    pub status: u8,
    pub stdout: Vec<u8>,
}

pub struct Measurement {
    pub outcome: Outcome,
    pub seconds: f64,
    pub peak_bytes: u64,
}

/// Runs with this process's own output streams, and returns the status.
pub fn show(command: &mut Command, input: &Input) -> Result<u8> {
    start(command, input).and_then(wait).map(|(status, _)| status).map_err(|cause| failure(command, cause))
}

pub fn measure(command: &mut Command, input: &Input) -> Result<Measurement> {
    let mut run = || {
        let begun = Instant::now();
        let mut child = start(command.stdout(Stdio::piped()).stderr(Stdio::null()), input)?;
        let mut stdout = Vec::new();
        if let Some(mut pipe) = child.stdout.take() {
            pipe.read_to_end(&mut stdout)?;
        }
        let (status, peak_bytes) = wait(child)?;
        Ok(Measurement { outcome: Outcome { status, stdout }, seconds: begun.elapsed().as_secs_f64(), peak_bytes })
    };
    run().map_err(|cause| failure(command, cause))
}

fn failure(command: &Command, cause: io::Error) -> Error {
    error!("cannot run {}: {cause}", command.get_program().display())
}

fn start(command: &mut Command, input: &Input) -> io::Result<Child> {
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    if let Some(pipe) = child.stdin.take() {
        input.replay_to(pipe);
    }
    Ok(child)
}

/// The child's status and its peak resident memory in bytes.
fn wait(child: Child) -> io::Result<(u8, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, both pointers are to live locals, and nobody else reaps a child we own.
    let (reaped, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage), usage)
    };
    if reaped < 0 {
        return Err(io::Error::last_os_error());
    }
    let status = ExitStatus::from_raw(status);
    let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
    Ok((code as u8, usage.ru_maxrss as u64 * 1024))
}
