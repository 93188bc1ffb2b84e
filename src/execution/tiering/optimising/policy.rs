//! Which methods keep a profile, and which are optimised.
//!
//! A method that the clock keeps finding is compiled again with counters, and so are the callees that might be inlined
//! into it. Its code reports each time that a countdown of calls and iterations runs out.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use rvm_abi::calls::Poll;
use rvm_jit::profile::CALL_WEIGHT;

use super::progress::{Phase, Progress};
use super::{STATE, State, Task, compile, trust};
use crate::base::config::config;
use crate::execution::tiering::{clock, history, is_optimised, select_version};
use crate::objects::metadata::MethodRef;
use crate::objects::thread::Thread;

/// A run is young until it has been busy for this many milliseconds. It may well end before the optimiser has paid
/// for itself, so it needs more ticks to find a method hot, and optimises no others.
const YOUNG_MILLIS: u32 = 250;
const SAMPLES_WHILE_YOUNG: i32 = 12;
const SAMPLES: i32 = 1;
/// The countdowns before a method's callees keep profiles, before its own is complete, and between later reports.
const STARTING: u32 = 32 * CALL_WEIGHT;
const COUNTING: u32 = 5000 * CALL_WEIGHT;
/// In place of `COUNTING`, for a profile that an earlier run has left: enough to resolve what the method uses.
const REVISING: u32 = 500 * CALL_WEIGHT;
const WAITING: u32 = 1000 * CALL_WEIGHT;
/// A method stops counting after this many reports while it waits, and a loop asks for code of its own after as many.
const MOST_IDLE_REPORTS: u32 = 4;
const MOST_DISTANCE: u8 = 8;
/// In bytes of bytecode: callees that are always inlined, and those that never are.
const TINY: u16 = 35;
const HUGE: u16 = 2400;
/// A method that has needed this many is left to the templates.
const MOST_COMPILATIONS: u32 = 40;

/// Whether any method has kept a profile.
static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

pub(super) fn has_begun() -> bool {
    HAS_BEGUN.load(SeqCst)
}

/// The countdown of `--opt-threshold`.
pub(super) fn eager_countdown() -> Option<u32> {
    Some(config().optimiser.as_ref()?.threshold? * CALL_WEIGHT - 1)
}

fn is_young() -> bool {
    clock::busy_millis() < YOUNG_MILLIS
}

fn bytecode_len(method: MethodRef) -> Option<u16> {
    let prepared = method.prepared().load().filter(|prepared| prepared.is_compilable())?;
    (!trust::needs_own_frame(method)).then_some(prepared.bytecode_len)
}

impl Progress {
    pub(super) fn begin(&mut self, method: MethodRef, distance: u8) {
        HAS_BEGUN.store(true, SeqCst);
        self.distance = distance;
        match eager_countdown() {
            _ if self.compilations >= MOST_COMPILATIONS => self.stop_counting(method),
            Some(countdown) => self.start_counting(method, Phase::Counting, countdown),
            None => self.start_counting(method, Phase::Starting, STARTING),
        }
    }

    fn add_sample(&mut self, method: MethodRef) {
        if self.compilations >= MOST_COMPILATIONS {
            return;
        }
        clock::keep_pace();
        self.samples = self.samples.saturating_add(1);
        if self.samples >= if is_young() && !self.was_optimised { SAMPLES_WHILE_YOUNG } else { SAMPLES } {
            self.distance = 0;
            if self.phase == Phase::Idle && self.entries.iter().all(|(_, code)| code.is_some()) {
                self.begin(method, 0);
            }
        }
    }
}

/// For a method that is about to be compiled.
pub fn profile_if_eager(method: MethodRef) {
    if eager_countdown().is_some() && history(&method).newest.load().is_none() && bytecode_len(method).is_some() {
        STATE.lock().progress(method).begin(method, 0);
    }
}

/// A tick has reached a thread that is about to call `callee`, or is at a loop. Its time may have gone to either side
/// of the call, and the newest frames may be ones that a template has inlined.
pub fn sample(thread: &Thread, callee: Option<MethodRef>) {
    const MOST_FRAMES: usize = 3;
    const MOST_METHODS: usize = 3;
    let frames = thread.frames().take(MOST_FRAMES).take_while(|frame| !frame.is_optimised() && !frame.is_interpreted());
    let is_candidate = |&method: &MethodRef| {
        bytecode_len(method).is_some() && history(&method).current.load().is_some() && !is_optimised(method)
    };
    for method in callee.into_iter().chain(frames.map(|frame| frame.method)).filter(is_candidate).take(MOST_METHODS) {
        STATE.lock().progress(method).add_sample(method);
    }
}

