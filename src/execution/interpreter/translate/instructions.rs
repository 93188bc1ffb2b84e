//! The translation of each bytecode.

use rvm_abi::layout::FrameShape;
use rvm_classfile::{BinaryOp, Condition, FieldType, Instruction, InvokeKind, Kind, descriptor};
use smallvec::SmallVec;

use super::stack::Operand;
use super::{Draft, Translator};
use crate::execution::interpreter::op::Opcode::{self, *};
use crate::execution::loading::resolve;
use crate::objects::heap::{Slot, Stored};
use crate::objects::jdk;

impl Translator<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, instruction: &Instruction<'_>) {
        use Instruction as I;
        match *instruction {
            I::Nop => {}
            I::Null => self.push(1, Operand::Const(0)),
            I::Int(value) => self.push(1, Operand::Const(value.into())),
            I::Long(value) => self.constant(value),
            I::Float(value) => self.constant(value),
            I::Double(value) => self.constant(value),
            I::Ldc(index) => self.load_constant(index, 1),
            I::Ldc2(index) => self.load_constant(index, 2),
            I::Load(kind, index) => self.push(kind.slots(), Operand::Copy(self.shape.local(index))),
            I::Store(kind, index) => {
                let value = self.pop(kind.slots());
                self.release_local(index, kind.slots());
                self.send(value, self.shape.local(index));
            }
            I::Increment(index, amount) => {
                self.release_local(index, 1);
                self.emit(IntAddImm, [self.shape.local(index), self.shape.local(index), amount.into()]);
            }

            I::Pop => _ = self.pop(1),
            I::Pop2 => _ = self.pop(2),
            I::Dup => self.duplicate(1),
            I::Dup2 => self.duplicate(2),
            I::DupX1 => self.duplicate_under(1, 1),
            I::DupX2 => self.duplicate_under(1, 2),
            I::Dup2X1 => self.duplicate_under(2, 1),
            I::Dup2X2 => self.duplicate_under(2, 2),
            I::Swap => self.swap(),

            I::Binary(kind, operation) => self.binary(kind, operation),
            I::Negate(kind) => self.unary(kind, kind, [IntNeg, LongNeg, FloatNeg, DoubleNeg][kind as usize]),
            I::Convert(from, to) => self.unary(from, to, conversion(from, to)),
            I::Narrow(ty) => self.narrow(ty),
            I::Compare(kind, if_unordered) => {
                let opcode = match (kind, if_unordered) {
                    (Kind::Float, ..0) => FloatCompareLow,
                    (Kind::Float, _) => FloatCompareHigh,
                    (Kind::Double, ..0) => DoubleCompareLow,
                    (Kind::Double, _) => DoubleCompareHigh,
                    _ => LongCompare,
                };
                let (right, left) = (self.pop_slot(kind), self.pop_slot(kind));
                self.produce(1, opcode, [left, right]);
            }

            I::If(condition, target) => self.branch_on_constant(condition, 0, target),
            I::IfCompare(condition, target) => {
                let right = self.pop(1);
                if let Some(constant) = right.constant() {
                    return self.branch_on_constant(condition, constant as i32, target);
                }
                let (right, left) = (self.slot_of(right), self.pop_slot(Kind::Int));
                self.branch([IfEq, IfNe, IfLt, IfGe, IfGt, IfLe][condition as usize], [left, right], target);
            }
            I::IfNull(condition, target) => {
                let object = self.pop_slot(Kind::Reference);
                self.branch(if condition == Condition::Eq { IfNull } else { IfNotNull }, [object, 0], target);
            }
            I::IfSame(condition, target) => {
                let operands = [self.pop_slot(Kind::Reference), self.pop_slot(Kind::Reference)];
                self.branch(if condition == Condition::Eq { IfSame } else { IfNotSame }, operands, target);
            }
            I::Goto(target) => self.branch(if target <= self.bci { GotoLoop } else { Goto }, [0; 2], target),
            I::Switch(switch) => {
                let key = self.pop_slot(Kind::Int);
                self.branch(if switch.is_table() { TableSwitch } else { LookupSwitch }, [key, 0], 0);
            }
            I::Jsr(_) | I::Ret(_) => unreachable!("subroutines are inlined before translation"),
            I::Return(kind) => self.leave(kind),
            I::Throw => self.consume(Throw),
            I::MonitorEnter => self.consume(if self.pairs_monitors { MonitorEnter } else { CountedEnter }),
            I::MonitorExit => self.consume(if self.pairs_monitors { MonitorExit } else { CountedExit }),

            I::ArrayLength => self.unary(Kind::Reference, Kind::Int, ArrayLength),
            I::ArrayLoad(ty) => {
                let (index, array) = (self.pop_slot(Kind::Int), self.pop_slot(Kind::Reference));
                let opcodes =
                    [LoadByte, LoadByte, LoadChar, LoadShort, LoadInt, LoadLong, LoadInt, LoadLong, LoadReference];
                self.produce(ty.kind().slots(), opcodes[ty as usize], [array, index]);
            }
            I::ArrayStore(ty) => {
                let (value, index, array) =
                    (self.pop_slot(ty.kind()), self.pop_slot(Kind::Int), self.pop_slot(Kind::Reference));
                let opcodes = [
                    StoreByte,
                    StoreByte,
                    StoreShort,
                    StoreShort,
                    StoreInt,
                    StoreLong,
                    StoreInt,
                    StoreLong,
                    StoreReference,
                ];
                self.emit(opcodes[ty as usize], [value, array, index]);
            }

            I::GetStatic(index) => self.produce(self.field_kind(index).slots(), Unresolved, [0; 2]),
            I::GetField(index) => self.unary(Kind::Reference, self.field_kind(index), Unresolved),
            I::PutStatic(index) => {
                let value = self.pop_slot(self.field_kind(index));
                self.emit(Unresolved, [value, 0, 0]);
            }
            I::PutField(index) => {
                let (value, object) = (self.pop_slot(self.field_kind(index)), self.pop_slot(Kind::Reference));
                self.emit(Unresolved, [value, object, 0]);
            }
            I::New(_) => self.produce(1, Unresolved, [0; 2]),
            I::NewArray(_) | I::NewReferenceArray(_) => self.unary(Kind::Int, Kind::Reference, Unresolved),
            I::CheckCast(_) | I::InstanceOf(_) => self.unary(Kind::Reference, Kind::Int, Unresolved),
            I::NewMultiArray(_, rank) => {
                self.settle_stack();
                self.pop(rank.into());
                self.produce(1, Unresolved, [rank.into(), 0]);
                self.fresh_result = None;
            }
            I::Invoke(kind, index) => self.call(kind, index),
        }
    }

    fn field_kind(&self, index: u16) -> Kind {
        FieldType::of(self.body.pool.descriptor_of(index)).map_or(Kind::Reference, |ty| ty.kind())
    }

    fn constant<T: Stored>(&mut self, value: T) {
        self.push(T::TYPE.kind().slots(), Operand::Const(Slot::of(value).0 as i64));
    }

    fn load_constant(&mut self, index: u16, slots: u16) {
        match self.body.pool.get(index).and_then(resolve::number) {
            Some(bits) => self.push(slots, Operand::Const(bits.0 as i64)),
            None => self.produce(slots, Unresolved, [0; 2]),
        }
    }

    fn consume(&mut self, opcode: Opcode) {
        let object = self.pop_slot(Kind::Reference);
        self.emit(opcode, [object, 0, 0]);
    }

    fn unary(&mut self, from: Kind, to: Kind, opcode: Opcode) {
        let operand = self.pop_slot(from);
        self.produce(to.slots(), opcode, [operand, 0]);
    }

    fn narrow(&mut self, ty: FieldType) {
        let operand = self.pop_slot(Kind::Int);
        match ty {
            FieldType::Boolean => self.produce(1, IntAndImm, [operand, 1]),
            FieldType::Byte => self.produce(1, IntToByte, [operand, 0]),
            FieldType::Char => self.produce(1, IntToChar, [operand, 0]),
            _ => self.produce(1, IntToShort, [operand, 0]),
        }
    }

    fn binary(&mut self, kind: Kind, operation: BinaryOp) {
        let is_shift = matches!(operation, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr);
        let right_kind = if is_shift { Kind::Int } else { kind };
        let (right, left) = (self.pop(right_kind.slots()), self.pop_slot(kind));
        let constant = right
            .constant()
            .and_then(|bits| if right_kind == Kind::Int { Some(bits as i32) } else { bits.try_into().ok() });
        let (opcode, right) =
            constant.and_then(|constant| with_immediate(kind, operation, constant)).unwrap_or_else(|| {
                let family: &[Opcode] = match kind {
                    Kind::Long => &[
                        LongAdd, LongSub, LongMul, LongDiv, LongRem, LongShl, LongShr, LongUshr, LongAnd, LongOr,
                        LongXor,
                    ],
                    Kind::Float => &[FloatAdd, FloatSub, FloatMul, FloatDiv, FloatRem],
                    Kind::Double => &[DoubleAdd, DoubleSub, DoubleMul, DoubleDiv, DoubleRem],
                    _ => &[IntAdd, IntSub, IntMul, IntDiv, IntRem, IntShl, IntShr, IntUshr, IntAnd, IntOr, IntXor],
                };
                (family[operation as usize], self.slot_of(right))
            });
        self.produce(kind.slots(), opcode, [left, right]);
    }

    fn branch_on_constant(&mut self, condition: Condition, constant: i32, target: u16) {
        let value = self.pop_slot(Kind::Int);
        self.branch(
            [IfEqImm, IfNeImm, IfLtImm, IfGeImm, IfGtImm, IfLeImm][condition as usize],
            [value, constant],
            target,
        );
    }

    fn leave(&mut self, kind: Option<Kind>) {
        if !self.pairs_monitors {
            self.settle_stack();
            self.emit(CheckMonitors, [0; 3]);
        }
        if jdk::object::NEW.is(self.method) {
            self.emit(RegisterFinalizer, [self.shape.local(0), 0, 0]);
        }
        // `ireturn` narrows to the declared type, which code from `javac`, as the JDK's is, has already done.
        let result = self.method.summary().result;
        if let Some(ty) = result.filter(|ty| ty.size() < size_of::<i32>() && !self.method.class.loader.is_boot()) {
            self.narrow(ty);
        }
        let value = kind.map_or(FrameShape::argument(0), |kind| self.pop_slot(kind));
        if cfg!(not(target_arch = "x86_64")) && self.method.freezes_fields() {
            self.emit(Freeze, [0; 3]);
        }
        self.emit(if self.shape.synchronized { UnlockAndReturn } else { Return }, [value, self.shape.size(), 0]);
    }

    fn call(&mut self, kind: InvokeKind, index: u16) {
        let descriptor = self.body.pool.descriptor_of(index);
        let has_receiver = !matches!(kind, InvokeKind::Static | InvokeKind::Dynamic);
        let places: SmallVec<[_; 8]> = crate::objects::thread::argument_offsets(descriptor, has_receiver).collect();
        for &(offset, kind) in places.iter().skip(1).rev() {
            let (value, emitted) = (self.pop(kind.slots()), self.drafts.len());
            self.send(value, offset);
            if self.drafts.len() > emitted {
                self.pair_moves();
            }
        }
        let first = places.first().map_or(FrameShape::argument(0), |&(_, kind)| self.pop_slot(kind));
        match FieldType::of(descriptor::result(descriptor)) {
            Some(result) => self.produce(result.kind().slots(), CallUnlinked, [first, 0]),
            None => self.emit(CallUnlinked, [FrameShape::argument(0), first, 0]),
        }
    }

    /// Merges the last two instructions, if each moves one of this call's arguments.
    fn pair_moves(&mut self) {
        let is_move = |draft: &Draft| draft.opcode == Move && draft.bci == self.bci && draft.operands[0] > 0;
        if let [.., first, second] = self.drafts[..]
            && is_move(&first)
            && is_move(&second)
        {
            self.drafts.truncate(self.drafts.len() - 2);
            self.emit(MovePair, [first.operands[1], second.operands[1], first.operands[0] | second.operands[0] << 16]);
        }
    }
}

