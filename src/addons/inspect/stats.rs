//! `--stats`.

use std::time::Duration;

use crate::base::counters::*;
use crate::execution::runtime::call_site::Link;
use crate::execution::runtime::inline_cache::State;
use crate::objects::metadata::registry;

/// A line for each subject.
pub(super) fn lines() -> Vec<String> {
    let methods = registry().classes().flat_map(|class| class.methods.pointers());
    let links = methods
        .filter_map(|method| method.prepared().load())
        .flat_map(|prepared| prepared.calls())
        .filter_map(|call| call.link());
    let states: Vec<State> =
        links.filter_map(|link| if let Link::Virtual(site) = link { Some(site.state()) } else { None }).collect();
    let caches = |state: State| states.iter().filter(|other| **other == state).count();
    let ms = |time: Duration| format!("{:.1} ms", time.as_secs_f64() * 1e3);
    vec![
        format!("classes loaded: {}", CLASSES_LOADED.get()),
        format!("classes unloaded: {}", CLASSES_UNLOADED.get()),
        format!("methods compiled: {}", METHODS_COMPILED.get()),
        format!("bytecode compiled: {} bytes in {}", BYTECODE_COMPILED.get(), ms(COMPILATIONS.total())),
        format!("machine code: {} bytes", MACHINE_CODE.get()),
        format!("on-stack replacements: {}", LOOPS_ENTERED.get()),
        format!(
            "inline caches: {} monomorphic, {} polymorphic, {} megamorphic",
            caches(State::Monomorphic),
            caches(State::Polymorphic),
            caches(State::Megamorphic)
        ),
        format!("inline cache misses: {}", CACHE_MISSES.get()),
        format!(
            "collections: {} young, {} full, {} paused, longest {}",
            YOUNG_PAUSES.count.get(),
            FULL_PAUSES.count.get(),
            ms(YOUNG_PAUSES.total() + FULL_PAUSES.total()),
            ms(YOUNG_PAUSES.longest().max(FULL_PAUSES.longest()))
        ),
        format!("start-up cache: {}", crate::addons::cache::summary()),
    ]
}
