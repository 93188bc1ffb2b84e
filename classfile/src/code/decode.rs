//! The one decoder of bytecode (JVMS §6.5), shared by the verifier and by everything that trusts it.

use super::{BinaryOp, Condition, Instruction, InvokeKind, Switch, opcode};
use crate::file::bytes::{Reader, Truncated};
use crate::{FieldType, Kind};

/// Why bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("Instruction runs past the end of the code")]
    Truncated,
    #[error("Bad instruction")]
    Opcode,
    #[error("Illegal target of jump or branch")]
    Target,
    #[error("Illegal primitive array type")]
    ArrayType,
    #[error("Bad switch table")]
    Switch,
}

impl From<Truncated> for DecodeError {
    #[inline]
    fn from(_: Truncated) -> Self {
        Self::Truncated
    }
}

// Each family of opcodes lists its members in one of these orders.
const KINDS: [Kind; 5] = Kind::ALL;
const ELEMENTS: [FieldType; 8] = {
    use FieldType::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};
const NEW_ARRAY_TYPES: [FieldType; 8] = {
    use FieldType::*;
    [Boolean, Char, Float, Double, Byte, Short, Int, Long]
};
const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};
const ARITHMETIC: [BinaryOp; 5] = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Div, BinaryOp::Rem];
const BITWISE: [BinaryOp; 6] =
    [BinaryOp::Shl, BinaryOp::Shr, BinaryOp::Ushr, BinaryOp::And, BinaryOp::Or, BinaryOp::Xor];

impl<'a> Instruction<'a> {
    /// The instruction at `bci` of verified code, and the offset of the next.
    #[inline(always)]
    pub fn decode(bytecode: &'a [u8], bci: u16) -> (Self, u16) {
        match read::<false>(bytecode, bci) {
            Ok(decoded) => decoded,
            Err(error) => unverified(bci, error),
        }
    }

    /// As [`decode`](Self::decode), for any bytes shorter than 64 KB. Targets lie within the code, and keys ascend.
    #[inline(always)]
    pub fn try_decode(bytecode: &'a [u8], bci: u16) -> Result<(Self, u16), DecodeError> {
        read::<true>(bytecode, bci)
    }
}

#[cold]
fn unverified(bci: u16, error: DecodeError) -> ! {
    panic!("unverified code at offset {bci}: {error}")
}

