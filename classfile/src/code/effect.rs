//! What each instruction does to the operand stack.

use super::Instruction;
use crate::file::pool::tag;
use crate::{ConstantPool, FieldType, Kind, descriptor};

#[derive(Clone, Copy)]
pub(crate) enum Effect {
    /// Pops so many slots, and may push a value.
    Compute(u16, Option<Kind>),
    Shuffle(Shuffle),
}

/// A rearrangement of slots that does not depend on their contents.
#[derive(Clone, Copy)]
pub(crate) struct Shuffle {
    pub popped: u8,
    /// The popped slots to push again, with 0 the deepest.
    pub pushed: &'static [u8],
}

impl Shuffle {
    #[inline]
    pub fn apply<T: Copy>(self, stack: &mut Vec<T>) {
        let (base, top) = (stack.len() - usize::from(self.popped), stack.len());
        for &slot in self.pushed {
            stack.push(stack[base + usize::from(slot)]);
        }
        stack.drain(base..top);
    }
}

impl Instruction<'_> {
    /// The slots popped and the slots pushed.
    #[inline(always)]
    pub fn stack_effect(&self, pool: ConstantPool) -> (u16, u16) {
        match self.effect(pool) {
            Effect::Compute(popped, result) => (popped, result.map_or(0, Kind::slots)),
            Effect::Shuffle(shuffle) => (shuffle.popped.into(), shuffle.pushed.len() as u16),
        }
    }

    /// For an instruction that only rearranges slots: how many it pops, and which it pushes again, with 0 the deepest.
    pub fn shuffle(&self, pool: ConstantPool) -> Option<(usize, &'static [u8])> {
        let Effect::Shuffle(Shuffle { popped, pushed }) = self.effect(pool) else { return None };
        Some((popped.into(), pushed))
    }

    #[inline(always)]
    pub(crate) fn effect(&self, pool: ConstantPool) -> Effect {
        use Instruction::*;

        let pop = |slots| Effect::Compute(slots, None);
        let push = |popped, kind| Effect::Compute(popped, Some(kind));
        let shuffle = |popped, pushed| Effect::Shuffle(Shuffle { popped, pushed });
        let field = |index| Kind::of(pool.descriptor_of(index)).unwrap_or(Kind::Reference);
        match *self {
            Nop | Increment(..) | Goto(_) | Ret(_) | Return(None) => pop(0),
            Null | New(_) | Jsr(_) => push(0, Kind::Reference),
            Int(_) => push(0, Kind::Int),
            Long(_) => push(0, Kind::Long),
            Float(_) => push(0, Kind::Float),
            Double(_) => push(0, Kind::Double),
            Ldc(index) | Ldc2(index) => match pool.tag(index) {
                Some(tag::INTEGER) => push(0, Kind::Int),
                Some(tag::LONG) => push(0, Kind::Long),
                Some(tag::FLOAT) => push(0, Kind::Float),
                Some(tag::DOUBLE) => push(0, Kind::Double),
                Some(tag::DYNAMIC) => push(0, field(index)),
                _ => push(0, Kind::Reference),
            },
            Load(kind, _) => push(0, kind),
            Store(kind, _) | Return(Some(kind)) => pop(kind.slots()),
            ArrayLoad(element) => push(2, element.kind()),
            ArrayStore(element) => pop(2 + element.kind().slots()),
            ArrayLength | Narrow(_) | InstanceOf(_) => push(1, Kind::Int),
            Pop => shuffle(1, &[]),
            Pop2 => shuffle(2, &[]),
            Dup => shuffle(1, &[0, 0]),
            DupX1 => shuffle(2, &[1, 0, 1]),
            DupX2 => shuffle(3, &[2, 0, 1, 2]),
            Dup2 => shuffle(2, &[0, 1, 0, 1]),
            Dup2X1 => shuffle(3, &[1, 2, 0, 1, 2]),
            Dup2X2 => shuffle(4, &[2, 3, 0, 1, 2, 3]),
            Swap => shuffle(2, &[1, 0]),
            Binary(kind, op) => push(kind.slots() + op.right_operand(kind).slots(), kind),
            Negate(kind) => push(kind.slots(), kind),
            Convert(from, to) => push(from.slots(), to),
            Compare(kind, _) => push(2 * kind.slots(), Kind::Int),
            If(..) | IfNull(..) | Switch(_) | Throw | MonitorEnter | MonitorExit => pop(1),
            IfCompare(..) | IfSame(..) => pop(2),
            GetStatic(index) => push(0, field(index)),
            PutStatic(index) => pop(field(index).slots()),
            GetField(index) => push(1, field(index)),
            PutField(index) => pop(1 + field(index).slots()),
            Invoke(kind, index) => {
                let descriptor::Summary { parameter_slots, result } = descriptor::summary(pool.descriptor_of(index));
                Effect::Compute(parameter_slots.saturating_add(kind.has_receiver().into()), result.map(FieldType::kind))
            }
            NewArray(_) | NewReferenceArray(_) | CheckCast(_) => push(1, Kind::Reference),
            NewMultiArray(_, dimensions) => push(dimensions.into(), Kind::Reference),
        }
    }
}
