//! `--stats`.

use std::time::Duration;

use crate::base::counters::*;
use crate::execution::runtime::call_site::Link;
use crate::execution::runtime::inline_cache::State;
use crate::objects::metadata::registry;

/// A line for each subject.
pub(super) fn lines() -> Vec<String> {
    let mut states = Vec::new();
    for method in registry().classes().flat_map(|class| class.methods.pointers()) {
        let Some(prepared) = method.prepared().load() else { continue };
        for call in prepared.calls() {
            if let Some(Link::Virtual(site)) = call.link() {
                states.push(site.state());
            }
        }
    }
    let caches = |state: State| states.iter().filter(|other| **other == state).count();
    let ms = |time: Duration| format!("{:.1} ms", time.as_secs_f64() * 1e3);
    vec![
        format!("classes loaded: {}", CLASSES_LOADED.get()),
        format!("classes unloaded: {}", CLASSES_UNLOADED.get()),
        format!("methods compiled: {}", METHODS_COMPILED.get()),
        format!("bytecode compiled: {} bytes in {}", BYTECODE_COMPILED.get(), ms(COMPILATIONS.total())),
        format!("machine code: {} bytes", MACHINE_CODE.get()),
        format!("optimisations: {}", OPTIMISATIONS.count.get()),
        format!("bytecode optimised: {} bytes in {}", BYTECODE_OPTIMISED.get(), ms(OPTIMISATIONS.total())),
        format!("optimised code: {} bytes", OPTIMISED_CODE.get()),
        format!("deoptimisations: {}", DEOPTIMISATIONS.get()),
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
