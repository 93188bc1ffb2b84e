//! What happened to each method, and when.

use serde::Serialize;

use super::recording::MethodId;
use crate::execution::hooks::{Compilation, Tier};

#[derive(Serialize)]
pub struct Event {
    pub method: MethodId,
    /// When it ended, in microseconds on the log's clock.
    pub at: u64,
    /// Whether the log had yet to open. The page leaves such events out of its totals, so that they equal the log's.
    pub during_boot: bool,
    #[serde(flatten)]
    pub change: Change,
}

/// `EVENTS` in `page/run.js` has the wording and colour for each kind.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Change {
    Compiled(NewCode),
    /// Compiled with counters.
    Profiling(NewCode),
    Optimised(NewCode),
    Declined {
        reason: String,
    },
    Deoptimised {
        reason: &'static str,
        place: Place,
        #[serde(skip_serializing_if = "Option::is_none")]
        unlisted: Option<Unlisted>,
    },
    Retired {
        reason: String,
    },
}

#[derive(Serialize)]
pub struct NewCode {
    trigger: &'static str,
    micros: u64,
    bytecode: u32,
    size: usize,
}

/// The later deoptimisations that one stands for, when too many have had the same cause.
#[derive(Default, Serialize)]
pub struct Unlisted {
    count: u64,
    until: u64,
}

/// An instruction.
#[derive(Serialize)]
pub struct Place {
    pub method: MethodId,
    pub bci: u16,
    pub line: Option<u16>,
}

impl Change {
    /// Counts another deoptimisation like this one.
    pub fn repeat(&mut self, at: u64) {
        if let Self::Deoptimised { unlisted, .. } = self {
            let unlisted = unlisted.get_or_insert_default();
            unlisted.count += 1;
            unlisted.until = at;
        }
    }

    pub fn of(compilation: &Compilation) -> Self {
        let code = NewCode {
            trigger: compilation.trigger,
            micros: compilation.time.as_micros() as u64,
            bytecode: compilation.compiled.bytecode_bytes,
            size: compilation.compiled.code.len(),
        };
        match compilation.tier {
            Tier::Template => Self::Compiled(code),
            Tier::Profiling => Self::Profiling(code),
            Tier::Optimised => Self::Optimised(code),
        }
    }
}
