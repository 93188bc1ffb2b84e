//! Safepoints: the calls out of compiled code, during which the VM may inspect the frame and move objects.

use rvm_abi::calls::{Helper, Trap};
use rvm_abi::layout::{FrameShape, Position, SafepointKind, object};
use rvm_classfile::Kind;

use super::Compilation;
use super::cold::Cold;
use super::value::SlotIndex;
use super::values::slots;
use crate::host::ClassId;
use crate::masm::{Address, Label, MacroAssembler, Operand, Reg, Scalar, Test, Width};

/// A failed check, with the registers that hold its details.
#[derive(Clone, Copy)]
pub enum Fault {
    NullPointer,
    Bounds { array: Reg, index: Operand },
    DivisionByZero,
    ClassCast { object: Reg, class: ClassId },
}

/// Code that throws one kind of trap, at the position in `SCRATCH`, for any site in one scope and region.
pub struct SharedTrap {
    key: (u32, u16, Trap),
    label: Label,
}

impl<M: MacroAssembler> Compilation<'_, M> {
    /// Writes the frame headers of the current scope and its callers, for a safepoint at the current instruction.
    pub fn record_position(&mut self, kind: SafepointKind) {
        let callers_kind =
            if kind == SafepointKind::Throwing { SafepointKind::Throwing } else { SafepointKind::Calling };
        let mut scope = &self.scopes[self.scope.index as usize];
        let mut position = Position::compiled(self.bci, kind);
        while let Some(caller) = scope.caller {
            let header = u64::from(position.inlined().0) << 32 | u64::from(scope.method.0);
            self.masm.store(Scalar::B64, self.slot_address(scope.end() - 1), Operand::Imm(header as i64));
            position = Position::compiled(caller.bci, callers_kind);
            scope = &self.scopes[caller.scope as usize];
        }
        self.masm.store(Scalar::B32, Address::Offset(M::FRAME, FrameShape::POSITION), Operand::Imm(position.0.into()));
    }

    /// Emits a call with the frame pointer where the current scope's would be.
    pub fn as_own_frame(&mut self, call: impl FnOnce(&mut Self)) {
        let distance = self.scope.end() as i32 * FrameShape::SLOT - self.frame_size;
        self.move_frame_pointer(distance);
        call(self);
        self.move_frame_pointer(-distance);
    }

    fn move_frame_pointer(&mut self, distance: i32) {
        if distance != 0 {
            self.masm.address_of(M::FRAME, Address::Offset(M::FRAME, distance));
        }
    }

    /// Emits a safepoint around a call that may throw. The frame must have been flushed.
    pub fn call_at_safepoint(&mut self, kind: SafepointKind, call: impl FnOnce(&mut Self)) {
        self.record_position(kind);
        self.as_own_frame(call);
        let landing_pad = self.landing_pad();
        self.masm.branch_if_threw(landing_pad);
    }

    pub fn call_helper(&mut self, helper: Helper, argument: u32) {
        self.call_at_safepoint(SafepointKind::Before, |cx| {
            cx.masm.constant(M::SCRATCH, argument.into());
            cx.masm.call_stub(cx.stubs.helper(helper));
        });
    }

    pub fn stack_depth(&self) -> SlotIndex {
        self.model.top - self.scope.stack_base()
    }

    /// Has the VM perform the current instruction.
    pub fn step(&mut self, helper: Helper) {
        let (popped, pushed) = self.current_instruction().stack_effect(self.host.pool(self.scope.method));
        for operand in self.model.top - SlotIndex::from(popped)..self.model.top {
            self.store(operand);
        }
        self.flush();
        self.call_helper(helper, self.stack_depth());
        self.discard(popped.into());
        self.model.top += SlotIndex::from(pushed);
    }

    /// Pushes what the call just made has returned.
    pub fn push_result(&mut self, kind: Option<Kind>) {
        self.reserved = 0;
        if let Some(kind) = kind {
            let dst = self.temporary(kind);
            self.masm.copy(Width::from(kind), dst, M::SCRATCH);
            self.push(kind, dst);
        }
    }

    /// Compiles an instruction that has never run, and so is not resolved.
    pub fn unresolved(&mut self) {
        if self.always_unwinds() {
            self.resume_in_interpreter();
        } else if self.scope.caller.is_some() {
            let slow = self.slow_path();
            self.masm.jump(slow.entry);
            self.resumptions.push(slow);
        } else {
            return self.step(Helper::StepUnresolved);
        }
        self.reachable = false;
    }

    /// Whether the current block ends by throwing out of its method. The interpreter can then finish the frame
    /// cheaply, and control never comes back to this code.
    pub fn always_unwinds(&self) -> bool {
        self.cold && (self.scope.caller.is_some() || self.region == 0)
    }

    pub fn resume_in_interpreter(&mut self) {
        self.flush();
        let Some(caller) = self.scope.caller else {
            self.record_position(SafepointKind::Before);
            return self.masm.call_stub(self.stubs.helper(Helper::Abandon));
        };
        self.record_position(SafepointKind::Before);
        self.move_frame_pointer(self.scope.end() as i32 * FrameShape::SLOT - self.frame_size);
        self.masm.constant(M::SCRATCH, self.scopes[0].method.0.into());
        self.masm.call_stub(self.stubs.helper(Helper::Resume));
        self.move_frame_pointer(self.frame_size - self.scope.base as i32 * FrameShape::SLOT);
        let landing_pad = self.landing_pad();
        self.masm.branch_if_threw(landing_pad);
        self.model.truncate(caller.result);
        self.push_result(self.scope.result.map(|ty| ty.kind()));
    }

    /// A label that throws for the current instruction.
    pub fn trap(&mut self, fault: Fault) -> Label {
        let entry = self.masm.label();
        self.defer(entry, Cold::Trap(fault));
        entry
    }

    pub fn trap_if(&mut self, test: Test, fault: Fault) {
        let trap = self.trap(fault);
        self.masm.branch(test, trap);
    }

    pub fn check_non_null(&mut self, slot: SlotIndex) {
        if !self.model.facts(slot).non_null() {
            self.fetch_non_null(slot);
        }
    }

    pub fn fetch_non_null(&mut self, slot: SlotIndex) -> Reg {
        let reg = self.fetch(slot, Kind::Reference);
        let facts = self.model.facts(slot);
        if !facts.non_null() {
            self.trap_if(Test::is_zero(Width::W64, reg), Fault::NullPointer);
            self.model.set_facts(slot, facts.with_non_null(true));
        }
        reg
    }

    pub fn pop_non_null(&mut self) -> Reg {
        let reg = self.fetch_non_null(self.top(Kind::Reference));
        self.discard(slots(Kind::Reference));
        reg
    }

    /// Emits the code that throws for a failed check. Nothing is flushed: the locals that handlers read are always
    /// in their slots.
    pub fn throw_fault(&mut self, fault: Fault) {
        // Searching only the newest traps keeps compilation linear.
        const RECENT: usize = 12;
        let trap = self.load_details(fault);
        let position = Position::compiled(self.bci, SafepointKind::Throwing);
        let position = if self.scope.caller.is_some() { position.inlined() } else { position };
        self.masm.constant(M::SCRATCH, position.0.into());
        let key = (self.scope.index, self.region, trap);
        if let Some(shared) = self.shared_traps.iter().rev().take(RECENT).find(|shared| shared.key == key) {
            return self.masm.jump(shared.label);
        }
        let label = self.masm.label();
        self.shared_traps.push(SharedTrap { key, label });
        self.masm.bind(label);
        if self.scope.caller.is_some() {
            self.record_position(SafepointKind::Throwing);
        }
        self.as_own_frame(|cx| cx.masm.call_stub(cx.stubs.trap(trap)));
        let landing_pad = self.landing_pad();
        self.masm.jump(landing_pad);
    }

    fn load_details(&mut self, fault: Fault) -> Trap {
        let [first, second] = M::DETAILS;
        match fault {
            Fault::NullPointer => Trap::NullPointer,
            Fault::DivisionByZero => Trap::DivisionByZero,
            Fault::Bounds { array, index } => {
                let length = if index == second.into() { M::SCRATCH } else { second };
                self.masm.load(Scalar::B32, length, Address::field(array, object::ARRAY_LENGTH));
                match index {
                    Operand::Reg(index) if index == first => {}
                    Operand::Reg(index) => self.masm.copy(Width::W32, first, index),
                    Operand::Imm(index) => self.masm.constant(first, index),
                }
                if length != second {
                    self.masm.copy(Width::W32, second, length);
                }
                Trap::IndexOutOfBounds
            }
            Fault::ClassCast { object, class } => {
                self.masm.load(Scalar::B32, first, Address::field(object, object::CLASS));
                self.masm.constant(second, class.0.into());
                Trap::ClassCast
            }
        }
    }
}
