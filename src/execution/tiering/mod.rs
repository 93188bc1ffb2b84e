//! When methods are compiled, and the way into their code.
//!
//! The templates compile on the thread that finds a method hot. Only a redefinition makes their code invalid. A
//! method whose code keeps reaching sites that were unresolved is compiled again, each time after twice as many
//! visits. [`optimising`] takes it from there.

pub mod ahead;
pub mod clock;
mod helpers;
mod host;
mod invalidation;
pub mod leaving;
pub mod optimising;
mod thawed;
pub mod warm;

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rvm_abi::calls::{EnterFn, Outcome};
use rvm_jit::host::MethodId;
use rvm_jit::{CodeSpace, Compiled, Compiler, Inlining, Installed, Stubs};

use self::ahead::{CachedCode, Offer};
use self::host::Answers;
pub use self::invalidation::{free_invalid, invalidate_users, redirect};
pub use self::thawed::{is_stub, note_frozen, resume_after_call, resume_after_lock};
use crate::base::config::{DEFAULT_JIT_THRESHOLD, config};
use crate::base::counters;
use crate::base::memory::{AtomicPtr, Ptr, Slice};
use crate::execution::hooks::{self, Tier};
use crate::gc;
use crate::objects::metadata::{Method, MethodRef, StorageRef};
use crate::objects::thread::{FramePointer, Thread};

/// Few enough that their code is still in the CPU's cache when it is written.
const MOST_IN_ONE_WRITE: usize = 64;

static JIT: OnceLock<Jit> = OnceLock::new();

struct Jit {
    stubs: Stubs,
    stubs_len: usize,
    backend: Mutex<Backend>,
}

/// One thread at a time compiles and installs code.
struct Backend {
    space: CodeSpace,
    compiler: Option<Compiler>,
}

/// A method's compilations.
#[derive(Default)]
pub struct History {
    newest: AtomicPtr<CompiledMethod>,
    /// The version that runs where no optimised code does.
    current: AtomicPtr<CompiledMethod>,
    /// The address of the method's counters while it should keep a profile, otherwise zero.
    counters: AtomicU32,
    /// Visits to unresolved sites that the code may still make before it is replaced; zero if it never will be.
    misses_left: AtomicU32,
    cached: AtomicPtr<CachedCode>,
    lesson: AtomicPtr<optimising::Lesson>,
    /// An early call has entered compiled code at a loop header.
    looped: AtomicBool,
    /// A debugger needs the method to stay in the interpreter.
    pub is_held: AtomicBool,
    /// A continuation may hold a return address in its template code, which is therefore freed only with the class.
    was_frozen: AtomicBool,
}

pub struct CompiledMethod {
    pub address: u32,
    pub len: u32,
    entry: u32,
    bytecode_bytes: u32,
    keeps_profile: bool,
    /// The entry for each loop header.
    loops: Slice<(u16, u32)>,
    /// The methods whose code it includes, apart from hidden ones. They may have been unloaded.
    inlined: Slice<MethodRef>,
    /// Frames may still be running it.
    older: Option<Ptr<CompiledMethod>>,
}

impl History {
    /// Newest first.
    pub fn versions(&self) -> impl Iterator<Item = Ptr<CompiledMethod>> + use<> {
        std::iter::successors(self.newest.load(), |version| version.older)
    }

    fn wants_profile(&self) -> bool {
        self.counters.load(Relaxed) != 0
    }

    fn add(&self, method: MethodRef, code: Ptr<CompiledMethod>) {
        self.newest.store(Some(code));
        self.activate(method, code);
    }

    /// Makes `code` what calls of the method run, unless it has optimised code. The compiler's lock must be held.
    fn activate(&self, method: MethodRef, code: Ptr<CompiledMethod>) {
        self.current.store(Some(code));
        // Compiling again costs about as much as two visits for each byte. A lower threshold asks for less patience.
        let threshold = config().jit_threshold.map_or(0, |threshold| threshold.min(DEFAULT_JIT_THRESHOLD));
        let patience = code.bytecode_bytes * threshold / DEFAULT_JIT_THRESHOLD + 8;
        self.misses_left.store(patience.unbounded_shl(self.versions().count() as u32), Relaxed);
        method.header.countdown.store(0, Relaxed);
        set_entry_unless_optimised(method, code.entry as usize);
    }
}

