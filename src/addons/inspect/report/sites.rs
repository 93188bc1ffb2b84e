//! The inline caches as they stand at exit.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::belongs_to_jdk;
use crate::addons::inspect::patterns::DISASSEMBLED;
use crate::addons::inspect::recording::{MethodId, Receivers, Recording, describe_receivers};
use crate::addons::inspect::state_name;
use crate::execution::runtime::call_site::Link;
use crate::execution::runtime::inline_cache::State;
use crate::objects::metadata::registry;

/// The program's sites and the JDK's have a limit each, so that neither crowds the other out.
const MOST_OF_PROGRAM: usize = 1000;
const MOST_OF_JDK: usize = 500;

#[derive(Serialize)]
pub struct Sites {
    /// The number in each state, listed or not.
    counts: BTreeMap<&'static str, usize>,
    list: Vec<Site>,
}

#[derive(Serialize)]
struct Site {
    method: MethodId,
    bci: u16,
    line: Option<u16>,
    called: String,
    state: &'static str,
    receivers: Receivers,
}

/// Lists the sites of the methods that `--disassemble` names, then the program's, then the JDK's. In each group, those
/// with several receivers come first, and then those whose method took longest.
pub fn describe(recording: &mut Recording) -> Sites {
    let states = [State::Monomorphic, State::Polymorphic, State::Megamorphic];
    let mut counts = BTreeMap::from(states.map(|state| (state_name(state), 0)));
    let (mut named, mut of_program, mut of_jdk) = (Vec::new(), Vec::new(), Vec::new());
    for method in registry().classes().flat_map(|class| class.methods.pointers()) {
        let Some(prepared) = method.prepared().load() else { continue };
        let (own, total) = recording.find(method).map_or((0, 0), |it| (it.own.iter().sum::<u64>(), it.total));
        let group = if DISASSEMBLED.include(method) {
            &mut named
        } else if belongs_to_jdk(method) {
            &mut of_jdk
        } else {
            &mut of_program
        };
        for call in prepared.calls() {
            let Some(Link::Virtual(site)) = call.link() else { continue };
            let state = site.state();
            if state != State::Empty {
                *counts.entry(state_name(state)).or_default() += 1;
                group.push((Reverse((state != State::Monomorphic, own, total)), method, call.bci, site));
            }
        }
    }

    let mut list = Vec::new();
    for (mut group, most) in [(named, usize::MAX), (of_program, MOST_OF_PROGRAM), (of_jdk, MOST_OF_JDK)] {
        group.sort_unstable_by_key(|&(rank, method, bci, _)| (rank, method.address(), bci));
        for (_, method, bci, site) in group.into_iter().take(most) {
            let overflow = recording.overflows.remove(&(method, bci));
            list.push(Site {
                method: recording.id(method),
                bci,
                line: method.body().and_then(|body| body.code.line_number(body.pool, bci)),
                called: site.resolved.to_string(),
                state: state_name(site.state()),
                receivers: overflow.unwrap_or_else(|| describe_receivers(site.receivers())),
            });
        }
    }
    Sites { counts, list }
}
