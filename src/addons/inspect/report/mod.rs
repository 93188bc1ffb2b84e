//! `--report` and `--profile`: a recording, written out at exit.
//!
//! The page is fixed text with JSON appended. Its script draws that data, and sets every string as text, never as
//! markup.

mod data;
mod listings;
mod optimisations;
mod profile;
mod sites;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

pub use data::write_data;

use super::collections::Collections;
use super::decisions::Decisions;
use super::files::{self, Kind};
use super::history::Event;
use super::patterns::DISASSEMBLED;
use super::recording::{self, MethodId, Recording};
use super::{stats, views};
use crate::base::config::config;
use crate::base::output::note;
use crate::objects::metadata::{MethodRef, registry};
use listings::Listings;

const BUFFER_BYTES: usize = 128 << 10;

const PAGE: &str = concat!(
    include_str!("page/page.html"),
    "<style>\n",
    include_str!("page/page.css"),
    "</style>\n<script>\n",
    include_str!("page/elements.js"),
    include_str!("page/words.js"),
    include_str!("page/run.js"),
    include_str!("page/tooltip.js"),
    include_str!("page/table.js"),
    include_str!("page/summary.js"),
    include_str!("page/chart.js"),
    include_str!("page/comparison.js"),
    include_str!("page/stepper.js"),
    include_str!("page/timeline.js"),
    include_str!("page/flames.js"),
    include_str!("page/methods.js"),
    include_str!("page/sites.js"),
    include_str!("page/listing.js"),
    include_str!("page/decisions.js"),
    include_str!("page/code.js"),
    include_str!("page/method.js"),
    include_str!("page/page.js"),
    "</script>\n",
);

/// What the page shows beyond the profile.
#[derive(Serialize)]
struct Details<'a> {
    command: Option<String>,
    status: i32,
    uncaught: Option<&'a str>,
    cpu: &'static str,
    has_jit: bool,
    stats: Vec<String>,
    /// By [`MethodId`].
    names: Vec<&'a str>,
    /// The methods that have no bytecode to show.
    natives: Vec<MethodId>,
    /// The methods whose code went with their class.
    unloaded: &'a [MethodId],
    /// The parent, method, activity and own time of each node of the call tree.
    nodes: Vec<u64>,
    /// Each thread's name, and its node.
    threads: Vec<(&'a str, u32)>,
    history: &'a [Event],
    decisions: Vec<&'a Decisions>,
    /// The events whose code went with a method that it had inlined.
    lost_code: &'a [usize],
    collections: &'a Collections,
    sites: sites::Sites,
    steps: &'a [Value],
    step_count: u64,
    bytecode: BTreeMap<MethodId, &'a Value>,
}

pub fn write(status: i32) {
    // The program may have failed to start.
    if views().report.is_some() || views().profile.is_some() {
        recording::start();
    }
    recording::with(|recording| {
        let profile = profile::describe(recording);
        if let Some(path) = &views().profile {
            save(path, Kind::Profile, |file| writeln!(file, "{profile}"));
        }
        if let Some(path) = &views().report {
            name_methods_that_ran(recording);
            save(path, Kind::Report, |page| {
                page.write_all(PAGE.as_bytes())?;
                write_data(page, "profile", &profile)?;
                write_data(page, "details", &details(recording, status))?;
                write_data(page, "listings", &Listings(recording))
            });
        }
    });
}

fn save(path: &Path, kind: Kind, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
    // The launcher checked the file, but the program may have written to it since.
    let outcome = files::create(path, kind).and_then(|file| {
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
        fill(&mut file)?;
        file.flush()
    });
    if let Err(error) = outcome {
        note!("cannot write {}: {error}", path.display());
    }
}

/// The loader does not tell, since the application loader defines the JDK's tools, such as javac.
fn belongs_to_jdk(method: MethodRef) -> bool {
    method.class.loader.trusted || method.class.module().location.get().is_some_and(|uri| uri.starts_with(b"jrt:/jdk."))
}

/// Gives a view to the program's methods and those that `--disassemble` names, even if they were always cold or inlined.
fn name_methods_that_ran(recording: &mut Recording) {
    for method in registry().classes().flat_map(|class| class.methods.pointers()) {
        if method.is_prepared() && (!belongs_to_jdk(method) || DISASSEMBLED.include(method)) {
            recording.id(method);
        }
    }
}

fn details(recording: &mut Recording, status: i32) -> Details<'_> {
    let sites = sites::describe(recording);
    let nodes =
        recording.nodes.iter().map(|(node, own)| [node.parent.into(), node.method.into(), node.activity as u64, *own]);
    Details {
        command: config().property("sun.java.command").map(|command| command.to_string_lossy().into()),
        status,
        uncaught: recording.uncaught.as_deref(),
        cpu: std::env::consts::ARCH,
        has_jit: config().jit_threshold.is_some(),
        stats: stats::lines(),
        names: recording.methods.iter().map(|method| method.name.as_str()).collect(),
        natives: (0..).zip(&recording.methods).filter(|(_, method)| method.is_native).map(|(id, _)| id).collect(),
        unloaded: &recording.unloaded,
        nodes: nodes.flatten().collect(),
        threads: recording.threads.iter().map(|(name, &node)| (name.as_str(), node)).collect(),
        history: &recording.history,
        decisions: optimisations::choose(recording),
        lost_code: &recording.code.lost,
        collections: &recording.collections,
        sites,
        steps: &recording.steps,
        step_count: recording.step_count,
        bytecode: recording.bytecode.iter().map(|(&id, code)| (id, code)).collect(),
    }
}
