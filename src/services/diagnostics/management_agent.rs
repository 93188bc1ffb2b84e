//! The JDK's JMX agent, which options or a tool may start.

use super::arguments::Arguments;
use super::commands::Reply;
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::Ref;
use crate::objects::jdk::diagnostics::management_agent as agent;
use crate::objects::jdk::instrument::modules;
use crate::objects::thread::Thread;

/// As the system properties say.
pub fn start(thread: &Thread) -> Throws<()> {
    agent::START.call(thread, &[]).map(drop)
}

fn load_module(thread: &Thread) -> Throws<()> {
    modules::LOAD.call(thread, &[runtime::new_string(thread, agent::MODULE)?.into()]).map(drop)
}

/// Each option is one of the agent's properties, without the prefix that they share.
pub(super) fn start_remote(thread: &Thread, arguments: &Arguments) -> Reply {
    let mut properties = Vec::new();
    for (name, value) in &arguments.0 {
        if !["jmxremote.", "jdp.", "config.file"].iter().any(|known| name.starts_with(known)) {
            return Err(Arguments::refuse(name));
        }
        properties.push(format!("com.sun.management.{name}={value}"));
    }
    load_module(thread)?;
    agent::START_REMOTE.call(thread, &[runtime::new_string(thread, &properties.join(","))?.into()])?;
    Ok(Vec::new())
}

pub(super) fn start_local(thread: &Thread, _: &Arguments) -> Reply {
    load_module(thread)?;
    agent::START_LOCAL.call(thread, &[])?;
    Ok(Vec::new())
}

pub(super) fn stop(thread: &Thread, _: &Arguments) -> Reply {
    load_module(thread)?;
    agent::STOP_REMOTE.call(thread, &[])?;
    Ok(Vec::new())
}

pub(super) fn status(thread: &Thread, _: &Arguments) -> Reply {
    load_module(thread)?;
    let status: Option<Ref> = agent::STATUS.call(thread, &[])?.get();
    Ok(status.map(Ref::to_text).unwrap_or_default().into_bytes())
}
