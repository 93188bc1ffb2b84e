//! Code compiled ahead of a run, for the start-up cache.
//!
//! It is compiled as if every class were initialised and every predicted reference resolved, and lists those that it
//! relies on. A run installs it once they really are. Where it had to load a `static final` instead of folding it, it
//! is provisional: a run that turns out to be long has it compiled afresh.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use hashbrown::HashMap;
use parking_lot::Mutex;
use rvm_abi::layout::map::CODE;

use super::host::Answers;
use super::{CompiledMethod, History, history, jit};
use crate::base::config::DEFAULT_JIT_THRESHOLD;
use crate::base::memory::{Ptr, Slice};
use crate::execution::interpreter::OpPointer;
use crate::execution::loading::resolve;
use crate::execution::{hooks, redefinition};
use crate::objects::metadata::{ClassRef, MethodRef, StorageRef};

/// A method called this often in one run is worth having compiled for the next.
const WARM_INVOCATIONS: u32 = 40;
/// How many calls may wait for the classes of cached code, in doubling steps, before the method is compiled instead.
const PATIENCE: u32 = DEFAULT_JIT_THRESHOLD;

/// The methods that run provisional code. It is changed under the compiler's lock.
static PROVISIONAL: Mutex<Vec<MethodRef>> = Mutex::new(Vec::new());
static IS_RUN_LONG: AtomicBool = AtomicBool::new(false);

pub struct CachedCode {
    pub(super) code: Ptr<CompiledMethod>,
    needs: Slice<Need>,
    /// How many of the first `needs` have been found to be met.
    met: AtomicU32,
    provisional: bool,
    /// The calls to wait before checking the rest again.
    wait: AtomicU32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Initialized(ClassRef),
    /// An entry of the class's constant pool has resolved as predicted. It is given by its index while the code is being
    /// compiled, and by the number of its prediction afterwards.
    Resolved(ClassRef, u16),
    /// An `invokedynamic` of the class has been linked as predicted.
    Linked(ClassRef, OpPointer),
}

impl Need {
    /// Meets it if that would have no effect on the program.
    fn try_to_meet(self) -> bool {
        match self {
            Self::Initialized(class) => class.is_initialized(),
            Self::Resolved(class, number) => hooks::cache().resolve_silently(class, number),
            Self::Linked(class, op) => {
                !redefinition::has_changed_linkers() && hooks::cache().link_site_silently(class, op)
            }
        }
    }

