//! The start and the end of a method.

use rvm_abi::calls::Helper;
use rvm_abi::layout::{FrameShape, SafepointKind};
use rvm_classfile::Kind;

use crate::compiler::Compilation;
use crate::compiler::cold::Cold;
use crate::compiler::value::Facts;
use crate::masm::Operand::Imm;
use crate::masm::Scalar::{B32, B64};
use crate::masm::Width::W64;
use crate::masm::{Address, Binary, CODE_ALIGNMENT, Exit, Fence, MacroAssembler};
use crate::sequences::locks;
use crate::stubs::{past_limit, spare_registers};

impl<M: MacroAssembler> Compilation<'_, M> {
    const LOCK: Address = Address::Offset(M::FRAME, FrameShape::LOCK);

    /// If the stack is full or a safepoint is requested, the call goes to the VM as if the method were not compiled.
    /// That exit and the one for exceptions come before the entry, within reach of short branches.
    pub fn prologue(&mut self) {
        let no_room = self.masm.label();
        self.annotate("stack check failed");
        self.masm.bind(no_room);
        self.masm.jump_to_stub(self.stubs.no_room);
        self.emit_unwind();
        self.masm.align(CODE_ALIGNMENT);

        self.output.entry = self.masm.offset() as u32;
        self.annotate("entry");
        self.masm.binary(Binary::Add, W64, M::FRAME, M::FRAME, Imm(self.frame_size.into()));
        self.masm.branch(past_limit::<M>(M::FRAME), no_room);
        self.masm.save_return_address();
        self.masm.store(B32, Address::Offset(M::FRAME, FrameShape::METHOD), M::METHOD.into());
        if self.scope.shape.synchronized {
            self.lock_frame();
        }
        self.count_invocation();
        if !self.scope.is_static {
            self.model.set_facts(self.scope.base, Facts::NON_NULL);
        }
    }

    /// Where an exception goes that nothing in the method catches.
    fn emit_unwind(&mut self) {
        self.annotate("unwind");
        self.masm.bind(self.handlers.unwind);
        if self.scope.shape.synchronized {
            self.masm.call_stub(self.stubs.helper(Helper::UnlockFrame));
        }
        self.masm.leave(self.frame_size, Exit::Threw);
    }

    fn lock_frame(&mut self) {
        let [object, temporaries @ ..] = spare_registers::<M, 4>();
        if self.scope.is_static {
            self.masm.constant(object, self.host.mirror(self.scope.method).into())
        } else {
            self.masm.load(B64, object, self.slot_address(self.scope.base))
        }
        self.masm.store(B64, Self::LOCK, object.into());
        let (slow, resume) = (self.masm.label(), self.masm.label());
        locks::lock(self.masm, object, temporaries, slow);
        self.masm.bind(resume);
        self.defer(slow, Cold::LockFrame { resume });
    }

    pub fn wait_for_frame_lock(&mut self) {
        self.record_position(SafepointKind::Before);
        self.masm.call_stub(self.stubs.helper(Helper::LockFrame));
    }

    pub fn return_value(&mut self, kind: Option<Kind>) {
        if let Some(ty) = self.scope.result {
            self.narrow(ty);
        }
        if self.scope.freezes_fields {
            self.masm.fence(Fence::Publish);
        }
        if let Some(caller) = self.scope.caller {
            return self.return_from_inlined(caller, kind);
        }
        let synchronized = self.scope.shape.synchronized;
        if let Some(kind) = kind {
            let result = self.model.source(self.model.value(self.top(kind), kind));
            self.load_into(if synchronized { M::METHOD } else { M::SCRATCH }, result);
        }
        if synchronized {
            self.unlock_frame_and_return()
        } else {
            self.masm.leave(self.frame_size, Exit::Returned)
        }
        self.reachable = false;
    }

    /// The result is in `METHOD`, because unlocking clobbers `SCRATCH`.
    fn unlock_frame_and_return(&mut self) {
        self.record_position(SafepointKind::Throwing);
        if let Some(label) = self.unlock_and_return {
            return self.masm.jump(label);
        }
        let [object, temporaries @ ..] = spare_registers::<M, 4>();
        let (start, slow, threw) = (self.masm.label(), self.masm.near_label(), self.masm.near_label());
        self.unlock_and_return = Some(start);
        self.masm.bind(start);
        self.masm.load(B64, object, Self::LOCK);
        locks::unlock(self.masm, object, temporaries, slow);
        self.masm.copy(W64, M::SCRATCH, M::METHOD);
        self.masm.leave(self.frame_size, Exit::Returned);

        self.masm.bind(slow);
        self.masm.copy(W64, M::SCRATCH, M::METHOD);
        self.masm.call_stub(self.stubs.helper(Helper::UnlockFrame));
        self.masm.branch_if_threw(threw);
        self.masm.leave(self.frame_size, Exit::Returned);
        self.masm.bind(threw);
        self.masm.leave(self.frame_size, Exit::Threw);
    }
}
