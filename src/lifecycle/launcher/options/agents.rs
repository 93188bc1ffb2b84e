//! What Java agents and the JMX agent need of the boot: modules, and entries of the boot loader's path.

use std::path::PathBuf;

use super::Options;
use crate::base::config::tools::{JavaAgent, NativeAgent};
use crate::lifecycle::launcher::{Error, Result};
use crate::services::instrument::Occasion;

impl Options {
    pub(super) fn append_to_boot_class_path(&mut self, entries: impl IntoIterator<Item = PathBuf>) {
        self.boot_class_path.extend(entries);
        // The JDK finds the boot loader's resources by itself.
        let all = std::env::join_paths(&self.boot_class_path).unwrap_or_default();
        self.set_property("jdk.boot.class.path.append", &all);
    }

    pub(super) fn add_agent(&mut self, agent: NativeAgent) {
        match agent.java_agent() {
            Some(text) => self.java_agents.push(text.into()),
            None => self.tools.native_agents.push(agent),
        }
    }

    pub(super) fn prepare_agents(&mut self) -> Result<()> {
        for text in std::mem::take(&mut self.java_agents) {
            let agent = JavaAgent::parse(&text).map_err(Error)?;
            agent.class(Occasion::CommandLine.attribute()).map_err(Error)?;
            let entries = agent.boot_class_path();
            if !entries.is_empty() {
                self.append_to_boot_class_path(entries);
            }
            self.tools.java_agents.push(agent);
        }
        // Otherwise the module is resolved anyway, and naming it would only need another image from the cache.
        if !self.tools.java_agents.is_empty()
            && (self.has_property("jdk.module.main") || self.has_property("jdk.module.limitmods"))
        {
            self.add_numbered("jdk.module.addmods", "java.instrument".as_ref());
        }
        self.tools.management_agent |= self.has_property("com.sun.management");
        if self.tools.management_agent {
            self.add_numbered("jdk.module.addmods", "jdk.management.agent".as_ref());
        }
        Ok(())
    }

    fn has_property(&self, prefix: &str) -> bool {
        self.properties.iter().any(|(name, _)| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
    }
}
