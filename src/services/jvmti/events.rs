//! Which agent wants which event of which thread, and calling it back.

use parking_lot::Mutex;
use rvm_classfile::FieldType;
use smallvec::{SmallVec, smallvec};

use super::abi::{Error, In, Status, non_negative, require};
use super::agents::{self, Phase, phase};
use super::capabilities::needed_for_event;
use super::environment::{Env, State, environments, without_exception};
use super::members::{FieldId, MethodId};
use super::{heap, redefinition, threads};
use crate::execution::debugging::{self, Event, EventKind, Owner, thread_id};
use crate::execution::runtime::backtrace::Location;
use crate::execution::tiering::leaving;
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk;
use crate::objects::thread::stacks::on_os_stack;
use crate::objects::thread::{Request, THREADS, Thread, World};
use crate::services::jni::invocation::env_of;
use crate::services::jni::references::Object;

use EventKind::*;

/// A thread for which any of these is enabled runs only in the interpreter.
const OBSERVED: u64 = SingleStep.bit() | MethodEntry.bit() | MethodExit.bit();
/// The VM itself keeps track of these for any agent.
const TRACKED: u64 = ThreadStart.bit() | ThreadEnd.bit() | VmDeath.bit();
const IN_START_PHASE: u64 = TRACKED | VmStart.bit() | ClassLoad.bit() | ClassPrepare.bit() | ClassFileLoad.bit();
const FOR_NO_THREAD: u64 =
    VmInit.bit() | VmStart.bit() | VmDeath.bit() | ThreadStart.bit() | VirtualThreadStart.bit() | DataDumpRequest.bit();

/// The most that any callback takes.
const MOST_ARGUMENTS: usize = 10;

/// Held while a change to what agents want is passed on, so that an older answer cannot overwrite a newer one.
static UPDATING: Mutex<()> = Mutex::new(());

impl State {
    fn events_of(&self, thread_id: i64) -> u64 {
        self.events | self.threads.get(&thread_id).map_or(0, |thread| thread.events)
    }

    /// The function to call, if the event is enabled.
    pub fn callback(&self, kind: EventKind, thread_id: i64) -> Option<usize> {
        let function = *self.callbacks.get(kind as usize - VmInit as usize)?;
        (function != 0 && self.events_of(thread_id) & kind.bit() != 0).then_some(function)
    }
}

pub extern "C" fn set_callbacks(env: Env, callbacks: In<usize>, size: i32) -> Status {
    let count = non_negative(size)? / size_of::<usize>();
    // SAFETY: the structure has that many functions. Null removes them all.
    env.state.lock().callbacks = unsafe { callbacks.slice(count as i32) }.unwrap_or_default().to_vec();
    Ok(())
}

/// It is variadic only for the sake of future versions.
pub extern "C" fn set_mode(env: Env, mode: i32, number: u32, target: Object) -> Status {
    let capability = needed_for_event(number).ok_or(Error::INVALID_EVENT_TYPE)?;
    require(matches!(mode, 0 | 1), Error::ILLEGAL_ARGUMENT)?;
    let (bit, enables) = (1 << (number - VmInit as u32), mode == 1);
    let switch = |events: &mut u64| *events = if enables { *events | bit } else { *events & !bit };
    if enables {
        env.with(capability)?;
    }
    if enables && bit == ClassFileLoad.bit() {
        redefinition::show_class_files(env);
    }
    if phase() == Phase::OnLoad {
        require(target.bits() == 0, Error::INVALID_THREAD)?;
        switch(&mut env.state.lock().events);
        return Ok(());
    }
    env.run(|thread| {
        if target.get().is_some() {
            require(bit & FOR_NO_THREAD == 0, Error::ILLEGAL_ARGUMENT)?;
            let target = threads::alive(thread, target)?;
            switch(&mut env.state.lock().threads.entry(thread_id(target)).or_default().events);
            // Debuggers leave their requests behind after a step, and each keeps a frame in the interpreter.
            if env.state.lock().events_of(thread_id(target)) & FramePop.bit() == 0 && bit == FramePop.bit() {
                debugging::cancel_frame_pops(target, env.owner());
            }
        } else {
            switch(&mut env.state.lock().events);
        }
        apply(thread);
        Ok(())
    })
}

