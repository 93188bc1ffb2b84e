//! `--perf-map`: the file from which Linux `perf` learns the names of generated code.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::Write;
use std::sync::LazyLock;

use rvm_abi::layout::map::CODE;

use crate::base::counters;
use crate::base::output::{note, printable};
use crate::execution::hooks::{Compilation, Tier};

static MAP: LazyLock<Option<File>> = LazyLock::new(|| {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    // An earlier process may have had this number. Writing to its file would follow a planted link.
    _ = fs::remove_file(&path);
    File::create_new(&path).inspect_err(|error| note!("cannot write {path}: {error}")).ok()
});

pub fn start() {
    write(CODE.start, counters::CODE_SPACE.get() as usize, "rvm stubs");
}

pub fn add(compilation: &Compilation) {
    let Compilation { method, tier, address, compiled, .. } = compilation;
    let suffix = if *tier == Tier::Template { String::new() } else { format!(" [{}]", tier.name()) };
    write(*address, compiled.code.len(), format_args!("{method}{suffix}"));
}

fn write(address: usize, len: usize, name: impl Display) {
    if let Some(mut map) = MAP.as_ref() {
        // A full disk costs `perf` some names, and is no reason to end the program.
        _ = map.write_all(format!("{address:x} {len:x} {}\n", printable(name)).as_bytes());
    }
}
