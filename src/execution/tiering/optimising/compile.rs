//! Running the optimiser, on a thread of its own that starts when it is first needed.

use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use rvm_jit::HostAssembler;
use rvm_jit::host::MethodId;
use rvm_opt::{Optimised, Optimiser, Request};

use super::answers::Speculation;
use super::{STATE, Task, policy};
use crate::base::config::config;
use crate::base::counters;
use crate::execution::hooks::{self, Compilation, Setback, Tier};
use crate::execution::tiering::host::Answers;
use crate::execution::tiering::{leaving, publish, stubs};
use crate::gc;
use crate::objects::heap::constants::CONSTANTS;
use crate::objects::thread::Thread;

/// The ticks that a method waits after it has first been declined. Each time doubles it.
const PATIENCE: i32 = 50;

static HAS_WORK: Condvar = Condvar::new();
static OPTIMISER: LazyLock<Mutex<Optimiser<HostAssembler>>> =
    LazyLock::new(|| Mutex::new(Optimiser::new(HostAssembler::default(), stubs())));

pub fn submit(thread: &Thread, task: Task) {
    static HAS_THREAD: OnceLock<bool> = OnceLock::new();
    let start = || std::thread::Builder::new().name("rvm optimiser".into()).spawn(work).is_ok();
    if policy::eager_countdown().is_none() && *HAS_THREAD.get_or_init(start) {
        STATE.lock().queue.push_back(task);
        HAS_WORK.notify_one();
    } else if thread.has_native_stack() {
        perform(task);
    } else {
        withdraw(task, None);
    }
}

fn work() {
    loop {
        HAS_WORK.wait_while(&mut STATE.lock(), |state| state.queue.is_empty());
        let _classes = gc::hold_classes();
        let task = STATE.lock().queue.pop_front();
        task.into_iter().for_each(perform);
    }
}

/// No compilation may be under way.
pub fn forget_methods() {
    OPTIMISER.lock().forget_methods();
}

/// No class may be unloaded meanwhile.
fn perform(task @ Task { method, loop_header }: Task) {
    if leaving::is_held(method) {
        return withdraw(task, Some(&"a debugger holds it in the interpreter"));
    }
    let number = CONSTANTS.lock().has_room().then(|| STATE.lock().code.reserve()).flatten();
    let Some(number) = number else { return withdraw(task, Some(&"there is no room")) };
    let options = config().optimiser.as_ref().expect("the optimiser is on");
    let request = Request {
        method: MethodId(method.address()),
        loop_header,
        number,
        is_early: options.threshold.is_some(),
        has_extensions: rvm_jit::has_cpu_extensions() || cfg!(target_arch = "aarch64"),
        stresses_guards: options.deopt_stress.is_some(),
        skipped: options.skipped.clone(),
        annotates: hooks::views().wants_annotations(),
        lists_graphs: hooks::views().wants_graphs(method),
    };
    let (started, speculation) =
        (Instant::now(), Speculation::new(STATE.lock().methods[&method].retargetings, loop_header.is_some()));
    let result =
        OPTIMISER.lock().optimise(&Answers { speculation: Some(&speculation), ..Answers::new(method) }, &request);
    let mut optimised = match result {
        Ok(optimised) => optimised,
        Err(reason) => {
            STATE.lock().code.release(number);
            return withdraw(task, Some(&reason));
        }
    };
    let still = gc::hold_objects();
    let installed = STATE.lock().install(task, number, &mut optimised, speculation.into_dependencies());
    drop(still);
    let Some(address) = installed else {
        return withdraw(task, Some(&"the program changed meanwhile, or there is no room"));
    };
    let (Optimised { compiled, costs, graphs, .. }, time) = (optimised, started.elapsed());
    counters::OPTIMISATIONS.record(time);
    counters::BYTECODE_OPTIMISED.add(compiled.bytecode_bytes.into());
    counters::OPTIMISED_CODE.add(compiled.code.len() as u64);
    let trigger = if loop_header.is_some() { "a loop" } else { "invocations" };
    publish(Compilation { method, tier: Tier::Optimised, trigger, time, address, compiled, costs, graphs });
}

/// Leaves a method in the template tier for a while.
fn withdraw(Task { method, loop_header }: Task, reason: Option<&dyn std::fmt::Display>) {
    let mut state = STATE.lock();
    let progress = state.methods.get_mut(&method).expect("a method that has been profiled");
    progress.entries.retain(|entry| entry.0 != loop_header);
    if let Some(reason) = reason {
        tracing::info!(target: "jit", %method, %reason, "did not optimise {method}, as {reason}");
        hooks::views().method_set_back(method, Setback::Declined(reason));
        progress.samples = -PATIENCE << progress.compilations.min(16);
        progress.compilations += 1;
        progress.stop_counting(method);
    }
}