/// A method that has been replaced counts too, since its entries must also be left alone.
fn is_optimised(method: MethodRef) -> bool {
    method.header.register_entry.load(Relaxed) as usize != rvm_jit::REGISTER_STUB
}

/// The compiler's lock must be held.
fn set_entry_unless_optimised(method: MethodRef, entry: usize) {
    if !is_optimised(method) {
        method.header.entry.store(if leaving::is_held(method) { rvm_jit::INTERPRET_STUB } else { entry }, Release);
    }
}

impl Backend {
    fn compile(&mut self, method: MethodRef, answers: &Answers<'_>) -> Compiled {
        let compile = if hooks::views().wants_annotations() { Compiler::compile_annotated } else { Compiler::compile };
        compile(self.compiler.get_or_insert_with(|| Compiler::new(&jit().stubs)), answers, MethodId(method.address()))
    }
}

impl CompiledMethod {
    fn loop_entry(&self, bci: u16) -> Option<usize> {
        self.loops.iter().find(|&&(header, _)| header == bci).map(|&(_, entry)| entry as usize)
    }

    fn describe(method: MethodRef, compiled: &Compiled, installed: Installed) -> Ptr<Self> {
        let (arena, address) = (&method.class.storage.arena, installed.address as u32);
        let mut inlined: Vec<MethodRef> =
            compiled.inlined.iter().copied().map(host::method_of).filter(|callee| !callee.class.hidden).collect();
        inlined.sort_unstable_by_key(|callee| callee.address());
        inlined.dedup();
        arena.put(Self {
            inlined: arena.copy(&inlined),
            address,
            len: installed.len as u32,
            entry: installed.entry as u32,
            bytecode_bytes: compiled.bytecode_bytes,
            keeps_profile: history(&method).wants_profile(),
            loops: arena.collect(compiled.loop_entries.iter().map(|&(bci, offset)| (bci, address + offset))),
            older: history(&method).newest.load(),
        })
    }
}

fn jit() -> &'static Jit {
    JIT.get().expect("set at boot")
}

pub fn stubs() -> &'static Stubs {
    &jit().stubs
}

fn history(method: &Method) -> &History {
    &method.prepared().get().expect("a method that has run").tiers
}

pub fn initialize() -> io::Result<()> {
    let mut space = if config().views.perf_map { CodeSpace::anonymous() } else { CodeSpace::new() }?;
    let stubs = Stubs::generate(&mut space);
    counters::CODE_SPACE.set(space.contents().len() as u64);
    JIT.get_or_init(|| Jit {
        stubs,
        stubs_len: space.contents().len(),
        backend: Mutex::new(Backend { space, compiler: None }),
    });
    helpers::install();

    Ok(())
}

/// The iteration on which a loop enters compiled code. An iteration is less work than a call, as a rule.
pub fn loop_threshold(invocations: u32) -> i32 {
    invocations.try_into().unwrap_or(i32::MAX)
}

/// Runs compiled code until its frame is popped. See [`EnterFn`] for which frame to pass.
///
/// # Safety
/// `code` must be an entry of the method, and the frame must be as that entry expects.
#[inline]
pub unsafe fn enter(thread: &Thread, frame: FramePointer, method: MethodRef, code: usize) -> Outcome {
    // SAFETY: the stub has this signature, and `code` is an entry of the method, which the stack has room for.
    unsafe {
        std::mem::transmute::<usize, EnterFn>(jit().stubs.enter)(
            thread.context(),
            frame.address(),
            method.address() as usize,
            code,
        )
    }
}

