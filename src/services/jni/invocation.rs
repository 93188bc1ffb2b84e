//! The `JavaVM`: how threads that C code started find the VM and join it.

use jni_sys::{JNI_EDETACHED, JNI_EEXIST, JNI_ENOMEM, JNI_ERR, JNI_EVERSION, JNI_OK};
use rvm_classfile::text;

use super::env::{Env, Text};
use super::references::Object;
use super::table::{Table, functions};
use crate::execution::runtime::threads;
use crate::objects::jdk;
use crate::objects::thread::Thread;

/// A `JavaVM *`.
type Vm = &'static &'static Table<8>;

static VM: &Table<8> = &functions!(jni_sys::JNIInvokeInterface__1_4;
    DestroyJavaVM: [destroy],
    AttachCurrentThread: [attach_current::<false>],
    DetachCurrentThread: [detach_current],
    GetEnv: [get_env],
    AttachCurrentThreadAsDaemon: [attach_current::<true>],
);

pub extern "C" fn version(_: Env) -> i32 {
    jdk::release().jni_version
}

#[unsafe(export_name = "JVM_IsSupportedJNIVersion")]
extern "C" fn is_supported(version: i32) -> bool {
    use jni_sys::{JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6, JNI_VERSION_1_8};
    use jni_sys::{JNI_VERSION_9, JNI_VERSION_10, JNI_VERSION_19, JNI_VERSION_20, JNI_VERSION_21, JNI_VERSION_24};
    let old = [JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6, JNI_VERSION_1_8];
    let new = [JNI_VERSION_9, JNI_VERSION_10, JNI_VERSION_19, JNI_VERSION_20, JNI_VERSION_21, JNI_VERSION_24];
    old.contains(&version) || new.contains(&version) && version <= jdk::release().jni_version
}

pub extern "C" fn get_vm(_: Env, target: &mut Vm) -> i32 {
    *target = &VM;
    JNI_OK
}

#[unsafe(export_name = "JNI_GetCreatedJavaVMs")]
extern "C" fn created_vms(target: Option<&mut Vm>, capacity: i32, count: Option<&mut i32>) -> i32 {
    if capacity > 0
        && let Some(target) = target
    {
        *target = &VM;
    }
    if let Some(count) = count {
        *count = 1;
    }
    JNI_OK
}

/// C code can run only inside a VM, and a process has one at most.
#[unsafe(export_name = "JNI_CreateJavaVM")]
extern "C" fn create_vm() -> i32 {
    JNI_EEXIST
}

/// The arguments start with the version that the caller wants, and have no defaults to fill in.
#[unsafe(export_name = "JNI_GetDefaultJavaVMInitArgs")]
extern "C" fn default_arguments(version: &i32) -> i32 {
    if is_supported(*version) && *version != jni_sys::JNI_VERSION_1_1 { JNI_OK } else { JNI_ERR }
}

extern "C" fn destroy(_: Vm) -> i32 {
    eprintln!("rvm: DestroyJavaVM is not supported: only the launcher ends the VM");
    JNI_ERR
}

/// JVMTI's versions are among those refused.
extern "C" fn get_env(_: Vm, target: &mut usize, version: i32) -> i32 {
    let (env, status) = match Thread::current() {
        None => (0, JNI_EDETACHED),
        Some(_) if !is_supported(version) => (0, JNI_EVERSION),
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
    let Some(thread) = Thread::current() else { return JNI_OK };
    if thread.frames().next().is_some() {
        return JNI_ERR;
    }
    thread.resume_running();
    threads::detach_attached(thread);
    JNI_OK
}
