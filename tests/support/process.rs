//! Runs a process to its end, or kills it when its time is up.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

const USUAL_LIMIT: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct Output {
    /// Minus the signal's number if one ended the process, so a time-out is -9.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
    /// The most that was resident, in kilobytes.
    pub peak_memory: usize,
}

pub trait Run {
    fn run_with(&mut self, stdin: &str, limit: Duration) -> Output;

    fn run(&mut self) -> Output {
        self.feed("")
    }

    fn feed(&mut self, stdin: &str) -> Output {
        self.run_with(stdin, USUAL_LIMIT)
    }

    /// Runs a step that must work.
    #[track_caller]
    fn succeed(&mut self) -> Output {
        let output = self.run();
        assert_eq!(output.status, 0, "\n{}{}", output.stdout, output.stderr);
        output
    }
}

impl Run for Command {
    /// The streams are files, because a pipe stays open for as long as any grandchild lives.
    fn run_with(&mut self, stdin: &str, limit: Duration) -> Output {
        let [mut input, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
        input.write_all(stdin.as_bytes()).and_then(|()| input.rewind()).unwrap();
        self.stdin(input).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());

        let start = Instant::now();
        let child = self.spawn().unwrap_or_else(|cause| panic!("cannot start {self:?}: {cause}"));
        let (finished, watch) = mpsc::channel::<()>();
        let id = child.id() as libc::pid_t;
        thread::spawn(move || {
            if watch.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                // SAFETY: `kill` takes no pointers.
                unsafe { libc::kill(id, libc::SIGKILL) };
            }
        });
        let (status, peak_memory) = wait(child);
        let elapsed = start.elapsed();
        drop(finished);
        let status = status.code().unwrap_or_else(|| -status.signal().unwrap());
        Output { status, stdout: contents(stdout), stderr: contents(stderr), elapsed, peak_memory }
    }
}

/// Returns the child's status and its peak memory.
fn wait(child: Child) -> (ExitStatus, usize) {
    let (id, mut status) = (child.id() as libc::pid_t, 0);
    // SAFETY: zeroes are a valid `rusage`, and the call only fills in that and the status.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert_eq!(libc::wait4(id, &raw mut status, 0, &raw mut usage), id);
        usage
    };
    (ExitStatus::from_raw(status), usage.ru_maxrss as usize)
}

/// Bytes that are not UTF-8 are escaped, so that a difference in them still shows.
fn contents(mut file: File) -> String {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