fn conversion(from: Kind, to: Kind) -> Opcode {
    match (from, to) {
        (Kind::Int, Kind::Long) => IntToLong,
        (Kind::Int, Kind::Float) => IntToFloat,
        (Kind::Int, _) => IntToDouble,
        // An int is the low half of its slot.
        (Kind::Long, Kind::Int) => Move,
        (Kind::Long, Kind::Float) => LongToFloat,
        (Kind::Long, _) => LongToDouble,
        (Kind::Float, Kind::Int) => FloatToInt,
        (Kind::Float, Kind::Long) => FloatToLong,
        (Kind::Float, _) => FloatToDouble,
        (_, Kind::Int) => DoubleToInt,
        (_, Kind::Long) => DoubleToLong,
        _ => DoubleToFloat,
    }
}

fn with_immediate(kind: Kind, operation: BinaryOp, constant: i32) -> Option<(Opcode, i32)> {
    use BinaryOp::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Ushr, Xor};
    let opcode = match (kind, operation) {
        (_, Sub) => return with_immediate(kind, Add, constant.checked_neg()?),
        (Kind::Int, Add) => IntAddImm,
        (Kind::Int, Mul) => IntMulImm,
        (Kind::Int, Div) if constant > 0 => IntDivImm,
        (Kind::Int, Rem) if constant > 0 => IntRemImm,
        (Kind::Int, Shl) => IntShlImm,
        (Kind::Int, Shr) => IntShrImm,
        (Kind::Int, Ushr) => IntUshrImm,
        (Kind::Int, And) => IntAndImm,
        (Kind::Int, Or) => IntOrImm,
        (Kind::Int, Xor) => IntXorImm,
        (Kind::Long, Add) => LongAddImm,
        (Kind::Long, Mul) => LongMulImm,
        (Kind::Long, Shl) => LongShlImm,
        (Kind::Long, Shr) => LongShrImm,
        (Kind::Long, Ushr) => LongUshrImm,
        (Kind::Long, And) => LongAndImm,
        _ => return None,
    };
    Some((opcode, constant))
}
