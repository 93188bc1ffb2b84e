//! The slow paths, which come after the blocks.

use rvm_abi::calls::Helper;
use rvm_abi::layout::{FrameShape, Position};
use rvm_abi::sites::{Action, Reason};
use rvm_jit::host::MethodId;
use rvm_jit::masm::{Address, Label, MacroAssembler, Operand, Reg, Scalar, Width};

use super::Emitter;
use crate::ir::Origin;

pub struct SlowPath {
    entry: Label,
    origin: Origin,
    kind: Slow,
}

pub enum Slow {
    /// Calls `Helper::Attend`, and unless it deoptimises comes back, perhaps with a new object.
    Attend {
        position: Position,
        purpose: &'static str,
        resume: Option<Label>,
        result: Option<Reg>,
    },
    /// Has the VM select the target of a call, and calls that.
    Select {
        stub: u32,
        resume: Label,
    },
    /// Calls a method whose leaf has failed.
    Call {
        method: MethodId,
        position: Position,
        threw: Label,
        resume: Label,
    },
    MarkCard {
        address: Address,
        resume: Label,
    },
}

impl<M: MacroAssembler> Emitter<'_, M> {
    /// Returns its entry.
    pub fn slow_path(&mut self, kind: Slow) -> Label {
        let entry = self.masm.label();
        self.slow_paths.push(SlowPath { entry, origin: self.graph[self.node()].origin, kind });
        entry
    }

    /// The entry of a slow path that has the VM do `action`.
    pub fn attend(
        &mut self,
        action: Action,
        purpose: &'static str,
        resume: Option<Label>,
        result: Option<Reg>,
    ) -> Label {
        let position = self.sites.add(self.job, self.position, action);
        self.slow_path(Slow::Attend { position, purpose, resume, result })
    }

    /// Emits a fast path, given the entry of its slow one.
    pub fn with_slow_path(
        &mut self,
        action: Action,
        purpose: &'static str,
        result: Option<Reg>,
        fast: impl FnOnce(&mut M, Label),
    ) {
        let resume = self.masm.label();
        let slow = self.attend(action, purpose, Some(resume), result);
        fast(self.masm, slow);
        self.masm.bind(resume);
    }

    pub fn deoptimisation(&mut self, reason: Reason) -> Label {
        let Origin { scope, bci } = self.graph[self.node()].origin;
        let action = Action::Deoptimise { reason, method: self.graph[scope].method.0, bci };
        self.attend(action, reason.description(), None, None)
    }

    pub fn slow_paths(&mut self) {
        for SlowPath { entry, origin, kind } in std::mem::take(&mut self.slow_paths) {
            self.masm.bind(entry);
            match kind {
                Slow::Attend { position, purpose, resume, result } => {
                    self.annotate(origin, purpose);
                    self.masm.constant(M::SCRATCH, position.0.into());
                    if resume.is_some() {
                        self.masm.call_stub(self.job.stubs.helper(Helper::Attend));
                    }
                    if let Some(result) = result {
                        self.masm.copy(Width::W64, result, M::SCRATCH);
                    }
                    self.masm.jump(resume.unwrap_or(self.leave));
                }
                Slow::Select { stub, resume } => {
                    self.annotate(origin, "select the target");
                    self.masm.call_stub(stub);
                    self.return_points.push(self.masm.offset() as u32);
                    self.masm.jump(resume);
                    // Room for the jump that invalidation writes here.
                    self.masm.jump_to_stub(stub);
                }
                Slow::Call { method, position, threw, resume } => {
                    self.annotate(origin, "call with a frame");
                    let header = Address::Offset(M::FRAME, FrameShape::POSITION);
                    self.masm.store(Scalar::B32, header, Operand::Imm(position.0.into()));
                    self.masm.constant(M::METHOD, method.0.into());
                    self.masm.call_method();
                    self.return_points.push(self.masm.offset() as u32);
                    self.masm.branch_if_threw(threw);
                    self.masm.jump(resume);
                }
                Slow::MarkCard { address, resume } => {
                    self.annotate(origin, "mark the card");
                    self.masm.mark_card(address);
                    self.masm.jump(resume);
                }
            }
        }
    }
}
