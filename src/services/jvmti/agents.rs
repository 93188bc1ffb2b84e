//! Loading agents' libraries, and the phases of the VM as they see them.

use std::ffi::{CStr, CString, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU8};

use super::abi::{Out, Status};
use super::environment::Env;
use super::{events, heap, system};
use crate::base::config::tools::NativeAgent;
use crate::base::config::{config, home};
use crate::base::library::{self, Library};
use crate::execution::debugging::{Event, post};
use crate::execution::runtime::Throws;
use crate::objects::thread::Thread;
use crate::objects::thread::stacks::on_os_stack;
use crate::services::jni::invocation::{self, Vm};

static PHASE: AtomicU8 = AtomicU8::new(Phase::Primordial as u8);

/// The numbers are JVMTI's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    OnLoad = 1,
    Primordial = 2,
    Start = 6,
    Live = 4,
    Dead = 8,
}

pub fn phase() -> Phase {
    let number = PHASE.load(SeqCst);
    let phases = [Phase::Live, Phase::Start, Phase::OnLoad, Phase::Primordial];
    phases.into_iter().find(|&phase| phase as u8 == number).unwrap_or(Phase::Dead)
}

fn enter(phase: Phase) {
    PHASE.store(phase as u8, SeqCst);
    events::update_wanted();
}

pub extern "C" fn get_phase(_: Env, result: Out<i32>) -> Status {
    result.set(phase() as i32)
}

/// Starts the agents of the command line, before any class is loaded.
pub fn load_agents(thread: &Thread) -> Result<(), String> {
    for agent in &config().tools.native_agents {
        enter(Phase::OnLoad);
        if start(thread, agent, c"Agent_OnLoad")? != 0 {
            return Err(format!("agent library failed to init: {}", agent.library.display()));
        }
    }
    enter(Phase::Primordial);
    Ok(())
}

/// Starts an agent in a VM that is running, and returns what the agent does.
pub fn attach_agent(thread: &Thread, agent: &NativeAgent) -> Result<i32, String> {
    start(thread, agent, c"Agent_OnAttach")
}

fn start(thread: &Thread, agent: &NativeAgent, entry: &CStr) -> Result<i32, String> {
    let library = thread.blocking(|| open(agent))?;
    let (name, function) = (agent.library.display(), library.find(entry));
    if function == 0 {
        return Err(format!("Could not find {} function in the agent library: {name}", entry.to_string_lossy()));
    }
    // Agents keep the options, and write to them.
    let options = agent.options.as_deref().map(c_string).transpose()?.map_or(std::ptr::null_mut(), CString::into_raw);
    // SAFETY: both entries have this signature.
    let function =
        unsafe { std::mem::transmute::<usize, extern "C" fn(Vm, *mut c_char, *mut c_void) -> i32>(function) };
    let scope = thread.jni.locals.borrow_mut().enter(true);
    let status = thread.blocking(|| on_os_stack(|| function(invocation::vm(), options, std::ptr::null_mut())));
    thread.jni.locals.borrow_mut().leave(thread, scope);
    if status == 0 {
        library::AGENTS.lock().push(library);
    }
    Ok(status)
}

fn c_string(text: &OsStr) -> Result<CString, String> {
    CString::new(text.as_bytes()).map_err(|error| error.to_string())
}

/// A library that is given by name is looked for in the JDK first.
fn open(agent: &NativeAgent) -> Result<Library, String> {
    let name = agent.library.display();
    if agent.is_path {
        return Library::open(&c_string(&agent.library)?)
            .map_err(|error| format!("Could not find agent library {name} in absolute path, with error: {error}"));
    }
    let file = [b"lib", agent.library.as_bytes(), b".so"].concat();
    let (file, jdk) = (OsStr::from_bytes(&file), home::real_jdk(&config().java_home));
    let in_jdk = jdk.join("lib").join(file);
    Library::open(&c_string(if in_jdk.is_file() { in_jdk.as_os_str() } else { file })?)
        .map_err(|error| format!("Could not find agent library {name} on the library path, with error: {error}"))
}

/// The module system has booted.
pub fn begin_start_phase(thread: &Thread) {
    enter(Phase::Start);
    post(thread, Event::VmStart);
}

/// The JDK has booted.
pub fn begin_live_phase(thread: &Thread) -> Throws<()> {
    system::complete_class_path(thread)?;
    enter(Phase::Live);
    if !config().tools.native_agents.is_empty() {
        events::apply(thread);
        post(thread, Event::VmInit);
        post(thread, Event::ThreadStart);
    }
    Ok(())
}

/// Runs `announce`, unless the VM has died already, and unloads the agents.
pub fn die(thread: &Thread, announce: impl FnOnce()) {
    static IS_DYING: AtomicBool = AtomicBool::new(false);
    if IS_DYING.swap(true, SeqCst) {
        return;
    }
    heap::report_freed(thread);
    announce();
    enter(Phase::Dead);
    let libraries = library::AGENTS.lock().clone();
    for function in libraries.iter().map(|library| library.find(c"Agent_OnUnload")).filter(|&address| address != 0) {
        // SAFETY: the entry has this signature.
        let function = unsafe { std::mem::transmute::<usize, extern "C" fn(Vm)>(function) };
        thread.blocking(|| on_os_stack(|| function(invocation::vm())));
    }
}
