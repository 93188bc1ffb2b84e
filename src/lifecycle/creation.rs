//! `JNI_CreateJavaVM`: starting the VM in a C program that has loaded it as a library.

use std::ffi::{CStr, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use jni_sys::{JNI_EEXIST, JNI_EINVAL, JNI_ERR, JNI_EVERSION, JNI_OK};
use parking_lot::Mutex;

use super::{launcher, vm};
use crate::base::output::note;
use crate::execution::runtime::HostHooks;
use crate::services::jni::invocation::{self, State, Vm};

/// A `JavaVMInitArgs`.
#[repr(C)]
struct Arguments {
    version: i32,
    count: i32,
    options: *const VmOption,
    ignore_unrecognized: u8,
}

/// A `JavaVMOption`.
#[repr(C)]
struct VmOption {
    text: *const c_char,
    extra: *mut c_void,
}

/// The JDK is found as the `rvm` command finds it.
#[unsafe(export_name = "JNI_CreateJavaVM")]
extern "C" fn create_vm(vm: Option<&mut Option<Vm>>, env: Option<&mut usize>, arguments: Option<&Arguments>) -> i32 {
    create(vm, env, arguments, None)
}

/// What a home's `libjvm.so` calls.
#[unsafe(export_name = "RVM_CreateJavaVMInHome")]
extern "C" fn create_vm_in_home(
    vm: Option<&mut Option<Vm>>,
    env: Option<&mut usize>,
    arguments: Option<&Arguments>,
    home: *const c_char,
) -> i32 {
    // SAFETY: the library passes a C string that it keeps.
    let home = OsStr::from_bytes(unsafe { CStr::from_ptr(home) }.to_bytes());
    create(vm, env, arguments, Some(home.as_ref()))
}

fn create(
    vm: Option<&mut Option<Vm>>,
    env: Option<&mut usize>,
    arguments: Option<&Arguments>,
    home: Option<&Path>,
) -> i32 {
    static CREATING: Mutex<()> = Mutex::new(());
    let Some(_only_creator) = CREATING.try_lock() else { return JNI_EEXIST };
    match invocation::state() {
        State::Absent => {}
        State::Running => return JNI_EEXIST,
        State::Ended => return JNI_ERR,
    }
    let (Some(vm), Some(env), Some(arguments)) = (vm, env, arguments) else { return JNI_EINVAL };
    *vm = None;
    *env = 0;
    if !invocation::takes_arguments_of(arguments.version) {
        return JNI_EVERSION;
    }
    // SAFETY: the specification has the caller pass that many options, each with a C string and the right hook.
    let (options, hooks) = unsafe { read_options(arguments) };
    // A refusal of the options has changed nothing, so the host may try again.
    let config = match launcher::configure_for_c(home, options, arguments.ignore_unrecognized != 0) {
        Ok(config) => config,
        Err(error) => {
            note!("cannot create the VM: {error}");
            return JNI_ERR;
        }
    };
    hooks.install();
    match vm::start_on_this_thread(config) {
        Ok(thread) => {
            *vm = Some(invocation::vm());
            *env = invocation::env_of(thread);
            JNI_OK
        }
        Err(message) => {
            invocation::set_state(State::Ended);
            note!("cannot create the VM: {message}");
            JNI_ERR
        }
    }
}

/// # Safety
/// `arguments` must be as the JNI specification asks.
unsafe fn read_options(arguments: &Arguments) -> (Vec<OsString>, HostHooks) {
    let (mut words, mut hooks) = (Vec::new(), HostHooks::default());
    for index in 0..arguments.count.max(0) as usize {
        // SAFETY: the caller vouches for the array, the strings and the types of the hooks, which may be null.
        unsafe {
            let VmOption { text, extra } = arguments.options.add(index).read();
            match CStr::from_ptr(text).to_bytes() {
                b"exit" => hooks.exit = std::mem::transmute::<*mut c_void, Option<extern "C" fn(i32)>>(extra),
                b"abort" => hooks.abort = std::mem::transmute::<*mut c_void, Option<extern "C" fn()>>(extra),
                // rvm's messages always go to the standard streams.
                b"vfprintf" => {}
                word => words.push(OsStr::from_bytes(word).into()),
            }
        }
    }
    (words, hooks)
}
