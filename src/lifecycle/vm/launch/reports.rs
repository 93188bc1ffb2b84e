//! What the `java` launcher prints with the help of a running JDK: settings, modules and versions.

use std::ffi::OsStr;

use crate::base::config::{Release, Settings, Stream};
use crate::execution::runtime::{self, Throws};
use crate::objects::jdk::library::{VERSION_PROPS, launcher_reports, version_props};
use crate::objects::thread::Thread;
use crate::services::natives::new_platform_string;

pub fn show_settings(thread: &Thread, settings: &Settings) -> Throws<()> {
    let method = launcher_reports::SHOW_SETTINGS.get(thread)?;
    let option = runtime::new_string(thread, &settings.option)?;
    let [initial_heap, max_heap, stack] = settings.sizes.map(|size| (size.unwrap_or(0) as i64).into());
    let to_stderr = true;
    runtime::call_static(thread, method, &[to_stderr.into(), option.into(), initial_heap, max_heap, stack]).map(drop)
}

pub fn list_modules(thread: &Thread) -> Throws<()> {
    launcher_reports::LIST_MODULES.call(thread, &[]).map(drop)
}

/// The JDK exits with status 1 if there is no such module.
pub fn describe_module(thread: &Thread, name: &OsStr) -> Throws<()> {
    let method = launcher_reports::DESCRIBE_MODULE.get(thread)?;
    runtime::call_static(thread, method, &[new_platform_string(thread, name)?.into()]).map(drop)
}

pub fn show_version(thread: &Thread, stream: Stream) -> Throws<()> {
    let statics = VERSION_PROPS.initialized(thread)?.mirror();
    let text = |field| runtime::non_null(thread, statics.get(field)).map(|string| string.to_text());
    let release = Release {
        version: text(&version_props::VERSION)?,
        date: Some(text(&version_props::DATE)?),
        build: text(&version_props::BUILD)?,
    };
    stream.print(&release.banner(stream));
    Ok(())
}
