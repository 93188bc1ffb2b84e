//! Running a program's `main`, and exiting as `java` does.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::{boot, config, exit, start};
use crate::cache::{self, Contents};
use crate::config::{Config, Entry, Program};
use crate::heap::Ref;
use crate::jdk::{self, launcher_helper};
use crate::loading::lookup;
use crate::metadata::{ClassRef, Signature};
use crate::runtime::{Throws, backtrace, throw};
use crate::thread::{self, Thread};
use crate::{gc, inspect};

pub fn run(config: Config, program: Program) -> ! {
    start(config, Some(&program.clone()), move |thread, image| run_main_thread(thread, image, &program))
}

fn run_main_thread(thread: &'static Thread, image: Option<&Contents>, program: &Program) -> ! {
    if boot::boot(thread, image).is_err() {
        report_boot_failure(thread);
        exit(thread, 1);
    }
    let status = i32::from(call_main(thread, program).is_err());
    thread.finish();
    thread::wait_for_non_daemons(thread);
    // A failure here cannot change the status, as on `java`.
    _ = thread
        .create_object(boot::main_thread_group(), "DestroyJavaVM")
        .and_then(|()| jdk::shutdown::SHUTDOWN.call(thread, &[]));
    exit(thread, status)
}

/// `System.err` may not exist yet, so this does not use it.
fn report_boot_failure(thread: &Thread) {
    let Some(first) = thread.take_exception() else { return };
    eprintln!("Error occurred during initialization of VM");
    let cause_of = |exception: &Ref| exception.get(&jdk::throwable::CAUSE).filter(|cause| cause != exception);
    for exception in std::iter::successors(Some(first), cause_of) {
        let message =
            exception.get(&jdk::throwable::MESSAGE).map_or(String::new(), |message| format!(": {}", message.to_text()));
        eprintln!("{}{}{message}", if exception == first { "" } else { "Caused by: " }, exception.class());
        backtrace::locations(exception).iter().for_each(|location| eprintln!("\tat {}", location.method));
    }
}

fn call_main(thread: &Thread, program: &Program) -> Throws<()> {
    let (mode, name) = match &program.entry {
        Entry::Class(name) => (launcher_helper::MODE_CLASS, name.as_os_str()),
        Entry::Jar(path) => (launcher_helper::MODE_JAR, path.as_os_str()),
        Entry::Module(name) => (launcher_helper::MODE_MODULE, name.as_os_str()),
        Entry::Source => (launcher_helper::MODE_SOURCE, OsStr::new(launcher_helper::SOURCE_LAUNCHER)),
    };
    let name = platform_string(thread, name)?;
    let mirror = launcher_helper::CHECK_AND_LOAD_MAIN.call(thread, &[true.into(), mode.into(), name.into()])?;
    let class = ClassRef::from_mirror(thread.non_null(mirror.get())?);
    let Some(main) =
        lookup::in_lineage(class, &Signature::new(b"main", b"([Ljava/lang/String;)V")).filter(|main| main.is_static())
    else {
        throw!(thread, NO_SUCH_METHOD, "main");
    };
    let arguments = thread.root(
        thread.new_array_with(jdk::STRING.get(), &program.arguments, |argument| platform_string(thread, argument))?,
    );
    if let Some(period) = config().gc_stress {
        gc::start_stress(thread, period);
    }
    cache::program_starts(thread);
    inspect::program_starts();
    class.initialize(thread)?;
    thread.call(main, &[(*arguments).into()]).map(drop)
}

/// Decodes an argument by the locale's encoding.
fn platform_string(thread: &Thread, text: &OsStr) -> Throws<Ref> {
    let bytes = thread.new_array_from(text.as_bytes())?;
    thread.non_null(launcher_helper::MAKE_PLATFORM_STRING.call(thread, &[true.into(), bytes.into()])?.get())
}
