//! What the optimiser did with a method: the calls that it inlined, and what became of allocations and checks.
//!
//! They are kept by name, since any class that they mention may be unloaded before the report is written.

use rvm_opt::{Fate, Subject};
use serde::Serialize;

use super::history::Place;
use super::recording::{MethodId, Recording};
use crate::base::memory::Ptr;
use crate::execution::hooks::Compilation;
use crate::objects::metadata::{ClassRef, MethodRef};

#[derive(Serialize)]
pub struct Decisions {
    /// The compilation's index in the history.
    pub event: usize,
    /// Each is followed by the calls inside its callee, if that was inlined.
    calls: Vec<Call>,
    costs: Vec<Cost>,
}

#[derive(Serialize)]
struct Call {
    depth: u8,
    bci: u16,
    callee: MethodId,
    #[serde(skip_serializing_if = "Option::is_none")]
    objection: Option<&'static str>,
}

#[derive(Serialize)]
struct Cost {
    place: Place,
    #[serde(flatten)]
    kind: CostKind,
    fate: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum CostKind {
    /// Of this class.
    Allocation(String),
    /// For this.
    Check(&'static str),
}

impl Decisions {
    /// # Safety
    /// All that the compilation names must still be loaded.
    pub unsafe fn of(compilation: &Compilation, event: usize, recording: &mut Recording) -> Self {
        let mut calls = Vec::with_capacity(compilation.compiled.inlinings.len());
        let mut costs = Vec::with_capacity(compilation.costs.len());
        for &rvm_jit::Inlining { bci, depth, callee, objection } in &compilation.compiled.inlinings {
            // SAFETY: the caller vouches for it.
            let callee: MethodRef = unsafe { Ptr::at(callee.0) };
            calls.push(Call { depth, bci, callee: recording.id(callee), objection });
        }
        for &rvm_opt::Cost { method, bci, subject, fate } in &compilation.costs {
            let kind = match subject {
                Subject::Allocation(class) => {
                    // SAFETY: the caller vouches for it.
                    let class: ClassRef = unsafe { Ptr::at(class.0) };
                    CostKind::Allocation(class.to_string())
                }
                Subject::Check(reason) => CostKind::Check(reason.description()),
            };
            let fate = match fate {
                Fate::Removed => "removed",
                Fate::Deferred => "deferred",
                Fate::Stays => "stays",
                Fate::Added => "added",
            };
            // SAFETY: the caller vouches for it.
            let method: MethodRef = unsafe { Ptr::at(method.0) };
            costs.push(Cost { place: recording.place(method, bci), kind, fate });
        }
        Self { event, calls, costs }
    }

    pub fn rows(&self) -> usize {
        self.calls.len() + self.costs.len()
    }
}
