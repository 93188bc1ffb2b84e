//! Reading, writing, allocating and locking objects.

use std::mem::offset_of;

use rvm_abi::layout::Context;
use rvm_abi::layout::object::{ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS, REFERENCE_SHIFT};
use rvm_abi::sites::{Action, Source};
use rvm_classfile::{FieldType, Kind};
use rvm_jit::intrinsics::{Ordering, Update};
use rvm_jit::masm::Operand::{self, Imm};
use rvm_jit::masm::Scalar::{self, B32, B64};
use rvm_jit::masm::Width::{self, W32, W64};
use rvm_jit::masm::{Address, Atomic, Binary, Condition, Fence, Label, MacroAssembler, Reg, Test};
use rvm_jit::sequences::{allocation, locks};
use rvm_jit::stubs::context;

use super::Emitter;
use super::slow::Slow;
use crate::backend::select::Mode;
use crate::host::Boxing;
use crate::ir::{Access, Op, Place, Shape};

pub fn element_address(array: Reg, index: Operand, shift: u8, displacement: i8) -> Address {
    let offset = |index: i64| ARRAY_ELEMENTS as i64 + ((index + i64::from(displacement)) << shift);
    match index {
        Imm(index) => Address::Offset(array, offset(index) as i32),
        Operand::Reg(index) => Address::Indexed { base: array, index, shift, offset: offset(0) as i8 },
    }
}

