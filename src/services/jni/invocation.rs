//! The `JavaVM`: how threads that C code started find the VM, join it and end it.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{OnceLock, mpsc};

use jni_sys::{JNI_EDETACHED, JNI_ENOMEM, JNI_ERR, JNI_EVERSION, JNI_OK};
use parking_lot::Mutex;
use rvm_classfile::text;

use super::env::{Env, Text};
use super::references::Object;
use super::table::{Table, functions};
use crate::base::config::config;
use crate::execution::runtime::threads;
use crate::execution::{debugging, hooks};
use crate::objects::jdk;
use crate::objects::thread::{self, Thread};

/// A `JavaVM *`.
pub type Vm = &'static &'static Table<8>;

static VM: &Table<8> = &functions!(jni_sys::JNIInvokeInterface__1_4;
    DestroyJavaVM: [destroy],
    AttachCurrentThread: [attach_current::<false>],
    DetachCurrentThread: [detach_current],
    GetEnv: [get_env],
    AttachCurrentThreadAsDaemon: [attach_current::<true>],
);

static STATE: AtomicU8 = AtomicU8::new(State::Absent as u8);

/// Makes an environment of JVMTI, if the version is one of its own.
pub static JVMTI: OnceLock<fn(i32) -> Option<usize>> = OnceLock::new();

/// A process has one VM at most, ever.
#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Absent,
    Running,
    /// It has been destroyed, or has failed to start.
    Ended,
}

pub fn state() -> State {
    [State::Absent, State::Running, State::Ended][usize::from(STATE.load(SeqCst))]
}

pub fn set_state(state: State) {
    STATE.store(state as u8, SeqCst);
}

pub fn vm() -> Vm {
    &VM
}

/// The thread's `JNIEnv *`.
pub fn env_of(thread: &Thread) -> usize {
    Env::of(thread).address()
}

pub extern "C" fn version(_: Env) -> i32 {
    jdk::release().jni_version
}

#[unsafe(export_name = "JVM_IsSupportedJNIVersion")]
extern "C" fn is_supported(version: i32) -> bool {
    use jni_sys::{JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6, JNI_VERSION_1_8};
    use jni_sys::{JNI_VERSION_9, JNI_VERSION_10, JNI_VERSION_19, JNI_VERSION_20, JNI_VERSION_21, JNI_VERSION_24};
    let old = [JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6, JNI_VERSION_1_8];
    let new = [JNI_VERSION_9, JNI_VERSION_10, JNI_VERSION_19, JNI_VERSION_20, JNI_VERSION_21, JNI_VERSION_24];
    // Until there is a VM, the JDK is not known.
    let newest = if state() == State::Running { jdk::release().jni_version } else { JNI_VERSION_24 };
    old.contains(&version) || new.contains(&version) && version <= newest
}

pub extern "C" fn get_vm(_: Env, target: &mut Vm) -> i32 {
    *target = &VM;
    JNI_OK
}

#[unsafe(export_name = "JNI_GetCreatedJavaVMs")]
extern "C" fn created_vms(target: Option<&mut Vm>, capacity: i32, count: Option<&mut i32>) -> i32 {
    let exists = state() == State::Running;
    if exists
        && capacity > 0
        && let Some(target) = target
    {
        *target = &VM;
    }
    if let Some(count) = count {
        *count = exists.into();
    }
    JNI_OK
}

/// JNI 1.1 had another structure.
pub fn takes_arguments_of(version: i32) -> bool {
    is_supported(version) && version != jni_sys::JNI_VERSION_1_1
}

/// The arguments start with the version that the caller wants, and have no defaults to fill in.
#[unsafe(export_name = "JNI_GetDefaultJavaVMInitArgs")]
extern "C" fn default_arguments(version: &i32) -> i32 {
    if takes_arguments_of(*version) { JNI_OK } else { JNI_ERR }
}

/// Detaches the caller, waits for the other threads that are not daemons, runs the shutdown hooks, and stops the VM.
extern "C" fn destroy(vm: Vm) -> i32 {
    static DESTROYING: Mutex<()> = Mutex::new(());
    if state() != State::Running || detach_current(vm) != JNI_OK {
        return JNI_ERR;
    }
    let _only_destroyer = DESTROYING.lock();
    if state() != State::Running {
        return JNI_ERR;
    }
    let (report, stopped) = mpsc::channel();
    // The thread that stops the world has to stay, and the caller has to return.
    let shut_down = move |thread: &'static Thread| {
        thread::wait_for_non_daemons(thread);
        // As on `java`, a failure here is not reported.
        if threads::create_object(thread, threads::main_thread_group(), "DestroyJavaVM").is_ok() {
            _ = jdk::shutdown::SHUTDOWN.call(thread, &[]);
        }
        debugging::post(thread, debugging::Event::VmDeath);
        thread.stop_the_world(|_| {
            hooks::views().vm_exits(0);
            set_state(State::Ended);
            _ = report.send(());
            loop {
                std::thread::park();
            }
        })
    };
    match thread::spawn(config().stack_size, None, true, shut_down) {
        Ok(()) => stopped.recv().map_or(JNI_ERR, |()| JNI_OK),
        Err(_) => JNI_ENOMEM,
    }
}

extern "C" fn get_env(_: Vm, target: &mut usize, version: i32) -> i32 {
    let (env, status) = match Thread::current().filter(|_| state() == State::Running) {
        None => (0, JNI_EDETACHED),
        Some(_) if !is_supported(version) => {
            JVMTI.get().and_then(|create| create(version)).map_or((0, JNI_EVERSION), |env| (env, JNI_OK))
        }
        Some(thread) => (Env::of(thread).address(), JNI_OK),
    };
    *target = env;
    status
}

/// A `JavaVMAttachArgs`.
#[repr(C)]
struct AttachArguments {
    version: i32,
    name: Text,
    group: Object,
}

extern "C" fn attach_current<const DAEMON: bool>(_: Vm, target: &mut usize, given: Option<&AttachArguments>) -> i32 {
    if state() != State::Running {
        return JNI_ERR;
    }
    let given = given.filter(|given| is_supported(given.version));
    let name = given.and_then(|given| given.name.get()).map(|name| text::display(name.to_bytes()));
    let group = || given.and_then(|given| given.group.get()).unwrap_or_else(threads::main_thread_group);
    let thread = match Thread::current() {
        Some(thread) => thread,
        None => {
            let Some(thread) = threads::attach(name.as_deref(), DAEMON, group) else {
                *target = 0;
                return JNI_ENOMEM;
            };
            thread.become_safe();
            thread
        }
    };
    *target = Env::of(thread).address();
    JNI_OK
}

extern "C" fn detach_current(_: Vm) -> i32 {
    if state() != State::Running {
        return JNI_ERR;
    }
    let Some(thread) = Thread::current() else { return JNI_OK };
    if thread.frames().next().is_some() {
        return JNI_ERR;
    }
    thread.resume_running();
    threads::detach_attached(thread);
    JNI_OK
}
