//! The samples, as `--profile` writes them.
//!
//! Here "compiled" is all machine code, so that an array of times adds up whichever tiers there are. The optimiser's part
//! of it has keys of its own.

use std::cmp::Reverse;

use serde_json::{Value, json};

use crate::addons::inspect::recording::{Activity, Method, Recording, Times};

const OPTIMISED: usize = Activity::Optimised as usize;

pub fn describe(recording: &Recording) -> Value {
    let mut sampled = Vec::from_iter(recording.methods.iter().enumerate().filter(|(_, method)| method.total > 0));
    sampled.sort_by_key(|(_, method)| Reverse(method.own.iter().sum::<u64>()));
    let describe = |(id, Method { name, own, total, .. }): (usize, &Method)| json!({ "id": id, "name": name, "own": merge_tiers(own), "own_optimised": own[OPTIMISED], "total": total });
    let mut activities = Activity::NAMES.to_vec();
    activities.remove(OPTIMISED);
    json!({
        "activities": activities,
        "boot": recording.boot.unwrap_or_default(),
        "duration": recording.now(),
        "slice_width": recording.slice_width,
        "timeline": Value::from_iter(recording.timeline.iter().map(merge_tiers)),
        "timeline_optimised": Value::from_iter(recording.timeline.iter().map(|times| times[OPTIMISED])),
        "methods": Value::from_iter(sampled.into_iter().map(describe)),
    })
}

fn merge_tiers(times: &Times) -> Vec<u64> {
    let mut merged = times.to_vec();
    merged[Activity::Compiled as usize] += times[OPTIMISED];
    merged.remove(OPTIMISED);
    merged
}
