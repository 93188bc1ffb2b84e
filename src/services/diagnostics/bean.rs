//! The natives of `DiagnosticCommandMBean`.

use rvm_macros::native;

use super::commands::{self, Command, Failure};
use crate::execution::runtime::{self, Thrown, Throws};
use crate::objects::heap::Ref;
use crate::objects::jdk::diagnostics::{ARGUMENT_INFO, COMMAND_INFO, argument_info, arrays, command_info};
use crate::objects::jdk::{self, exceptions};
use crate::objects::thread::Thread;

/// As on `java`, a remote client may not write files, load code or open ports through the bean.
const WITHHELD: [&str; 4] = ["GC.heap_dump", "JVMTI.", "ManagementAgent.", "Thread.dump_to_file"];

fn is_offered(name: &str) -> bool {
    !WITHHELD.iter().any(|prefix| name.starts_with(prefix))
}

fn throw_failure(thread: &Thread, failure: Failure) -> Thrown {
    match failure {
        Failure::Refused(message) => runtime::throw_known(thread, &exceptions::ILLEGAL_ARGUMENT, Some(&message)),
        Failure::Thrown => Thrown,
    }
}

#[native("com/sun/management/internal/DiagnosticCommandImpl.getDiagnosticCommands()[Ljava/lang/String;")]
fn names(thread: &Thread, _this: Ref) -> Throws<Ref> {
    let names: Vec<&str> = commands::all().map(|command| command.name).filter(|name| is_offered(name)).collect();
    runtime::new_array_with(thread, jdk::STRING.get(), names, |name| runtime::new_string(thread, name))
}

#[native(
    "com/sun/management/internal/DiagnosticCommandImpl.getDiagnosticCommandInfo([Ljava/lang/String;)[Lcom/sun/management/internal/DiagnosticCommandInfo;"
)]
fn describe_all(thread: &Thread, _this: Ref, names: Ref) -> Throws<Ref> {
    let names: Vec<String> = names.references().flatten().map(Ref::to_text).collect();
    runtime::new_array_with(thread, COMMAND_INFO.load(thread)?, names, |name| {
        describe(thread, commands::find(&name).map_err(|failure| throw_failure(thread, failure))?)
    })
}

fn describe(thread: &Thread, command: &Command) -> Throws<Ref> {
    let text = |text: &str| runtime::intern_literal(text.as_bytes()).into();
    let arguments = runtime::new_array_with(thread, ARGUMENT_INFO.load(thread)?, command.syntax, |word| {
        let is_option = word.starts_with('-');
        let (ty, position) = if is_option { ("BOOLEAN", -1) } else { ("STRING", 0) };
        let [is_mandatory, is_option, is_multiple] = [false, is_option, false].map(Into::into);
        let details =
            [text(word), text(""), text(ty), None.into(), is_mandatory, is_option, is_multiple, position.into()];
        argument_info::NEW.construct(thread, &details)
    })?;
    let arguments = arrays::AS_LIST.call(thread, &[arguments.into()])?;
    let [name, description, impact] = [command.name, command.description, ""].map(text);
    if command_info::NEW.exists() {
        let [class, permission] = ["java.lang.management.ManagementPermission", "monitor"].map(text);
        command_info::NEW
            .construct(thread, &[name, description, impact, class, permission, None.into(), true.into(), arguments])
    } else {
        command_info::NEW_UNGUARDED.construct(thread, &[name, description, impact, true.into(), arguments])
    }
}

#[native(
    "com/sun/management/internal/DiagnosticCommandImpl.executeDiagnosticCommand(Ljava/lang/String;)Ljava/lang/String;"
)]
fn execute(thread: &Thread, _this: Ref, line: Ref) -> Throws<Ref> {
    // An argument must not be able to start another command.
    let line = line.to_text().replace(['\n', '\r'], " ");
    let reply = commands::run_lines(thread, &line).map_err(|failure| throw_failure(thread, failure))?;
    runtime::new_string(thread, &String::from_utf8_lossy(&reply))
}

/// The commands never change, so there is nothing to announce.
#[native("com/sun/management/internal/DiagnosticCommandImpl.setNotificationEnabled(Z)V")]
fn set_notifications(_: &Thread, _this: Ref, _enabled: bool) {}