/// Counts a call that the interpreter has not, and compiles the method if that makes it hot.
#[cold]
pub fn attend_call(method: MethodRef) {
    if leaving::is_held(method) {
        return method.header.countdown.store(0, Relaxed);
    }
    if let left @ 2.. = method.header.countdown.load(Relaxed) {
        return warm::count(method, left);
    }
    optimising::profile_if_eager(method);
    if history(&method).wants_profile() || history(&method).current.load().is_some() {
        select_version(method, "invocations");
        return;
    }
    match history(&method).take_cached(method) {
        Offer::Code(_) => {}
        Offer::Later(calls) => method.header.countdown.store(calls, Relaxed),
        Offer::Nothing => _ = compile(method, None, "invocations"),
    }
}

/// Where an interpreted frame at this loop header can carry on in compiled code.
pub fn loop_entry(thread: &Thread, method: MethodRef, bci: u16) -> Option<usize> {
    if leaving::is_held(method) {
        return None;
    }
    let history = history(&method);
    // A method that needed more calls than this to get hot has only short loops.
    const FEW_CALLS: u32 = 4;
    if method.header.countdown.load(Relaxed) >= DEFAULT_JIT_THRESHOLD - FEW_CALLS {
        history.looped.store(true, Relaxed);
    }
    optimising::profile_if_eager(method);
    let entry = optimising::loop_entry(thread, method, bci).or_else(|| {
        let offer = if history.wants_profile() { Offer::Nothing } else { history.take_cached(method) };
        if let Offer::Code(code) = offer { code } else { select_version(method, "a loop")? }.loop_entry(bci)
    })?;
    counters::LOOPS_ENTERED.add(1);
    Some(entry)
}

/// Has the method run code that keeps a profile or does not, as is now wanted, and compiles that if it has none.
fn select_version(method: MethodRef, trigger: &'static str) -> Option<Ptr<CompiledMethod>> {
    let history = history(&method);
    let (newest, fitting) =
        (history.newest.load(), history.versions().find(|code| code.keeps_profile == history.wants_profile()));
    let code = fitting.or_else(|| compile(method, newest, trigger)).or(newest)?;
    let _one_at_a_time = jit().backend.lock();
    if history.current.load() != Some(code) || method.header.countdown.load(Relaxed) != 0 {
        history.activate(method, code);
    }
    Some(code)
}

/// Returns whether this visit to an unresolved site has had the method compiled again.
fn count_miss(method: MethodRef) -> bool {
    let history = history(&method);
    let left = history.misses_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1));
    left == Ok(1) && compile(method, history.newest.load(), "newly resolved sites").is_some()
}

fn has_loops(method: MethodRef) -> bool {
    history(&method).newest.load().is_some_and(|code| !code.loops.is_empty())
}

/// Compiles the method, unless another thread has already replaced `outdated`, and any that are warm. `None` if the
/// code space is full.
fn compile(
    method: MethodRef,
    outdated: Option<Ptr<CompiledMethod>>,
    trigger: &'static str,
) -> Option<Ptr<CompiledMethod>> {
    let newest = |method: MethodRef| history(&method).newest.load();
    let mut backend = jit().backend.lock();
    if newest(method) != outdated {
        return newest(method);
    }
    let has_room = gc::has_room_for_metadata(method.class.storage, 0);
    let mut methods = warm::take();
    methods.retain(|&warm| has_room && warm != method && newest(warm).is_none());
    methods.push(method);
    for group in methods.chunks(MOST_IN_ONE_WRITE) {
        let (started, mut times) = (Instant::now(), Vec::with_capacity(group.len()));
        let compile_one = |&method: &MethodRef| {
            let compiled = backend.compile(method, &Answers::new(method));
            times.push(started.elapsed());
            compiled
        };
        let batch: Vec<_> = group.iter().map(compile_one).collect();
        let Some(addresses) = has_room.then(|| backend.space.install(&batch)).flatten() else {
            method.header.countdown.store(0, Relaxed);
            tracing::info!(target: "jit", %method, "no room for {method}, which stays as it is");
            return None;
        };
        for ((&method, compiled), installed) in group.iter().zip(&batch).zip(addresses) {
            counters::METHODS_COMPILED.add(u64::from(newest(method).is_none()));
            counters::BYTECODE_COMPILED.add(compiled.bytecode_bytes.into());
            counters::MACHINE_CODE.add(installed.len as u64);
            history(&method).add(method, CompiledMethod::describe(method, compiled, installed));
        }
        counters::CODE_SPACE.set(backend.space.contents().len() as u64);
        counters::COMPILATIONS.record(started.elapsed());
        let mut previous = Duration::ZERO;
        for ((&compiled_method, compiled), end) in group.iter().zip(batch).zip(times) {
            let trigger = if compiled_method == method { trigger } else { "being warm" };
            announce(compiled_method, compiled, trigger, end - std::mem::replace(&mut previous, end));
        }
    }
    newest(method)
}

