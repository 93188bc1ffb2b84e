//! What the JDK's diagnostic tools need of a VM: a way to find it, a way in, commands, and heap dumps.
//!
//! None of it runs until a tool asks, except that a run which lasts publishes [`perf_data`].

mod arguments;
mod attach;
mod bean;
mod commands;
mod flight_events;
mod histogram;
mod hprof;
mod litter;
mod management_agent;
mod objects;
mod perf_data;

use std::time::Duration;

use crate::base::config::config;
use crate::execution::hooks;
use crate::execution::runtime::Throws;
use crate::objects::thread::{Thread, World};
use crate::services::natives::signals::{self, Dispatcher};

/// Where tools look, whatever `java.io.tmpdir` is.
const FOLDER: &str = "/tmp";

/// A shorter run is over before a tool could start and look for it.
pub const SHORT_RUN: Duration = Duration::from_millis(25);

struct Tools;

impl Dispatcher for Tools {
    fn takes_quit(&self, thread: &Thread) -> bool {
        attach::is_requested() && attach::listen(thread).is_ok()
    }
}

impl hooks::Diagnostics for Tools {
    fn dump_heap(&self, world: &World) -> String {
        hprof::dump_for_failure(world)
    }

    fn expect_attach(&self, thread: &Thread) {
        // A tool can still ask in the usual way.
        if config().tools.may_attach && attach::listen(thread).is_err() {
            thread.take_exception();
        }
    }
}

/// Before the VM boots.
pub fn install() {
    signals::dispatch_for(&Tools);
    hooks::install_diagnostics(&Tools);
}

/// Lets tools find the process. Call it after [`SHORT_RUN`], or at the first signal.
pub fn run_has_lasted() {
    attach::remove_stale_socket();
    perf_data::publish();
}

/// Once the VM has booted. Under `-Xrs` no signal could ask for the listener.
pub fn start(thread: &Thread) -> Throws<()> {
    let tools = &config().tools;
    if tools.may_attach && (tools.listens_from_start || config().reduce_signal_usage) {
        attach::listen(thread)?;
    }
    if tools.management_agent {
        management_agent::start(thread)?;
    }
    Ok(())
}