/// Where a frame at this loop header can carry on in optimised code.
pub fn loop_entry(method: MethodRef, bci: u16) -> Option<usize> {
    let state = has_begun().then(|| STATE.lock())?;
    Some(state.code.entry(state.methods.get(&method)?.code_at(Some(bci))?))
}

/// Template code has polled. Returns the loop entry of any other code in which its frame should carry on.
pub fn attend_poll(thread: &Thread, poll: Poll) -> Option<usize> {
    let (frame, has_tick) = (thread.top_frame(), thread.take_tick());
    let (method, header) = (frame.method, (poll != Poll::ProfiledEntry).then(|| frame.bci()));
    if has_tick {
        sample(thread, None);
    }
    if poll != Poll::Loop {
        report(thread, Task { method, loop_header: header });
    } else if has_tick && is_optimised(method) && loop_entry(method, frame.bci()).is_none() {
        // The frame is older than the method's code, or has been deoptimised.
        STATE.lock().progress(method).add_sample(method);
    }
    let header = header.filter(|_| has_begun() && thread.has_stack_for(frame.pointer))?;
    loop_entry(method, header).or_else(|| {
        let is_unfitting = history(&method).wants_profile() != (poll == Poll::ProfiledLoop);
        let code = is_unfitting.then(|| select_version(method, "a loop"))??;
        code.loop_entry(header).filter(|_| code.keeps_profile != (poll == Poll::ProfiledLoop))
    })
}

/// Profiling code has polled, most likely because its countdown has run out.
fn report(thread: &Thread, at: Task) {
    let (method, mut state) = (at.method, STATE.lock());
    let progress = state.methods.get_mut(&method).expect("a method that keeps a profile");
    if !progress.is_due() {
        return;
    }
    progress.report_after(eager_countdown().unwrap_or(WAITING));
    let is_worthwhile = progress.distance == 0
        || progress.was_optimised
        || !is_young() && (bytecode_len(method) > Some(TINY) || at.loop_header.is_some());
    match progress.phase {
        Phase::Idle => {}
        Phase::Starting => {
            progress.phase = Phase::Counting;
            progress.report_after(if progress.was_optimised && progress.compilations == 0 {
                REVISING
            } else {
                COUNTING
            });
            state.spread(method);
        }
        Phase::Counting if !is_worthwhile => progress.stop_counting(method),
        Phase::Counting | Phase::Waiting => {
            let tasks = progress.take_tasks(at);
            drop(state);
            tasks.into_iter().flatten().for_each(|task| compile::submit(thread, task));
        }
    }
}

impl Progress {
    /// The entries that a complete profile calls for, and that have not been asked for.
    fn take_tasks(&mut self, at: Task) -> [Option<Task>; 2] {
        /// With fewer calls than this in a whole profile, a frame lasts long enough to be worth replacing.
        const FEW_CALLS: u32 = 3;
        let (calls, is_first) =
            (self.take_calls(), std::mem::replace(&mut self.phase, Phase::Waiting) == Phase::Counting);
        self.idle_reports += 1;
        // A frame in nested loops will soon come to the header that already has code.
        let has_loop_entry = self.entries.iter().any(|(header, _)| header.is_some());
        let is_pending = self.entries.iter().any(|(header, code)| header.is_some() && code.is_none());
        let is_long = calls < if is_first { FEW_CALLS } else { 1 };
        let wants_loop = at.loop_header.is_some()
            && is_long
            && !is_pending
            && (!has_loop_entry || is_first || self.idle_reports > MOST_IDLE_REPORTS);
        let wanted = [wants_loop.then_some(at), (calls > 0).then_some(Task { loop_header: None, ..at })];
        let tasks = wanted.map(|task| task.filter(|task| !self.has_entry(task.loop_header)));
        for task in tasks.iter().flatten() {
            self.entries.push((task.loop_header, None));
            self.idle_reports = 0;
        }
        if !is_long && (self.idle_reports > MOST_IDLE_REPORTS || self.code_at(None).is_some()) {
            self.stop_counting(at.method);
        }
        tasks
    }
}

impl State {
    /// Has the callees keep profiles, since the optimiser will want to inline them.
    fn spread(&mut self, method: MethodRef) {
        let progress = &self.methods[&method];
        let distance = progress.distance + 1;
        if distance > MOST_DISTANCE {
            return;
        }
        let may_be_inlined =
            |&callee: &MethodRef| bytecode_len(callee).is_some_and(|len| len <= HUGE) && !is_optimised(callee);
        for callee in progress.callees(method).into_iter().filter(may_be_inlined) {
            let progress = self.progress(callee);
            if progress.phase == Phase::Idle && progress.entries.is_empty() && progress.samples >= 0 {
                progress.begin(callee, distance);
            }
        }
    }
}
