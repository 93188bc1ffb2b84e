//! Calls that are not inlined: arguments above the frame, the target in `METHOD`, and a jump through its entry.

use std::mem::offset_of;

use rvm_abi::calls::Helper;
use rvm_abi::layout::object::CLASS;
use rvm_abi::layout::{InlineCache, SafepointKind};
use rvm_classfile::{FieldType, Instruction, InvokeKind, Kind, descriptor};

use crate::compiler::Compilation;
use crate::compiler::cold::Cold;
use crate::compiler::value::SlotIndex;
use crate::compiler::values::slots;
use crate::host::{Call, ClassId, MethodId, Table};
use crate::masm::Condition::{Equal, NotEqual};
use crate::masm::Operand::Imm;
use crate::masm::Scalar::{B32, B64};
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Binary, Label, MacroAssembler, Test};
use crate::sequences::calls;

/// What a call does to the operand stack.
#[derive(Clone, Copy)]
pub struct Signature {
    /// The slot of the receiver or the first argument.
    pub first: SlotIndex,
    pub result: Option<Kind>,
}

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn invoke(&mut self, kind: InvokeKind, index: u16) {
        let Some((call, summary)) = self.host.call(self.scope.method, self.bci) else {
            return self.call_unresolved(kind, index);
        };
        let signature = self.signature(kind, summary);
        if kind.has_receiver() {
            self.check_non_null(signature.first);
        }
        if let Call::Cached { .. } = call {
            self.count_class(signature.first);
        }
        if let Call::Checked { interface, hash, .. } = call {
            self.check_implements(signature.first, interface, hash);
        }
        if !self.expand(&call, signature) {
            self.call(&call, signature);
        }
    }

    /// Makes the current call on the slow path of an intrinsic or of a guarded inlining.
    pub fn call_without_inlining(&mut self) {
        let Instruction::Invoke(kind, _) = self.current_instruction() else { unreachable!("the site is a call") };
        let (call, summary) = self.host.call(self.scope.method, self.bci).expect("a site stays resolved");
        self.call(&call, self.signature(kind, summary));
    }

    fn signature(&self, kind: InvokeKind, summary: descriptor::Summary) -> Signature {
        Signature {
            first: self.model.top - SlotIndex::from(summary.parameter_slots) - SlotIndex::from(kind.has_receiver()),
            result: summary.result.map(FieldType::kind),
        }
    }

    fn call_unresolved(&mut self, kind: InvokeKind, index: u16) {
        if self.scope.caller.is_some() || self.always_unwinds() {
            return self.unresolved();
        }
        let signature =
            self.signature(kind, descriptor::summary(self.host.pool(self.scope.method).descriptor_of(index)));
        self.flush();
        self.call_helper(Helper::SelectUnresolved, self.stack_depth());
        self.masm.copy(W32, M::METHOD, M::SCRATCH);
        self.model.truncate(signature.first);
        self.call_at_safepoint(SafepointKind::Calling, |cx| cx.masm.call_method());
        self.push_result(signature.result);
    }

    fn call(&mut self, call: &Call, signature: Signature) {
        let receiver = matches!(call, Call::Cached { .. }).then(|| self.fetch(signature.first, Kind::Reference));
        let end = self.pass_arguments(signature.first);
        if let Call::Direct { appendix: Some(appendix), .. } = *call {
            self.write(self.slot_address(end), Self::constant_value(Kind::Reference, appendix));
        }
        self.flush();
        self.call_at_safepoint(SafepointKind::Calling, |cx| match *call {
            Call::Direct { target, .. } | Call::Checked { target, .. } => {
                cx.masm.constant(M::METHOD, target.0.into());
                cx.masm.call_method();
            }
            Call::Cached { cache, ref receivers, megamorphic, table, .. } => {
                cx.masm.load(B32, M::SCRATCH, Address::field(receiver.expect("fetched above"), CLASS));
                if megamorphic {
                    cx.call_through_table(table);
                } else if cx.cold {
                    cx.call_through_cache(cache);
                } else {
                    cx.call_cached(cache, receivers);
                }
            }
            Call::Linked(ref linker) => cx.call_unless(
                |resume| Cold::Select { resume },
                |masm, missing| calls::find_linked(masm, linker, missing),
            ),
            Call::Selected => cx.masm.call_stub(cx.stubs.select),
        });
        self.push_result(signature.result);
    }

    /// Pops the arguments into place, and returns the slot after the last.
    fn pass_arguments(&mut self, first: SlotIndex) -> SlotIndex {
        let (mut slot, distance) = (first, self.scope.end() - first);
        while slot < self.model.top {
            // The kind of an unlisted slot is unknown, so all 64 bits are copied, as for a reference.
            let value = self.model.value(slot, Kind::Reference);
            self.write(self.slot_address(slot + distance), value);
            slot += slots(value.kind());
        }
        self.discard(slot - first);
        slot + distance
    }

    /// Calls `METHOD`, unless `test` has branched to the cold path, which makes the call another way.
    fn call_unless(&mut self, cold: impl FnOnce(Label) -> Cold, test: impl FnOnce(&mut M, Label)) {
        let (entry, resume) = (self.masm.label(), self.masm.label());
        test(self.masm, entry);
        self.masm.call_method();
        self.masm.bind(resume);
        self.defer(entry, cold(resume));
    }

    /// The receiver's class is in `SCRATCH`, here and in the two that follow.
    fn call_cached(&mut self, cache: u32, receivers: &[(ClassId, MethodId)]) {
        self.call_unless(
            |resume| Cold::CacheMiss { cache, resume },
            |masm, miss| {
                let Some(((last_class, last_target), others)) = receivers.split_last() else {
                    masm.load(B64, M::METHOD, Address::Absolute(cache + offset_of!(InlineCache, first) as u32));
                    masm.branch(Test::Compare(NotEqual, W32, M::METHOD, M::SCRATCH.into()), miss);
                    return masm.binary(Binary::UnsignedShiftRight, W64, M::METHOD, M::METHOD, Imm(32));
                };
                // Entries never change, so those known now can be constants.
                let hit = masm.near_label();
                for (class, target) in others {
                    masm.constant(M::METHOD, target.0.into());
                    masm.branch(Test::Compare(Equal, W32, M::SCRATCH, Imm(class.0.into())), hit);
                }
                masm.branch(Test::Compare(NotEqual, W32, M::SCRATCH, Imm(last_class.0.into())), miss);
                masm.constant(M::METHOD, last_target.0.into());
                masm.bind(hit);
            },
        );
    }

    pub fn call_through_cache(&mut self, cache: u32) {
        self.masm.constant(M::METHOD, cache.into());
        self.masm.call_stub(self.stubs.dispatch);
    }

    fn call_through_table(&mut self, table: Table) {
        match table {
            Table::Virtual { index } => {
                calls::find_virtual(self.masm, index);
                self.masm.call_method();
            }
            Table::Interface { interface, hash, index } => self.call_unless(
                |resume| Cold::Select { resume },
                |masm, missing| calls::find_by_interface(masm, interface, hash, index, missing),
            ),
        }
    }
}
