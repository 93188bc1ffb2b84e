//! The inline caches as they stand at exit.

use std::cmp::Reverse;

use serde_json::{Value, json};

use crate::addons::inspect::recording::{Recording, describe_receivers};
use crate::addons::inspect::state_name;
use crate::execution::runtime::call_site::Link;
use crate::execution::runtime::inline_cache::State;
use crate::objects::metadata::registry;

const MOST_SITES: usize = 500;

/// Returns the number of sites in each state, and a list: those with several receivers first, then by their method's
/// time. The JDK's count only if their methods were sampled or compiled.
pub fn describe(recording: &mut Recording) -> (Value, Value) {
    let mut sites = Vec::new();
    for method in registry().classes().flat_map(|class| class.methods.pointers()) {
        let Some(prepared) = method.prepared().load() else { continue };
        let times = recording.find(method).map(|it| (it.own.iter().sum::<u64>(), it.total));
        if times.is_none() && method.class.loader.is_boot() {
            continue;
        }
        for call in prepared.calls() {
            if let Some(Link::Virtual(site)) = call.link()
                && site.state() != State::Empty
            {
                let (own, total) = times.unwrap_or_default();
                sites.push((Reverse((site.state() != State::Monomorphic, own, total)), method, call.bci, site));
            }
        }
    }
    let count = |state| (state_name(state), sites.iter().filter(|(.., site)| site.state() == state).count());
    let counts = [State::Monomorphic, State::Polymorphic, State::Megamorphic].into_iter().map(count).collect();
    sites.sort_unstable_by_key(|&(rank, method, bci, _)| (rank, method.address(), bci));
    sites.truncate(MOST_SITES);
    let rows = sites.into_iter().map(|(_, method, bci, site)| {
        let line = method.body().and_then(|body| body.code.line_number(body.pool, bci));
        let receivers =
            recording.overflows.remove(&(method, bci)).unwrap_or_else(|| describe_receivers(site.receivers()));
        json!([recording.id(method), bci, line, site.resolved.to_string(), state_name(site.state()), receivers])
    });
    (counts, rows.collect())
}
