//! Heap dumps in HPROF, the format that heap analysers read.

mod output;
mod records;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rvm_macros::native;

use super::arguments::with_process_id;
use crate::base::config::config;
use crate::execution::runtime::{self, Throws};
use crate::gc::{self, Cause};
use crate::objects::heap::Ref;
use crate::objects::jdk::diagnostics::IO_EXCEPTION;
use crate::objects::thread::{Thread, World};
use output::Output;

#[derive(Default)]
pub struct Request {
    pub path: PathBuf,
    /// Whether to leave in the objects that a collection would free, if weak references still lead to them.
    pub skips_collection: bool,
    pub overwrites: bool,
    /// The level of gzip.
    pub compression: Option<u8>,
}

/// Returns the size of the file.
fn dump(thread: &Thread, request: &Request) -> io::Result<u64> {
    let output = create(request)?;
    if !request.skips_collection {
        gc::collect(thread, Cause::Requested);
    }
    thread.stop_the_world(|world| records::write(world, output))
}

/// The heap holds the program's secrets, so the file is always a new one, that only its owner can read.
fn create(request: &Request) -> io::Result<Output> {
    if request.overwrites && request.path.is_file() {
        fs::remove_file(&request.path)?;
    }
    let file = File::options().write(true).create_new(true).mode(0o600).open(&request.path)?;
    Ok(Output::new(file, request.compression))
}

/// As `dump`, with HotSpot's account of it.
pub fn dump_and_report(thread: &Thread, request: &Request) -> String {
    report(&request.path, || dump(thread, request))
}

fn report(path: &Path, dump: impl FnOnce() -> io::Result<u64>) -> String {
    let (started, path) = (Instant::now(), path.display());
    let outcome = match dump() {
        Ok(size) => format!("Heap dump file created [{size} bytes in {:.3} secs]", started.elapsed().as_secs_f64()),
        Err(error) => format!("Unable to create {path}: {}", reason(&error)),
    };
    format!("Dumping heap to {path} ...\n{outcome}\n")
}

/// In the C library's words alone.
fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().into()
}

/// For `-XX:+HeapDumpOnOutOfMemoryError`. Returns what to tell the user.
pub fn dump_for_failure(world: &World) -> String {
    let compression = Some(config().failures.heap_dump_compression).filter(|&level| level > 0);
    let mut path = with_process_id(&config().failures.heap_dump_path);
    if path.as_os_str().is_empty() || path.is_dir() {
        let ending = if compression.is_some() { ".gz" } else { "" };
        path.push(format!("java_pid{}.hprof{ending}", std::process::id()));
    }
    let request = Request { path, compression, ..Request::default() };
    report(&request.path, || records::write(world, create(&request)?))
}

#[native("com/sun/management/internal/HotSpotDiagnostic.dumpHeap0(Ljava/lang/String;Z)V")]
fn dump_for_bean(thread: &Thread, _this: Ref, path: Ref, is_live_only: bool) -> Throws<()> {
    let request = Request { path: path.to_text().into(), skips_collection: !is_live_only, ..Request::default() };
    dump(thread, &request).map(drop).map_err(|error| runtime::throw_known(thread, &IO_EXCEPTION, Some(&reason(&error))))
}
