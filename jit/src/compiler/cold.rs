//! Code that seldom runs. It is queued with the state it starts from, and emitted after the method's body.

use rvm_abi::calls::Helper;
use rvm_classfile::{Instruction, Kind};

use super::Compilation;
use super::model::State;
use super::safepoints::Fault;
use super::scope::Site;
use crate::masm::{Label, MacroAssembler};

pub enum Cold {
    /// Throws, without needing any state.
    Trap(Fault),
    /// Moves values to the locations that a join expects.
    Edge { state: State, join: usize },
    /// A block that ends by throwing.
    Block(usize),
    /// The safepoint of the loop with this header, and the entry to that loop from the interpreter.
    Poll(usize),
    /// Completes the current instruction when its fast path does not apply, then jumps back to `resume`.
    SlowPath { action: SlowAction, before: State, after: State, resume: Label },
    /// Makes a call that missed its inline cache, then jumps back to `resume`.
    CacheMiss { cache: u32, resume: Label },
    /// Makes a call whose target is not in its table yet, then jumps back to `resume`.
    Select { resume: Label },
    /// Waits for a synchronized method's lock.
    LockFrame { resume: Label },
}

/// What a slow path does.
#[derive(Clone, Copy)]
pub enum SlowAction {
    /// Has the VM perform the instruction.
    Step,
    /// The same, for an instruction that is not resolved.
    StepUnresolved,
    /// Makes the call that was inlined.
    Call,
    /// Has the interpreter finish the inlined method.
    Resume,
}

pub struct Deferred {
    entry: Label,
    site: Site,
    path: Cold,
}

/// The start of a slow path. Branches to `entry` must all be taken in the state `before`.
#[derive(Clone, Copy)]
pub struct SlowPath {
    pub entry: Label,
    pub before: State,
    site: Site,
}

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn defer(&mut self, entry: Label, path: Cold) {
        self.deferred.push_back(Deferred { entry, site: self.site(), path });
    }

    /// Begins a slow path, while the instruction's operands are still on the stack. Clobbers `SCRATCH`.
    pub fn slow_path(&mut self) -> SlowPath {
        // Each slow path must store the lazy references. If there are many, storing them once here takes less code.
        const MANY: usize = 8;
        if self.model.values().len() > MANY {
            let unstored =
                self.model.rows_where(|value| (value.kind() == Kind::Reference) & value.is_lazy() & !value.is_stored());
            if unstored.count() > MANY {
                for row in unstored {
                    self.store_at(row);
                }
            }
        }
        SlowPath { entry: self.masm.label(), before: self.model.save(), site: self.site() }
    }

    /// Makes a slow path rejoin the main path here, with the instruction complete.
    pub fn rejoin(&mut self, slow: SlowPath, action: SlowAction) {
        let resume = self.masm.label();
        self.masm.bind(resume);
        let path = Cold::SlowPath { action, before: slow.before, after: self.model.save(), resume };
        self.deferred.push_back(Deferred { entry: slow.entry, site: slow.site, path });
    }

    pub fn emit_cold_paths(&mut self) {
        self.cold = true;
        while let Some(Deferred { entry, site, path }) = self.deferred.pop_front() {
            self.go_to_site(site);
            self.reserved = 0;
            self.annotate(path.name());
            self.masm.bind(entry);
            match path {
                Cold::Trap(fault) => self.throw_fault(fault),
                Cold::Edge { state, join } => {
                    self.model.restore(state);
                    self.complete_edge(join);
                }
                Cold::Block(block) => self.translate_rare_block(block),
                Cold::Poll(header) => self.poll_and_loop_entry(header),
                Cold::SlowPath { action, before, after, resume } => {
                    self.model.restore(before);
                    match action {
                        SlowAction::Step => self.step(Helper::Step),
                        SlowAction::StepUnresolved => self.step(Helper::StepUnresolved),
                        SlowAction::Call => self.call_without_inlining(),
                        SlowAction::Resume => self.resume_in_interpreter(),
                    }
                    self.conform(after);
                    self.masm.jump(resume);
                }
                Cold::CacheMiss { cache, resume } => {
                    self.call_through_cache(cache);
                    self.masm.jump(resume);
                }
                Cold::Select { resume } => {
                    self.masm.call_stub(self.stubs.select);
                    self.masm.jump(resume);
                }
                Cold::LockFrame { resume } => {
                    self.wait_for_frame_lock();
                    self.masm.jump(resume);
                }
            }
        }
    }
}

impl<'a, M: MacroAssembler> Compilation<'a, M> {
    pub fn current_instruction(&self) -> Instruction<'a> {
        Instruction::decode(&self.scope.plan.bytecode, self.bci).0
    }
}

impl Cold {
    fn name(&self) -> &'static str {
        match self {
            Self::Trap(_) => "throw",
            Self::Edge { .. } => "edge",
            Self::Block(_) => "rare block",
            Self::Poll(_) => "safepoint and loop entry",
            Self::SlowPath { action: SlowAction::Step | SlowAction::StepUnresolved, .. } => "slow path",
            Self::SlowPath { action: SlowAction::Call, .. } => "call instead of inlined code",
            Self::SlowPath { action: SlowAction::Resume, .. } => "resume in the interpreter",
            Self::CacheMiss { .. } => "inline cache miss",
            Self::Select { .. } => "select the target",
            Self::LockFrame { .. } => "contended lock",
        }
    }
}
