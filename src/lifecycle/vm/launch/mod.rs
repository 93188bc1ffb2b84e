//! Running a program's `main`, and exiting as `java` does.

mod reports;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use rvm_classfile::access;

use super::{boot, start};
use crate::addons::cache::{self, Contents};
use crate::addons::inspect;
use crate::base::config::{Config, Entry, Goal, Program, Stream, Task};
use crate::base::output;
use crate::execution::loading::lookup;
use crate::execution::runtime::{self, Throws, backtrace, exit, threads, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk::{self, launcher_helper};
use crate::objects::metadata::{ClassRef, MethodRef, Signature};
use crate::objects::thread::{self, Thread};

pub fn run(config: Config, task: Task) -> ! {
    // The start-up cache is used only when a program is run.
    let program = match &task.goal {
        Goal::Run(program) => Some(program.clone()),
        _ => None,
    };
    start(config, program.as_ref(), move |thread, image| run_main_thread(thread, image, &task))
}

fn run_main_thread(thread: &'static Thread, image: Option<&Contents>, task: &Task) -> ! {
    if boot::boot(thread, image).is_err() {
        report_boot_failure(thread);
        exit(thread, 1);
    }
    let status = i32::from(perform(thread, task).is_err() || matches!(task.goal, Goal::Usage(_)));
    inspect::main_ends(thread);
    threads::finish(thread);
    thread::wait_for_non_daemons(thread);
    // A failure here cannot change the status, as on `java`.
    if threads::create_object(thread, threads::main_thread_group(), "DestroyJavaVM").is_ok() {
        _ = jdk::shutdown::SHUTDOWN.call(thread, &[]);
    }
    exit(thread, status)
}

/// `System.err` may not exist yet, so this does not use it.
pub fn report_boot_failure(thread: &Thread) {
    let Some(first) = thread.take_exception() else { return };
    output::print("Error occurred during initialization of VM\n");
    let cause_of = |exception: &Ref| exception.get(&jdk::throwable::CAUSE).filter(|cause| cause != exception);
    for exception in std::iter::successors(Some(first), cause_of) {
        let prefix = if exception == first { "" } else { "Caused by: " };
        match exception.get(&jdk::throwable::MESSAGE) {
            Some(message) => output::print(&format!("{prefix}{}: {}\n", exception.class(), message.to_text())),
            None => output::print(&format!("{prefix}{}\n", exception.class())),
        }
        for location in backtrace::locations(exception) {
            output::print(&format!("\tat {}\n", location.method));
        }
    }
}

fn perform(thread: &Thread, task: &Task) -> Throws<()> {
    if let Some(settings) = &task.settings {
        reports::show_settings(thread, settings)?;
    }
    if let Some(stream) = task.version {
        reports::show_version(thread, stream)?;
    }
    match &task.goal {
        Goal::Run(program) => call_main(thread, program),
        Goal::DryRun(program) => load_main(thread, program).map(drop),
        Goal::ListModules => reports::list_modules(thread),
        Goal::DescribeModule(name) => reports::describe_module(thread, name),
        Goal::Exit => Ok(()),
        Goal::Usage(text) => {
            Stream::Stderr.print(text);
            Ok(())
        }
    }
}

/// The main class, and its `main`, which it may have inherited.
fn load_main(thread: &Thread, program: &Program) -> Throws<(ClassRef, MethodRef)> {
    let (mode, name) = match &program.entry {
        Entry::Class(name) => (launcher_helper::MODE_CLASS, name.as_os_str()),
        Entry::Jar(path) => (launcher_helper::MODE_JAR, path.as_os_str()),
        Entry::Module(name) => (launcher_helper::MODE_MODULE, name.as_os_str()),
        Entry::Source => (launcher_helper::MODE_SOURCE, OsStr::new(jdk::release().source_launcher)),
    };
    let name = platform_string(thread, name)?;
    let mirror = launcher_helper::CHECK_AND_LOAD_MAIN.call(thread, &[true.into(), mode.into(), name.into()])?;
    let class = ClassRef::from_mirror(runtime::non_null(thread, mirror.get())?);
    let descriptor: &[u8] = if main_takes_arguments() { b"([Ljava/lang/String;)V" } else { b"()V" };
    let Some(main) = lookup::method(class, &Signature::new(b"main", descriptor)) else {
        throw!(thread, NO_SUCH_METHOD, "main");
    };
    Ok((class, main))
}

/// What the JDK found when it checked the main class.
fn main_takes_arguments() -> bool {
    let statics = jdk::LAUNCHER_HELPER.get().mirror();
    if launcher_helper::MAIN_HAS_NO_ARGUMENTS.exists() {
        !statics.get(&launcher_helper::MAIN_HAS_NO_ARGUMENTS)
    } else if launcher_helper::MAIN_TYPE.exists() {
        statics.get(&launcher_helper::MAIN_TYPE) & launcher_helper::MAIN_WITHOUT_ARGUMENTS == 0
    } else {
        true
    }
}

fn call_main(thread: &Thread, program: &Program) -> Throws<()> {
    let (class, main) = load_main(thread, program)?;
    let arguments = thread.root(runtime::new_array_with(thread, jdk::STRING.get(), &program.arguments, |argument| {
        platform_string(thread, argument)
    })?);

    cache::program_starts(thread);
    inspect::program_starts();
    thread.restart_identity_hashes();
    class.initialize(thread)?;
    let mut values = Vec::new();
    if !main.is_static() {
        let Some(constructor) = class.declared_method(&jdk::object::NEW.signature()) else {
            throw!(thread, NO_SUCH_METHOD, "{class}.<init>()V");
        };
        if class.is(access::ABSTRACT) {
            throw!(thread, INSTANTIATION_EXCEPTION, "{class}");
        }
        values.push(runtime::construct(thread, constructor, &[])?.into());
    }
    if main_takes_arguments() {
        values.push(arguments.load().into());
    }
    if main.is_static() {
        runtime::call(thread, main, &values).map(drop)
    } else {
        runtime::call_virtual(thread, main, &values).map(drop)
    }
}

/// Decodes an argument by the locale's encoding.
fn platform_string(thread: &Thread, text: &OsStr) -> Throws<Ref> {
    let bytes = runtime::new_array_from(thread, text.as_bytes())?;
    runtime::non_null(thread, launcher_helper::MAKE_PLATFORM_STRING.call(thread, &[true.into(), bytes.into()])?.get())
}