impl<M: MacroAssembler> Emitter<'_, M> {
    pub fn access_heap(&mut self, op: Op, mode: Mode) {
        match op {
            Op::ClassOf => self.load_word(CLASS as i32),
            Op::Length => self.load_word(ARRAY_LENGTH as i32),
            Op::Metadata(offset) => self.load_word(offset),
            Op::CurrentThread => self.masm.load(B64, self.result(), context::<M>(offset_of!(Context, thread_object))),
            Op::Load(access) => self.load(access, mode),
            Op::Store(access) => self.store(access, mode),
            Op::Atomic(update, ty) => self.atomic(update, ty),
            Op::Fence(fence) => self.masm.fence(fence),
            Op::Publish => self.masm.fence(Fence::Publish),
            Op::New(shape) => self.new_object(&self.graph[shape]),
            Op::NewArray(class, element) => {
                let (array, length) = (self.result(), self.register(0));
                let action = Action::Allocate { class: class.0, length: Some(self.saved(length)) };
                self.with_slow_path(action, "allocate", Some(array), |masm, slow| {
                    allocation::array(masm, array, class, element, length.into(), slow)
                });
                self.masm.prefetch_ahead(array);
                self.masm.fence(Fence::Publish);
            }
            Op::Lock => {
                let (object, temporaries) = (self.register(0), self.temporaries());
                self.with_slow_path(Action::Lock(self.saved(object)), "lock", None, |masm, slow| {
                    locks::lock(masm, object, temporaries, slow)
                });
            }
            Op::Unlock => {
                let (object, temporaries) = (self.register(0), self.temporaries());
                self.with_slow_path(Action::Unlock(self.saved(object)), "unlock", None, |masm, slow| {
                    locks::unlock(masm, object, temporaries, slow)
                });
            }
            _ => unreachable!("{op:?} does not reach the back end"),
        }
    }

    fn saved(&self, register: Reg) -> Source {
        Source::Word(super::sites::word(self.job, super::Location::Register(register)))
    }

    fn load_word(&mut self, offset: i32) {
        let base = self.register(0);
        self.masm.load(B32, self.result(), Address::Offset(base, offset));
    }

    fn address(&mut self, place: Place, ty: FieldType, mode: Mode) -> Address {
        match (place, self.operand(1)) {
            (Place::Static { address }, _) => Address::Absolute(address),
            (Place::Field { offset, .. }, _) => Address::field(self.register(0), offset as usize),
            (Place::Element | Place::Char, index) => {
                let displacement = if let Mode::Displaced(elements) = mode { elements } else { 0 };
                element_address(self.register(0), index, Scalar::from(ty).size_log2(), displacement)
            }
            (Place::Raw | Place::RawBytes, Imm(offset)) => Address::Offset(self.register(0), offset as i32),
            (Place::Raw | Place::RawBytes, Operand::Reg(index)) => {
                Address::Indexed { base: self.register(0), index, shift: 0, offset: 0 }
            }
        }
    }

    fn decode(&mut self, reference: Reg) {
        self.masm.binary(Binary::ShiftLeft, W64, reference, reference, Imm(REFERENCE_SHIFT.into()));
    }

    /// An input as the heap holds it. A reference that is not a constant goes in `register`.
    fn encoded(&mut self, input: usize, ty: FieldType, register: Reg) -> Operand {
        match (ty, self.operand(input)) {
            (FieldType::Reference, Imm(address)) => Imm(address >> REFERENCE_SHIFT),
            (FieldType::Reference, Operand::Reg(reference)) => {
                self.masm.binary(Binary::UnsignedShiftRight, W64, register, reference, Imm(REFERENCE_SHIFT.into()));
                register.into()
            }
            (_, value) => value,
        }
    }

    fn load(&mut self, Access { place, ty, ordering }: Access, mode: Mode) {
        let (address, result) = (self.address(place, ty, mode), self.result());
        match ordering {
            Ordering::Plain => self.masm.load(ty.into(), result, address),
            _ => self.masm.load_volatile(ty.into(), result, address),
        }
        if ty == FieldType::Reference {
            self.decode(result);
        }
    }

    fn store(&mut self, Access { place, ty, ordering }: Access, mode: Mode) {
        let (address, value) = (self.address(place, ty, mode), self.encoded(2, ty, M::SCRATCH));
        match ordering {
            Ordering::Plain => self.masm.store(ty.into(), address, value),
            Ordering::Release => self.masm.store_release(ty.into(), address, value),
            Ordering::Volatile => self.masm.store_volatile(ty.into(), address, value),
        }
        if ty == FieldType::Reference && value != Imm(0) {
            self.mark_card_once(address);
        }
    }

    /// One cache line holds the cards of 32 KB, so threads that always wrote them would take it from each other.
    fn mark_card_once(&mut self, address: Address) {
        let resume = self.masm.label();
        let unmarked = self.slow_path(Slow::MarkCard { address, resume });
        self.masm.branch_if_card_is_unmarked(address, unmarked);
        self.masm.bind(resume);
    }

    fn atomic(&mut self, update: Update, ty: FieldType) {
        let (address, result, mut spare) =
            (self.address(Place::Raw, ty, Mode::Plain), self.result(), self.outputs().skip(1));
        let mut value = |input: usize| match self.encoded(input, ty, spare.next().unwrap_or(M::SCRATCH)) {
            Operand::Reg(register) => register,
            Imm(_) => unreachable!("lowering gave the input a register"),
        };
        let op = match update {
            Update::GetAndAdd => Atomic::Add(value(2)),
            Update::GetAndSet => Atomic::Exchange(value(2)),
            Update::CompareAndSet | Update::CompareAndExchange => {
                Atomic::CompareAndExchange { expected: value(2), new: value(3) }
            }
        };
        let width = if ty == FieldType::Long { W64 } else { W32 };
        self.masm.atomic(op, width, address);
        if ty == FieldType::Reference {
            self.masm.mark_card(address);
        }
        self.masm.copy(width, result, M::SCRATCH);
        if ty == FieldType::Reference {
            self.decode(result);
        }
    }

    fn new_object(&mut self, shape: &Shape) {
        let (object, class, done) = (self.result(), shape.class, self.masm.label());
        if let Some(boxing) = shape.boxing {
            self.take_cached_box(boxing, done);
        }
        let length = shape.fields().len() as i64;
        let action = Action::Allocate {
            class: class.0,
            length: shape.element.map(|_| self.sites.constant(length as u64, Source::Bits)),
        };
        self.with_slow_path(action, "allocate", Some(object), |masm, slow| match shape.element {
            Some(element) => allocation::array(masm, object, class, element, Imm(length), slow),
            None => allocation::instance(masm, object, class, shape.size, slow),
        });
        // The next buffer is most likely there, and zeroing it will then not have to wait.
        self.masm.prefetch_ahead(object);
        // The memory is zeroed, and the VM has marked the cards of an object that it did not put in the eden.
        for (input, &(offset, ty)) in shape.fields().iter().enumerate().take(self.current().inputs.len()) {
            let value = self.encoded(input, ty, M::SCRATCH);
            if value != Imm(0) {
                self.masm.store(ty.into(), Address::field(object, offset as usize), value);
            }
        }
        self.masm.fence(Fence::Publish);
        self.masm.bind(done);
    }

    fn take_cached_box(&mut self, Boxing { cache, low, high, .. }: Boxing, done: Label) {
        let (value, object, uncached) = (self.register(0), self.result(), self.masm.near_label());
        let kind: Kind = self.graph.kind(self.graph.argument(self.node(), 0));
        self.masm.binary(Binary::Add, Width::from(kind), object, value, Imm(-i64::from(low)));
        self.masm.branch(
            Test::Compare(Condition::Above, kind.into(), object, Imm(i64::from(high) - i64::from(low))),
            uncached,
        );
        self.masm.load(B64, M::SCRATCH, Address::Absolute(cache.0));
        self.masm.load(B32, object, element_address(M::SCRATCH, object.into(), B32.size_log2(), 0));
        self.decode(object);
        self.masm.jump(done);
        self.masm.bind(uncached);
    }
}
