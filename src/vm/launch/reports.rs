//! What the `java` launcher prints with the help of a running JDK: settings, modules and versions.

use std::ffi::OsStr;

use crate::config::{Release, Settings, Stream};
use crate::jdk::library::{VERSION_PROPS, launcher_reports, version_props};
use crate::runtime::Throws;
use crate::thread::Thread;

pub fn show_settings(thread: &Thread, settings: &Settings) -> Throws<()> {
    let method = launcher_reports::SHOW_SETTINGS.get(thread)?;
    let option = thread.new_string(&settings.option)?;
    let [initial_heap, max_heap, stack] = settings.sizes.map(|size| (size.unwrap_or(0) as i64).into());
    let to_stderr = true;
    thread.call_static(method, &[to_stderr.into(), option.into(), initial_heap, max_heap, stack]).map(drop)
}

pub fn list_modules(thread: &Thread) -> Throws<()> {
    launcher_reports::LIST_MODULES.call(thread, &[]).map(drop)
}

/// The JDK exits with status 1 if there is no such module.
pub fn describe_module(thread: &Thread, name: &OsStr) -> Throws<()> {
    let method = launcher_reports::DESCRIBE_MODULE.get(thread)?;
    thread.call_static(method, &[thread.new_platform_string(name)?.into()]).map(drop)
}

pub fn show_version(thread: &Thread, stream: Stream) -> Throws<()> {
    let statics = VERSION_PROPS.initialized(thread)?.mirror();
    let text = |field| thread.non_null(statics.get(field)).map(|string| string.to_text());
    let release = Release {
        version: text(&version_props::VERSION)?,
        date: Some(text(&version_props::DATE)?),
        build: text(&version_props::BUILD)?,
    };
    stream.print(&release.banner(stream));
    Ok(())
}