fn announce(method: MethodRef, compiled: Compiled, trigger: &'static str, time: Duration) {
    let code = history(&method).newest.load().expect("just installed");
    let tier = if code.keeps_profile { Tier::Profiling } else { Tier::Template };
    let address = code.address as usize;
    publish(hooks::Compilation {
        method,
        tier,
        trigger,
        time,
        address,
        compiled,
        costs: Vec::new(),
        graphs: Vec::new(),
    });
}

/// Tells the log and the views of new code.
fn publish(compilation: hooks::Compilation) {
    let hooks::Compilation { method, tier, trigger, time, ref compiled, .. } = compilation;
    let (bytecode, size, micros) = (compiled.bytecode_bytes, compiled.code.len(), time.as_micros() as u64);
    tracing::info!(
        target: "jit", %method, tier = tier.name(), trigger, bytecode, size, micros,
        "{} {method} for {trigger}: {bytecode} bytes to {size} in {micros} µs", tier.verb()
    );
    for &Inlining { bci, depth, callee, objection } in &compiled.inlinings {
        let (callee, margin) = (host::method_of(callee), 2 * (usize::from(depth) + 1));
        let verdict = match objection {
            Some(_) => "is called: ",
            None if tier == Tier::Optimised => "is inlined",
            None => "is inlined by the template JIT",
        };
        tracing::info!(
            target: "inline", %method, tier = tier.name(), %callee, bci, depth, objection,
            "{method}:{:margin$}@{bci} {callee} {verdict}{}", "", objection.unwrap_or_default()
        );
    }
    hooks::views().method_compiled(compilation);
}

/// The method whose compiled code includes `address`. It searches every class, so it is for crash reports.
pub fn method_at(address: usize) -> Option<MethodRef> {
    let includes = |code: Ptr<CompiledMethod>| address.wrapping_sub(code.address as usize) < code.len as usize;
    let mut methods = crate::objects::metadata::registry().classes().flat_map(|class| class.methods.pointers());
    methods
        .find(|method| method.prepared().load().is_some_and(|prepared| prepared.tiers.versions().any(includes)))
        .or_else(|| optimising::method_at(address))
}

/// These storages are about to be unloaded. The world is stopped.
pub fn forget(is_dead: impl Fn(StorageRef) -> bool) {
    warm::forget(&is_dead);
    ahead::forget(&is_dead);
    if let Some(compiler) = &mut jit().backend.lock().compiler {
        compiler.forget_methods();
    }
    for storage in crate::objects::metadata::registry().storages().filter(|storage| is_dead(*storage)) {
        let versions = storage.unlisted_classes().filter(|class| class.is_version());
        storage.classes().chain(versions).flat_map(|class| class.methods.pointers()).for_each(discard);
    }
    counters::CODE_SPACE.set(jit().backend.lock().space.contents().len() as u64);
}

/// Frees the code of a method that is being unloaded.
fn discard(method: MethodRef) {
    if let Some(prepared) = method.prepared().load() {
        counters::METHODS_UNLOADED.add(u64::from(method.class.is_cacheable()));
        let mut backend = jit().backend.lock();
        for code in prepared.tiers.versions() {
            backend.space.free(code.address as usize, code.len as usize);
        }
    }
}