    /// The need as a run will check it; `None` if it is met from the start.
    fn in_image(self) -> Option<Self> {
        match self {
            Self::Initialized(class) => (!class.is_initialized()).then_some(self),
            Self::Resolved(class, index) => Some(Self::Resolved(class, resolve::prediction(class, index)?)),
            Self::Linked(..) => Some(self),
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
    pub fn new(static_calls: &'a StaticCalls) -> Self {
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
    match method.prepared().get().filter(|prepared| prepared.is_compilable()).map(|prepared| &prepared.tiers) {
        Some(history) if history.looped.load(Relaxed) => Heat::Looping,
        Some(history) if history.newest.load().is_some() => Heat::Hot,
        Some(history)
            if history.cached.load().is_some()
                || method.header.countdown.load(Relaxed) <= DEFAULT_JIT_THRESHOLD - WARM_INVOCATIONS =>
        {
            Heat::Warm
        }
        _ => Heat::Cold,
    }
}

/// Whether a method that has no cached code has been called since its counter was set.
pub fn was_called(method: MethodRef) -> bool {
    method.prepared().load().is_some_and(|prepared| {
        prepared.tiers.cached.load().is_none() && method.header.countdown.load(Relaxed) != DEFAULT_JIT_THRESHOLD
    })
}

/// The code that any back end makes of a prepared method, as if every class were initialised. It is not installed.
#[cfg(test)]
pub fn translate(compiler: &mut rvm_jit::Compiler, method: MethodRef, static_calls: &StaticCalls) -> rvm_jit::Compiled {
    let assumptions = Assumptions::new(static_calls);
    compiler.compile(
        &Answers { assumptions: Some(&assumptions), ..Answers::new(method) },
        rvm_jit::host::MethodId(method.address()),
    )
}

/// Code that has been compiled against references which have yet to be turned into predictions.
pub struct Precompiled {
    method: MethodRef,
    code: Ptr<CompiledMethod>,
    needs: Vec<Need>,
    provisional: bool,
}

pub fn compile(method: MethodRef, heat: Heat, static_calls: &StaticCalls) -> Option<Precompiled> {
    let assumptions = Assumptions::new(static_calls);
    let mut backend = jit().backend.lock();
    let compiled = backend.compile(method, &Answers { assumptions: Some(&assumptions), ..Answers::new(method) });
    let provisional = assumptions.missed_constant.get();
    history(&method).looped.store(heat == Heat::Looping, Relaxed);
    // A long loop would never leave provisional code.
    if provisional && heat == Heat::Looping {
        return None;
    }
    let installed = backend.space.install(std::slice::from_ref(&compiled))?;
    let code = CompiledMethod::describe(method, &compiled, installed[0]);
    Some(Precompiled { method, code, needs: assumptions.needs.take(), provisional })
}

impl Precompiled {
    /// Makes this the method's cached code, once the predictions have been made.
    pub fn keep(self) {
        let Self { method, code, needs, provisional } = self;
        let needs: Vec<Need> = needs.into_iter().filter_map(Need::in_image).collect();
        let (history, arena) = (history(&method), &method.class.storage.arena);
        let (met, wait) = (AtomicU32::new(0), AtomicU32::new(1));
        history.cached.store(Some(arena.put(CachedCode { code, needs: arena.copy(&needs), met, provisional, wait })));
        method.header.countdown.store(1, Relaxed);
        if needs.is_empty() && !provisional {
            history.add(method, code);
        }
    }
}

impl CachedCode {
    fn try_to_meet_needs(&self) -> bool {
        let earlier = self.met.load(Acquire) as usize;
        let met = earlier + self.needs[earlier..].iter().take_while(|need| need.try_to_meet()).count();
        self.met.store(met as u32, Release);
        met == self.needs.len()
    }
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
        if cached.try_to_meet_needs() {
            let _one_at_a_time = jit().backend.lock();
            if cached.provisional && IS_RUN_LONG.load(Relaxed) {
                self.cached.store(None);
                return Offer::Later(DEFAULT_JIT_THRESHOLD);
            }
            if self.newest.load().is_none() {
                self.add(method, cached.code);
                PROVISIONAL.lock().extend(cached.provisional.then_some(method));
            }
            return self.current.load().map_or(Offer::Nothing, Offer::Code);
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

/// Has each method that runs provisional code compiled again, once it proves to be still in use.
pub fn retire_provisional() {
    let _one_at_a_time = jit().backend.lock();
    IS_RUN_LONG.store(true, Relaxed);
    for method in PROVISIONAL.lock().drain(..) {
        let history = history(&method);
        let Some(cached) = history.cached.load() else { continue };
        history.cached.store(None);
        if history.newest.load() == Some(cached.code) && !history.wants_profile() {
            history.newest.store(None);
            history.current.store(None);
            method.header.countdown.store(DEFAULT_JIT_THRESHOLD, Relaxed);
            super::set_entry_unless_optimised(method, rvm_jit::INTERPRET_STUB);
        }
    }
}

/// Drops a method's cached code, unless it has been installed. The world must be stopped.
pub fn drop_cached_code(method: MethodRef) {
    let history = history(&method);
    if history.cached.load().is_some() && history.newest.load().is_none() {
        history.cached.store(None);
        method.header.countdown.store(DEFAULT_JIT_THRESHOLD, Relaxed);
    }
}

pub(super) fn forget(is_dead: impl Fn(StorageRef) -> bool) {
    PROVISIONAL.lock().retain(|method| !is_dead(method.class.storage));
}

/// All the code after the stubs.
pub fn export_code() -> Vec<u8> {
    jit().backend.lock().space.contents()[jit().stubs_len..].to_vec()
}

/// Puts back the next piece of what `export_code` gave, in a space that had only its stubs. Every piece but the last
/// must be a whole number of pages.
pub fn import_code(piece: &[u8]) -> std::io::Result<()> {
    jit().backend.lock().space.write(piece).map(drop)
}

/// Undoes `import_code`, before anything has run.
pub fn discard_imported_code() {
    let space = &mut jit().backend.lock().space;
    space.free(CODE.start + jit().stubs_len, space.contents().len() - jit().stubs_len);
}
