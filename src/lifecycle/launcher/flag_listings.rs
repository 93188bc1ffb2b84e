//! The listings of flags that HotSpot prints as it starts, in its layout: scripts read the heap's size from them.

use std::fmt::Write;

use crate::base::config::Config;
use crate::base::config::flags::{Flag, Origin};

#[derive(Clone, Copy, Default)]
pub struct FlagListings {
    /// `-XX:+PrintVMOptions`
    pub given: bool,
    /// `-XX:+PrintCommandLineFlags`
    pub changed: bool,
    /// `-XX:+PrintFlagsFinal`
    pub all: bool,
}

impl FlagListings {
    pub fn text(self, config: &Config) -> String {
        let mut text = String::new();
        if self.given {
            for argument in &config.vm_arguments {
                if let Some(flag) = argument.to_string_lossy().strip_prefix("-XX:") {
                    _ = writeln!(text, "VM option '{flag}'");
                }
            }
        }
        if self.changed {
            for flag in config.flags().iter().filter(|flag| flag.origin != Origin::Default) {
                _ = write!(text, "{} ", flag.as_option());
            }
            text.push('\n');
        }
        if self.all {
            text.push_str("[Global flags]\n");
            text.extend(config.flags().iter().map(Flag::as_row));
        }
        text
    }
}