/// Tells the VM which events to post.
pub fn update_wanted() {
    let _updating = UPDATING.lock();
    let of_env = |state: &State| state.threads.values().fold(state.events | TRACKED, |all, thread| all | thread.events);
    let wanted = environments().fold(0, |all, env| all | of_env(&env.state.lock()));
    debugging::set_wanted(match phase() {
        Phase::Live => wanted,
        Phase::Start => wanted & IN_START_PHASE,
        Phase::OnLoad | Phase::Primordial | Phase::Dead => 0,
    });
}

/// As `update_wanted`, and takes whatever the events need out of compiled code.
pub fn apply(thread: &Thread) {
    update_wanted();
    if debugging::is_wanted(Exception) || debugging::is_wanted(ExceptionCatch) {
        leaving::interpret_exceptions(thread);
    }
    if debugging::is_wanted(ObjectFree) {
        heap::start_reporting_freed();
    }
    if !update_observation(None) {
        thread.stop_the_world(|world| update_observation(Some(world)));
    }
}

/// Returns false if the world has to be stopped for it.
fn update_observation(world: Option<&World>) -> bool {
    let _updating = UPDATING.lock();
    let targets = THREADS.lock().attached.clone();
    for target in targets {
        let id = thread_id(target);
        let is_wanted = id != 0 && environments().any(|env| env.state.lock().events_of(id) & OBSERVED != 0);
        match (is_wanted, target.is_asked_to(Request::Observe), world) {
            (true, false, Some(world)) => debugging::observe(world, target),
            (true, false, None) => return false,
            (false, true, _) => debugging::end_observation(target),
            _ => {}
        }
    }
    true
}

pub fn deliver(thread: &Thread, event: Event, owner: Option<Owner>) {
    let is_virtual = thread.object().is_some_and(jdk::is_virtual_thread);
    let announce = |kind| call_agents(thread, kind, event, owner);
    match event {
        Event::VmDeath => agents::die(thread, || announce(VmDeath)),
        Event::ThreadStart => {
            if environments().any(|env| env.state.lock().events & OBSERVED != 0) {
                apply(thread);
            }
            if is_virtual {
                threads::virtual_thread_starts(thread);
            }
            announce(if is_virtual { VirtualThreadStart } else { ThreadStart });
        }
        Event::ThreadEnd => {
            announce(if is_virtual { VirtualThreadEnd } else { ThreadEnd });
            for env in environments() {
                let state = env.state.lock().threads.remove(&thread_id(thread));
                if state.is_some_and(|state| state.events != 0) {
                    update_wanted();
                }
            }
            debugging::forget_thread(thread);
        }
        _ => announce(event.kind()),
    }
}

fn call_agents(thread: &Thread, kind: EventKind, event: Event, owner: Option<Owner>) {
    let id = thread_id(thread);
    let wanting = environments().filter(|env| owner.is_none_or(|owner| owner == env.owner()));
    let calls: SmallVec<[_; 2]> = wanting.filter_map(|env| Some((env, env.state.lock().callback(kind, id)?))).collect();
    if calls.is_empty() || id == 0 && kind != VmDeath {
        return;
    }
    in_scope(thread, || {
        let arguments = arguments_of(thread, event);
        for (env, function) in calls {
            call_back(thread, env, function, &arguments);
        }
    });
}

/// Runs `action` with a scope for local references.
pub fn in_scope<R>(thread: &Thread, action: impl FnOnce() -> R) -> R {
    let scope = thread.jni.locals.borrow_mut().enter(true);
    let result = action();
    thread.jni.locals.borrow_mut().leave(thread, scope);
    result
}

