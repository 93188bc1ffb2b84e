//! Starting the agents that the options name, once the JDK has booted.

use crate::base::config::config;
use crate::base::output::note;
use crate::execution::runtime::{Throws, failures, threads};
use crate::objects::thread::Thread;
use crate::services::instrument::{self, Occasion};

/// As on `java`, an agent that fails aborts the process.
pub fn start(thread: &Thread) {
    for agent in &config().tools.java_agents {
        let started: Throws<()> = instrument::append_to_system_path(thread, &agent.jar)
            .and_then(|()| instrument::start_agent(thread, agent, Occasion::CommandLine));
        if started.is_err() {
            threads::finish(thread);
            note!("the agent {} failed to start", agent.jar.display());
            failures::abort();
        }
    }
}
