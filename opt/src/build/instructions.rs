//! Each bytecode instruction, and those that only compute.

use rvm_abi::calls::{Helper, Trap};
use rvm_classfile::{BinaryOp, Constant, FieldType, Instruction, Kind};
use rvm_jit::masm::{Binary, Condition, FloatBinary, FloatUnary, Scalar, Unary};

use super::Parser;
use crate::ir::{OnThrow, Op, Target, Value};

fn is_float(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Double)
}

impl Parser<'_, '_> {
    pub fn translate(&mut self, instruction: Instruction<'_>) {
        use Instruction::*;
        if self.builder.request.stresses_guards
            && matches!(instruction, If(..) | IfNull(..) | IfCompare(..) | IfSame(..))
        {
            self.state_before();
        }
        match instruction {
            Nop => {}
            Null => self.push_bits(Kind::Reference, 0),
            Int(value) => self.push_bits(Kind::Int, value.into()),
            Long(value) => self.push_bits(Kind::Long, value),
            Float(value) => self.push_bits(Kind::Float, value.to_bits().into()),
            Double(value) => self.push_bits(Kind::Double, value.to_bits() as i64),
            Ldc(index) | Ldc2(index) => self.load_constant(index),

            Load(kind, index) => self.frame.push(kind, self.frame.locals[usize::from(index)]),
            Store(kind, index) => {
                let local = usize::from(index);
                self.frame.locals[local..local + usize::from(kind.slots())].fill(Value::NONE);
                self.frame.locals[local] = self.frame.pop(kind);
            }
            Increment(index, amount) => {
                let local = &mut self.frame.locals[usize::from(index)];
                *local = self.ir.with_constant(rvm_jit::masm::Binary::Add, *local, amount.into());
            }
            Pop | Pop2 | Dup | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2 | Swap => {
                let (popped, pushed) = instruction.shuffle(self.host.pool(self.method)).expect("a shuffle");
                let (base, top) = (self.frame.stack.len() - popped, self.frame.stack.len());
                for &slot in pushed {
                    self.frame.stack.push(self.frame.stack[base + usize::from(slot)]);
                }
                self.frame.stack.drain(base..top);
            }

            Instruction::Binary(kind, op) => self.arithmetic(kind, op),
            Negate(kind) if is_float(kind) => self.map_top(kind, Op::FloatUnary(FloatUnary::Negate), kind),
            Negate(kind) => self.map_top(kind, Op::Unary(Unary::Negate), kind),
            Convert(Kind::Int, Kind::Long) => self.map_top(Kind::Int, Op::Extend(Scalar::B32), Kind::Long),
            Convert(Kind::Long, Kind::Int) => self.map_top(Kind::Long, Op::Truncate, Kind::Int),
            Convert(from, to) => self.map_top(from, Op::Convert, to),
            Narrow(ty) => self.map_top(Kind::Int, Op::Extend(ty.into()), Kind::Int),
            Compare(kind, if_nan) => {
                let (rhs, lhs) = (self.frame.pop(kind), self.frame.pop(kind));
                let order = self.ir.add(Op::Compare(if_nan), Kind::Int, &[lhs, rhs]);
                self.push(order);
            }

            If(relation, target) | IfNull(relation, target) => {
                let value = self.frame.pop(Kind::Int);
                let predicate = self.ir.compare_with(value, relation.into(), 0);
                self.branch(predicate, target);
            }
            IfCompare(relation, target) | IfSame(relation, target) => {
                let (rhs, lhs) = (self.frame.pop(Kind::Int), self.frame.pop(Kind::Int));
                self.branch(crate::ir::Predicate::compare(lhs, relation.into(), rhs), target);
            }
            Goto(target) => self.go_to(target),
            Switch(switch) => self.switch(switch),
            Jsr(_) | Ret(_) => unreachable!("subroutines are expanded when a method is prepared"),

            GetField(index) | GetStatic(index) | PutField(index) | PutStatic(index) => {
                self.access_field(&instruction, index)
            }
            ArrayLoad(ty) => self.array_load(ty),
            ArrayStore(ty) => self.array_store(ty),
            ArrayLength => {
                self.check_non_null(self.frame.peek(1));
                self.map_top(Kind::Reference, Op::Length, Kind::Int);
            }
            New(_) | NewArray(_) | NewReferenceArray(_) | NewMultiArray(..) => self.allocate(&instruction),
            CheckCast(index) => self.check_cast(index),
            InstanceOf(index) => self.instance_of(index),
            MonitorEnter => self.monitor_enter(),
            MonitorExit => self.monitor_exit(),

            Invoke(kind, index) => self.invoke(kind, index),
            Return(kind) => self.return_value(kind),
            Throw => {
                self.check_non_null(self.frame.peek(1));
                self.throw(self.frame.peek(1));
            }
        }
    }

    fn push_bits(&mut self, kind: Kind, bits: i64) {
        let value = self.ir.graph.constant(kind, bits);
        self.push(value);
    }

    fn map_top(&mut self, from: Kind, op: Op, to: Kind) {
        let operand = self.frame.pop(from);
        let result = self.ir.add(op, to, &[operand]);
        self.push(result);
    }

    fn load_constant(&mut self, index: u16) {
        let pool = self.host.pool(self.method);
        let kind = match pool.get(index) {
            Some(Constant::Integer(value)) => return self.translate(Instruction::Int(value)),
            Some(Constant::Long(value)) => return self.translate(Instruction::Long(value)),
            Some(Constant::Float(value)) => return self.translate(Instruction::Float(value)),
            Some(Constant::Double(value)) => return self.translate(Instruction::Double(value)),
            Some(Constant::Dynamic { .. }) => Kind::of(pool.descriptor_of(index)).expect("a constant has a type"),
            _ => Kind::Reference,
        };
        let Some(constant) = self.host.constant(self.method, index) else { return self.unresolved() };
        let value = self.ir.literal(kind, self.host.literal(constant));
        self.push(value);
    }

    fn arithmetic(&mut self, kind: Kind, op: BinaryOp) {
        let right = op.right_operand(kind);
        if !is_float(kind) && matches!(op, BinaryOp::Div | BinaryOp::Rem) {
            let is_not_zero = self.ir.compare_with(self.frame.peek(right.slots().into()), Condition::NotEqual, 0);
            self.check(is_not_zero, Trap::DivisionByZero, Self::no_details);
        }
        let (rhs, lhs) = (self.frame.pop(right), self.frame.pop(kind));
        let remainder = if kind == Kind::Float { Helper::FloatRemainder } else { Helper::DoubleRemainder };
        let op = match FloatBinary::of(op) {
            _ if !is_float(kind) => Op::Binary(op.into()),
            Some(op) => Op::FloatBinary(op),
            None => Op::Call(Target::Leaf(remainder), OnThrow::Continue),
        };
        let result = self.ir.add(op, kind, &[lhs, rhs]);
        self.push(result);
    }

    /// An `int` as a field or a result of this type holds it.
    pub fn narrowed(&mut self, value: Value, ty: FieldType) -> Value {
        match ty {
            FieldType::Boolean => self.ir.with_constant(Binary::And, value, 1),
            FieldType::Byte | FieldType::Char | FieldType::Short => {
                self.ir.add(Op::Extend(ty.into()), Kind::Int, &[value])
            }
            _ => value,
        }
    }
}