/// Calls a function of an agent with its environment, the thread's `JNIEnv` and `arguments`.
pub fn call_back(thread: &Thread, env: Env, function: usize, arguments: &[u64]) {
    let arguments: SmallVec<[u64; MOST_ARGUMENTS]> = [env_of(thread) as u64].iter().chain(arguments).copied().collect();
    without_exception(thread, || {
        thread.blocking(|| call(env, function, &arguments));
        thread.pause_if_suspended();
    });
}

/// Every callback's parameters travel as words, a `jvalue` included, and it ignores any surplus.
pub fn call(env: Env, function: usize, arguments: &[u64]) {
    type Callback = extern "C" fn(Env, u64, u64, u64, u64, u64, u64, u64, u64, u64);
    let [a, b, c, d, e, f, g, h, i] = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
    // SAFETY: the agent gave the function for this event.
    let function = unsafe { std::mem::transmute::<usize, Callback>(function) };
    on_os_stack(|| function(env, a, b, c, d, e, f, g, h, i));
}

/// For an event whose callback gets no `JNIEnv`, and may not touch the VM.
pub fn deliver_bare(kind: EventKind) {
    for env in environments().filter(|_| debugging::is_wanted(kind)) {
        let function = env.state.lock().callback(kind, 0);
        if let Some(function) = function {
            call(env, function, &[]);
        }
    }
}

/// A reference that lasts for the scope, even if one agent deletes it before the next has seen it.
pub fn reference(thread: &Thread, object: impl Into<Option<Ref>>) -> u64 {
    object.into().map_or(0, |object| Object::argument(thread.jni.locals.borrow_mut().add(thread, object)).bits())
}

fn arguments_of(thread: &Thread, event: Event) -> SmallVec<[u64; MOST_ARGUMENTS]> {
    let object = |object: Option<Ref>| reference(thread, object);
    let value = |value: JavaValue| if value.is_reference() { object(value.get()) } else { value.slot().0 };
    let method = |method| MethodId::of(method).bits();
    let mut words = smallvec![object(thread.object())];
    let place = |at: Location| [method(at.method), at.bci.into()];
    match event {
        Event::VmStart | Event::VmInit | Event::VmDeath | Event::ThreadStart | Event::ThreadEnd => {}
        Event::ClassLoad(class) | Event::ClassPrepare(class) => words.push(object(Some(class.mirror()))),
        Event::Exception { at, exception, handler } => {
            words.extend(place(at));
            words.push(object(Some(exception)));
            words.extend(handler.map_or([0, 0], place));
        }
        Event::ExceptionCatch { at, exception } => {
            words.extend(place(at));
            words.push(object(Some(exception)));
        }
        Event::SingleStep(at) | Event::Breakpoint(at) => words.extend(place(at)),
        Event::FieldAccess { at, field, holder } | Event::FieldModification { at, field, holder, .. } => {
            words.extend(place(at));
            words.extend([object(Some(field.class.mirror())), object(holder), FieldId::of(field).bits()]);
            if let Event::FieldModification { value: new, .. } = event {
                let letter = if field.ty == FieldType::Reference { b'L' } else { field.descriptor()[0] };
                words.extend([letter.into(), value(new)]);
            }
        }
        Event::MethodEntry(entered) => words.push(method(entered)),
        Event::MethodExit { method: left, result } => {
            words.extend([method(left), result.is_none().into(), result.map_or(0, value)]);
        }
        Event::FramePop { method: left, throws } => words.extend([method(left), throws.into()]),
        Event::MonitorWait { object: monitor, millis } => words.extend([object(Some(monitor)), millis as u64]),
        Event::MonitorWaited { object: monitor, has_timed_out } => {
            words.extend([object(Some(monitor)), has_timed_out.into()]);
        }
        Event::MonitorContendedEnter(monitor) | Event::MonitorContendedEntered(monitor) => {
            words.push(object(Some(monitor)));
        }
    }
    words
}
