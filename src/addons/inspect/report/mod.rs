//! `--report` and `--profile`: a recording, written out at exit.
//!
//! The page is fixed text with JSON appended. Its script draws that data, and sets every string as text, never as
//! markup.

mod sites;

use std::cmp::Reverse;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::disassembly::{Disassembler, Stretch};
use super::files::{self, Kind};
use super::patterns::DISASSEMBLED;
use super::recording::{self, Activity, Recording};
use super::{stats, views};
use crate::base::config::config;
use crate::base::counters;
use crate::base::output::note;
use crate::objects::metadata::MethodRef;

const PAGE: &str = concat!(
    include_str!("page/page.html"),
    "<style>\n",
    include_str!("page/page.css"),
    "</style>\n<script>\n",
    include_str!("page/page.js"),
    include_str!("page/charts.js"),
    include_str!("page/flames.js"),
    include_str!("page/tables.js"),
    include_str!("page/stepper.js"),
    "</script>\n",
);

/// Bytes of machine code to list, beyond what `--disassemble` names. Decoding it all would slow a short run, so a longer
/// one is allowed more.
fn listing_budget(micros: u64) -> usize {
    (micros as usize / 32).clamp(12 << 10, 256 << 10)
}

pub fn write(status: i32) {
    let save = |path: &Path, kind: Kind, text: String| {
        // The launcher checked the file, but the program may have written to it since.
        if let Err(error) = files::create(path, kind).and_then(|mut file| file.write_all(text.as_bytes())) {
            note!("cannot write {}: {error}", path.display());
        }
    };
    // The program may have failed to start.
    if views().report.is_some() || views().profile.is_some() {
        recording::start();
    }
    recording::with(|recording| {
        let profile = profile(recording);
        if let Some(path) = &views().profile {
            save(path, Kind::Profile, format!("{profile}\n"));
        }
        if let Some(path) = &views().report {
            // Listing a method may add its name to the details.
            let listings = data_element("listings", listings(recording));
            let details = data_element("details", details(recording, status));
            save(path, Kind::Report, [PAGE, &data_element("profile", profile), &details, &listings].concat());
        }
    });
}

/// JSON for the page's script, to be appended to it.
pub fn data_element(id: &str, data: impl ToString) -> String {
    // Without `<`, no string can end the element.
    format!("<script type=\"application/json\" id=\"{id}\">{}</script>\n", data.to_string().replace('<', "\\u003c"))
}

fn profile(recording: &Recording) -> Value {
    let mut sampled = Vec::from_iter(recording.methods.iter().enumerate().filter(|(_, method)| method.total > 0));
    sampled.sort_by_key(|(_, method)| Reverse(method.own.iter().sum::<u64>()));
    let describe = |(id, method): (usize, &recording::Method)| json!({ "id": id, "name": method.name, "own": method.own, "total": method.total });
    json!({
        "activities": Activity::NAMES,
        "boot": (recording.started - *counters::STARTED).as_micros() as u64,
        "duration": recording.now(),
        "slice_width": recording.slice_width,
        "timeline": recording.timeline,
        "methods": Value::from_iter(sampled.into_iter().map(describe)),
    })
}

fn details(recording: &mut Recording, status: i32) -> Value {
    let command = config().property("sun.java.command");
    let (caches, sites) = sites::describe(recording);
    let nodes =
        recording.nodes.iter().map(|(node, own)| [node.parent.into(), node.method.into(), node.activity as u64, *own]);
    let mut details = json!({
        "command": command.map(|command| command.to_string_lossy()),
        "status": status,
        "cpu": std::env::consts::ARCH,
        "threshold": config().jit_threshold,
        "caches": caches,
        "stats": stats::lines(),
        "cut_short": recording.cut_short,
    });
    // These are large, and `json!` would copy them.
    details["names"] = recording.methods.iter().map(|method| method.name.as_str()).collect();
    details["nodes"] = nodes.flatten().collect();
    details["compilations"] = std::mem::take(&mut recording.compilations).into();
    details["collections"] = std::mem::take(&mut recording.collections).into();
    details["steps"] = std::mem::take(&mut recording.steps).into();
    details["bytecode"] = recording.bytecode.drain().map(|(id, code)| (id.to_string(), code)).collect();
    details["sites"] = sites;
    details
}

/// The methods that `--disassemble` names, then the hottest, then the program's own.
fn listings(recording: &mut Recording) -> String {
    let own_time = |method: MethodRef| recording.find(method).map_or(0, |it| it.own.iter().sum::<u64>());
    let rank = |method| (!DISASSEMBLED.include(method), Reverse(own_time(method)), method.class.loader.is_boot());
    let mut methods = Vec::from_iter(recording.code.keys().map(|&method| (rank(method), method)));
    methods.sort_by_key(|&(rank, method)| (rank, method.address()));

    let mut disassembler = Disassembler::new();
    let mut budget = listing_budget(recording.now());
    let mut listings = Vec::new();
    for ((is_optional, ..), method) in methods {
        let id = recording.id(method);
        let compilation = &recording.code[&method];
        let size = compilation.compiled.code.len();
        if is_optional && budget == 0 {
            break;
        }
        budget = budget.saturating_sub(size);
        let stretches = disassembler.list(compilation);
        let rows = Vec::from_iter(stretches.iter().map(Stretch::row));
        let listing = (id, compilation.trigger, compilation.compiled.bytecode_bytes, size, rows);
        listings.push(serde_json::to_string(&listing).expect("strings and numbers"));
    }
    format!("[{}]", listings.join(","))
}
