//! Code compiled ahead of a run, for the start-up cache.
//!
//! It is compiled before any of the program's classes is initialised, as if all were, and lists those it relies on. A
//! run installs it once they really are. Where it had to load a `static final` instead of folding it, it is
//! provisional: a run that turns out to be long has it compiled afresh.

use std::cell::{Cell, RefCell};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, Release};

use hashbrown::HashMap;
use rvm_jit::host::MethodId;
use rvm_jit::layout::map::CODE;
use rvm_jit::{Compiled, Compiler};

use super::host::Answers;
use super::{CompiledMethod, History, history, jit};
use crate::config::DEFAULT_JIT_THRESHOLD;
use crate::memory::{Ptr, Slice};
use crate::metadata::{ClassRef, MethodRef};

/// A method called this often in one run is worth having compiled for the next.
const WARM_INVOCATIONS: u32 = 40;
/// Calls enough to fill the inline caches of a method that is known to get hot.
const KNOWN_HOT_THRESHOLD: u32 = 100;
/// How many calls may wait for the classes of cached code, in doubling steps, before the method is compiled instead.
const PATIENCE: u32 = DEFAULT_JIT_THRESHOLD;

pub struct CachedCode {
    code: Ptr<CompiledMethod>,
    needs: Slice<Need>,
    provisional: bool,
    /// The calls to wait before checking `needs` again.
    wait: AtomicU32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Initialized(ClassRef),
    Admitted(ClassRef),
}

impl Need {
    pub fn is_met(self) -> bool {
        match self {
            Self::Initialized(class) => class.is_initialized(),
            Self::Admitted(class) => class.is_admitted(),
        }
    }
}

/// The static calls that a run made, and that could not be linked as their classes are not initialised.
pub type StaticCalls = HashMap<(MethodRef, u16), MethodRef>;

/// What one compilation takes for granted.
pub(super) struct Assumptions<'a> {
    pub static_calls: &'a StaticCalls,
    pub needs: RefCell<Vec<Need>>,
    pub missed_constant: Cell<bool>,
}

impl<'a> Assumptions<'a> {
    fn new(static_calls: &'a StaticCalls) -> Self {
        Self { static_calls, needs: RefCell::default(), missed_constant: Cell::new(false) }
    }
}

/// How a run used a method.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Heat {
    Cold,
    Warm,
    /// It was compiled.
    Hot,
    /// One of its first few calls entered compiled code in the middle of a loop.
    Looping,
}

pub fn heat(method: MethodRef) -> Heat {
    match method.prepared.load().map(|prepared| &prepared.get().tiers) {
        Some(history) if history.looped.load(Relaxed) => Heat::Looping,
        Some(history) if history.newest.load().is_some() => Heat::Hot,
        Some(history)
            if history.cached.load().is_some()
                || method.countdown.load(Relaxed) <= DEFAULT_JIT_THRESHOLD - WARM_INVOCATIONS =>
        {
            Heat::Warm
        }
        _ => Heat::Cold,
    }
}

/// Whether a method that has no cached code has been called since its counter was set.
pub fn was_called(method: MethodRef) -> bool {
    method.prepared.load().is_some_and(|prepared| {
        prepared.tiers.cached.load().is_none() && method.countdown.load(Relaxed) != DEFAULT_JIT_THRESHOLD
    })
}

/// For a method whose code cannot be made ahead: has it compiled sooner, if it got hot before.
pub fn remember_heat(method: MethodRef, heat: Heat) {
    let was_hot = matches!(heat, Heat::Hot | Heat::Looping);
    method.arm_counters(if was_hot { KNOWN_HOT_THRESHOLD } else { DEFAULT_JIT_THRESHOLD });
}

/// The code that any back end makes of a prepared method, as if every class were initialised. It is not installed.
pub fn translate(compiler: &mut Compiler, method: MethodRef, static_calls: &StaticCalls) -> Compiled {
    let assumptions = Assumptions::new(static_calls);
    compiler.compile(
        &Answers { storage: method.class.storage, assumptions: Some(&assumptions) },
        MethodId(method.address()),
    )
}

/// Returns whether the method now has cached code.
pub fn compile(method: MethodRef, heat: Heat, static_calls: &StaticCalls) -> bool {
    let (history, storage) = (history(method), method.class.storage);
    let assumptions = Assumptions::new(static_calls);
    let mut workshop = jit().workshop.lock();
    let compiled = workshop.compile(method, &Answers { storage, assumptions: Some(&assumptions) });
    let provisional = assumptions.missed_constant.get();
    history.looped.store(heat == Heat::Looping, Relaxed);
    // A long loop would never leave provisional code.
    let is_wanted = !provisional || heat != Heat::Looping;
    let places = is_wanted.then(|| workshop.space.install(std::slice::from_ref(&compiled))).flatten();
    let code = places.map(|places| CompiledMethod::describe(method, &compiled, places[0]));
    let needs = storage.arena.copy(&assumptions.needs.borrow());
    history
        .cached
        .store(code.map(|code| storage.arena.put(CachedCode { code, needs, provisional, wait: AtomicU32::new(1) })));
    if let Some(code) = code {
        method.countdown.store(1, Relaxed);
        if needs.is_empty() {
            history.adopt(method, code);
        }
    }
    code.is_some()
}

pub(super) enum Offer {
    Code(Ptr<CompiledMethod>),
    /// Ask again after this many calls.
    Later(u32),
    Nothing,
}

impl History {
    /// Installs the method's cached code, if it has some that is now right.
    pub(super) fn take_cached(&self, method: MethodRef) -> Offer {
        let Some(cached) = self.cached.load().filter(|_| self.newest.load().is_none()) else { return Offer::Nothing };
        if cached.needs.iter().all(|need| need.is_met()) {
            let _one_at_a_time = jit().workshop.lock();
            if self.newest.load().is_none() {
                self.adopt(method, cached.code);
            }
            return self.newest.load().map_or(Offer::Nothing, Offer::Code);
        }
        match cached.wait.load(Relaxed) {
            wait @ ..PATIENCE => {
                cached.wait.store(wait * 2, Relaxed);
                Offer::Later(wait)
            }
            _ => Offer::Nothing,
        }
    }
}

/// Has each of these methods that runs provisional code compiled again, once it proves to be still in use.
pub fn retire_provisional(methods: impl Iterator<Item = MethodRef>) {
    for (method, prepared) in methods.filter_map(|method| Some((method, method.prepared.load()?))) {
        let _one_at_a_time = jit().workshop.lock();
        let history = &prepared.tiers;
        if let Some(cached) = history.cached.load().filter(|cached| cached.provisional) {
            history.cached.store(None);
            if history.newest.load() == Some(cached.code) {
                history.newest.store(None);
                method.countdown.store(DEFAULT_JIT_THRESHOLD, Relaxed);
                method.header.entry.store(rvm_jit::INTERPRET_STUB, Release);
            }
        }
    }
}

/// All the code after the stubs.
pub fn export_code() -> Vec<u8> {
    jit().workshop.lock().space.contents()[jit().stubs_len..].to_vec()
}

/// Puts back the next piece of what `export_code` gave, in a space that had only its stubs. Every piece but the last
/// must be a whole number of pages.
pub fn import_code(piece: &[u8]) -> std::io::Result<()> {
    jit().workshop.lock().space.write(piece).map(drop)
}

/// Undoes `import_code`, before anything has run.
pub fn discard_imported_code() {
    let space = &mut jit().workshop.lock().space;
    space.free(CODE.start + jit().stubs_len, space.contents().len() - jit().stubs_len);
}