// Inlining fuses this match with the caller's, so no `Instruction` is ever built in memory.
#[inline(always)]
fn read<const CHECKED: bool>(bytecode: &[u8], bci: u16) -> Result<(Instruction<'_>, u16), DecodeError> {
    use Instruction::*;

    let mut reader = Reader::new(bytecode);
    reader.take(bci.into())?;
    let opcode = reader.u8()?;
    let nth = |first: u8| usize::from(opcode - first);
    let near = |reader: &mut Reader| target::<CHECKED>(bytecode, bci, (reader.u16()? as i16).into());
    let far = |reader: &mut Reader| target::<CHECKED>(bytecode, bci, reader.u32()? as i32);
    // A quarter of all instructions are these, and a plain test is easier to predict than the jump below.
    if let index @ 0..4 = opcode.wrapping_sub(opcode::ALOAD_0) {
        return Ok((Load(Kind::Reference, index.into()), bci.wrapping_add(1)));
    }
    let instruction = match opcode {
        0x00 => Nop,
        opcode::ACONST_NULL => Null,
        0x02..=0x08 => Int(i32::from(opcode) - 0x03),
        0x09..=0x0A => Long((opcode - 0x09).into()),
        0x0B..=0x0D => Float((opcode - 0x0B).into()),
        0x0E..=0x0F => Double((opcode - 0x0E).into()),
        0x10 => Int((reader.u8()? as i8).into()),
        0x11 => Int((reader.u16()? as i16).into()),
        0x12 => Ldc(reader.u8()?.into()),
        0x13 => Ldc(reader.u16()?),
        0x14 => Ldc2(reader.u16()?),
        0x15..=0x19 => Load(KINDS[nth(0x15)], reader.u8()?.into()),
        0x1A..=0x2D => Load(KINDS[nth(0x1A) / 4], nth(0x1A) as u16 % 4),
        0x2E..=0x35 => ArrayLoad(ELEMENTS[nth(0x2E)]),
        0x36..=0x3A => Store(KINDS[nth(0x36)], reader.u8()?.into()),
        0x3B..=0x4E => Store(KINDS[nth(0x3B) / 4], nth(0x3B) as u16 % 4),
        0x4F..=0x56 => ArrayStore(ELEMENTS[nth(0x4F)]),
        0x57 => Pop,
        0x58 => Pop2,
        0x59 => Dup,
        0x5A => DupX1,
        0x5B => DupX2,
        0x5C => Dup2,
        0x5D => Dup2X1,
        0x5E => Dup2X2,
        0x5F => Swap,
        0x60..=0x73 => Binary(KINDS[nth(0x60) % 4], ARITHMETIC[nth(0x60) / 4]),
        0x74..=0x77 => Negate(KINDS[nth(0x74)]),
        0x78..=0x83 => Binary(KINDS[nth(0x78) % 2], BITWISE[nth(0x78) / 2]),
        0x84 => Increment(reader.u8()?.into(), (reader.u8()? as i8).into()),
        0x85..=0x90 => {
            // Each kind converts to the three others, in order.
            let (from, other) = (nth(0x85) / 3, nth(0x85) % 3);
            Convert(KINDS[from], KINDS[other + usize::from(other >= from)])
        }
        0x91..=0x93 => Narrow([FieldType::Byte, FieldType::Char, FieldType::Short][nth(0x91)]),
        0x94 => Compare(Kind::Long, 0),
        0x95..=0x96 => Compare(Kind::Float, [-1, 1][nth(0x95)]),
        0x97..=0x98 => Compare(Kind::Double, [-1, 1][nth(0x97)]),
        0x99..=0x9E => If(CONDITIONS[nth(0x99)], near(&mut reader)?),
        0x9F..=0xA4 => IfCompare(CONDITIONS[nth(0x9F)], near(&mut reader)?),
        0xA5..=0xA6 => IfSame(CONDITIONS[nth(0xA5)], near(&mut reader)?),
        opcode::GOTO => Goto(near(&mut reader)?),
        opcode::JSR => Jsr(near(&mut reader)?),
        opcode::RET => Ret(reader.u8()?.into()),
        opcode::TABLESWITCH | opcode::LOOKUPSWITCH => {
            let (switch, next) = switch::<CHECKED>(bytecode, bci)?;
            return Ok((Switch(switch), next));
        }
        0xAC..=0xB0 => Return(Some(KINDS[nth(0xAC)])),
        0xB1 => Return(None),
        0xB2 => GetStatic(reader.u16()?),
        0xB3 => PutStatic(reader.u16()?),
        0xB4 => GetField(reader.u16()?),
        0xB5 => PutField(reader.u16()?),
        0xB6 => Invoke(InvokeKind::Virtual, reader.u16()?),
        0xB7 => Invoke(InvokeKind::Special, reader.u16()?),
        0xB8 => Invoke(InvokeKind::Static, reader.u16()?),
        0xB9 => Invoke(InvokeKind::Interface, (reader.u32()? >> 16) as u16),
        0xBA => Invoke(InvokeKind::Dynamic, (reader.u32()? >> 16) as u16),
        0xBB => New(reader.u16()?),
        0xBC => {
            // The type codes start at 4.
            let index = usize::from(reader.u8()?.wrapping_sub(4));
            NewArray(*NEW_ARRAY_TYPES.get(index).ok_or(DecodeError::ArrayType)?)
        }
        0xBD => NewReferenceArray(reader.u16()?),
        0xBE => ArrayLength,
        0xBF => Throw,
        0xC0 => CheckCast(reader.u16()?),
        0xC1 => InstanceOf(reader.u16()?),
        0xC2 => MonitorEnter,
        0xC3 => MonitorExit,
        opcode::WIDE => match (reader.u8()?, reader.u16()?) {
            (widened @ 0x15..=0x19, slot) => Load(KINDS[usize::from(widened - 0x15)], slot),
            (widened @ 0x36..=0x3A, slot) => Store(KINDS[usize::from(widened - 0x36)], slot),
            (0x84, slot) => Increment(slot, reader.u16()? as i16),
            (opcode::RET, slot) => Ret(slot),
            _ => return Err(DecodeError::Opcode),
        },
        0xC5 => NewMultiArray(reader.u16()?, reader.u8()?),
        0xC6..=0xC7 => IfNull(CONDITIONS[nth(0xC6)], near(&mut reader)?),
        opcode::GOTO_W => Goto(far(&mut reader)?),
        opcode::JSR_W => Jsr(far(&mut reader)?),
        _ => return Err(DecodeError::Opcode),
    };
    Ok((instruction, reader.offset() as u16))
}

#[inline]
fn target<const CHECKED: bool>(bytecode: &[u8], bci: u16, offset: i32) -> Result<u16, DecodeError> {
    let target = u32::from(bci).wrapping_add_signed(offset);
    if CHECKED && target as usize >= bytecode.len() { Err(DecodeError::Target) } else { Ok(target as u16) }
}

#[inline(never)]
fn switch<const CHECKED: bool>(bytecode: &[u8], bci: u16) -> Result<(Switch<'_>, u16), DecodeError> {
    let mut reader = Reader::new(bytecode);
    reader.take(bci.into())?;
    let is_table = reader.u8()? == opcode::TABLESWITCH;
    reader.take(opcode::switch_padding(bci.into()))?;
    let default = target::<CHECKED>(bytecode, bci, reader.u32()? as i32)?;
    let (low, size) = if is_table {
        let (low, high) = (reader.u32()? as i32, reader.u32()? as i32);
        if low > high {
            return Err(DecodeError::Switch);
        }
        (low, (high.abs_diff(low) as usize + 1) * 4)
    } else {
        (0, reader.u32()? as usize * 8)
    };
    let switch = Switch { rows: reader.take(size)?, low, bci, default, is_table };
    if CHECKED {
        for (_, offset) in switch.offsets() {
            target::<true>(bytecode, bci, offset)?;
        }
        if !switch.offsets().is_sorted_by(|a, b| a.0 < b.0) {
            return Err(DecodeError::Switch);
        }
    }
    Ok((switch, reader.offset() as u16))
}
