//! The interpreter's instructions.
//!
//! Unless a comment says otherwise, `a` is the slot that receives the result, and `b` and `c` are the slots of
//! the operands, all as offsets from the frame pointer. An `Imm` form has a constant in `c`. A branch compares
//! `a` with `b`, and has the address of its target in `c`.

use std::ops::Deref;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU8};

use rvm_abi::layout::Position;
use rvm_classfile::FieldType;

use crate::base::memory::{Ptr, Slice};
use crate::execution::runtime::call_site::Link;
use crate::objects::heap::Place;
use crate::objects::thread::{FramePointer, OpHeader};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
#[rustfmt::skip]
pub enum Opcode {
    Move,
    /// Copies `a` and `b` to the two offsets packed in `c`.
    MovePair,
    /// The value's low half is `b`, and its high half `c`.
    Const,

    IntAdd, IntSub, IntMul, IntDiv, IntRem, IntShl, IntShr, IntUshr, IntAnd, IntOr, IntXor,
    IntAddImm, IntMulImm, IntDivImm, IntRemImm, IntShlImm, IntShrImm, IntUshrImm, IntAndImm, IntOrImm, IntXorImm,
    LongAdd, LongSub, LongMul, LongDiv, LongRem, LongShl, LongShr, LongUshr, LongAnd, LongOr, LongXor,
    LongAddImm, LongMulImm, LongShlImm, LongShrImm, LongUshrImm, LongAndImm,
    FloatAdd, FloatSub, FloatMul, FloatDiv, FloatRem,
    DoubleAdd, DoubleSub, DoubleMul, DoubleDiv, DoubleRem,
    IntNeg, LongNeg, FloatNeg, DoubleNeg,
    IntToLong, IntToFloat, IntToDouble, LongToFloat, LongToDouble,
    FloatToInt, FloatToLong, FloatToDouble, DoubleToInt, DoubleToLong, DoubleToFloat,
    IntToByte, IntToChar, IntToShort,
    LongCompare, FloatCompareLow, FloatCompareHigh, DoubleCompareLow, DoubleCompareHigh,

    IfEq, IfNe, IfLt, IfGe, IfGt, IfLe,
    /// These have the constant in `b`.
    IfEqImm, IfNeImm, IfLtImm, IfGeImm, IfGtImm, IfLeImm,
    IfNull, IfNotNull, IfSame, IfNotSame,
    Goto,
    /// Heads a loop: polls, and counts `c` down to the iteration that enters compiled code.
    Loop,
    /// A `Goto` whose target is a `Loop`, which it performs too.
    GotoLoop,
    /// The key is in `a`, and `c` is the address of a [`Switch`].
    TableSwitch, LookupSwitch,
    /// Ends a constructor of final fields, on a CPU that may reorder stores.
    Freeze,
    /// Ends `Object`'s constructor, whose receiver is in `a`.
    RegisterFinalizer,
    /// Returns `a`. `b` is the size of the frame.
    Return,
    /// Locks the receiver in `a`, or the class.
    LockFrame,
    UnlockAndReturn,
    Throw,

    /// The array is in `b` and the index in `c`. A store takes its value from `a`.
    LoadByte, LoadChar, LoadShort, LoadInt, LoadLong, LoadReference,
    StoreByte, StoreShort, StoreInt, StoreLong, StoreReference,
    ArrayLength,
    MonitorEnter, MonitorExit,
    /// For a method whose monitors do not provably pair up: the same, keeping count, and the check before a return.
    CountedEnter, CountedExit, CheckMonitors,
    /// Gives a debugger its turn: before each bytecode, with flags in `c`, and once as a method starts.
    Probe, EntryProbe,

    /// An instruction whose constant-pool entry is yet to be resolved. It becomes one of those below.
    Unresolved,
    /// The object is in `b`, and `c` is the offset. A write takes its value from `a`.
    GetByte, GetChar, GetShort, GetInt, GetLong, GetReference,
    PutByte, PutShort, PutInt, PutLong, PutReference,
    /// `c` is the address of the value.
    GetStaticInt, GetStaticLong, GetStaticReference, PutStaticInt,
    /// For the remaining types, and volatiles: `c` is the address of the `Field`.
    GetField, PutField, GetStatic, PutStatic,
    /// `c` is the address of the class. The object or length is in `b`.
    Mirror, New, NewArray, CheckCast, InstanceOf,
    /// The lengths start at `a`, and there are `b` of them.
    NewMultiArray,
    /// Shows the frame before a bytecode runs.
    Trace,

    /// Copies `b` to the first argument; earlier instructions have placed the rest. `c` holds the [`Link`].
    CallUnlinked = OpHeader::FIRST_CALL, CallStatic, CallDirect, CallVirtual, CallDynamic,
}

#[repr(C)]
pub struct Op {
    header: OpHeader,
    pub a: i32,
    pub b: i32,
    c: AtomicI32,
}

impl Deref for Op {
    type Target = OpHeader;

    #[inline(always)]
    fn deref(&self) -> &OpHeader {
        &self.header
    }
}

pub struct Switch {
    pub default: OpPointer,
    /// Sorted by key, and consecutive in a table switch.
    pub cases: Slice<(i32, OpPointer)>,
}

impl Op {
    pub(super) fn new(opcode: Opcode, vacant: u8, bci: u16, [a, b, c]: [i32; 3]) -> Self {
        Self { header: OpHeader { opcode: AtomicU8::new(opcode as u8), vacant, bci }, a, b, c: AtomicI32::new(c) }
    }

    #[inline(always)]
    pub(super) fn opcode(&self) -> Opcode {
        // SAFETY: only opcodes are ever stored.
        unsafe { std::mem::transmute::<u8, Opcode>(self.opcode.load(Acquire)) }
    }

    #[inline(always)]
    pub(super) fn c(&self) -> i32 {
        self.c.load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn set_c(&self, c: i32) {
        self.c.store(c, Relaxed);
    }

    /// Whether it runs only as the method starts, and not when control comes back to the first bytecode.
    pub(super) fn is_prologue(&self) -> bool {
        matches!(self.opcode(), Opcode::LockFrame | Opcode::EntryProbe)
    }

    /// # Safety
    /// The opcode must be one whose `c` is the address of a `T`.
    #[inline(always)]
    pub(super) unsafe fn operand<T>(&self) -> Ptr<T> {
        // SAFETY: the caller vouches for the type, and the method's class keeps the operand loaded.
        unsafe { Ptr::at(self.c() as u32) }
    }

    /// # Safety
    /// The opcode must be one whose `c` is the address of a static field or constant cell of this type.
    #[inline(always)]
    pub(super) unsafe fn place(&self, ty: FieldType) -> Place {
        // SAFETY: the caller vouches for it.
        unsafe { Place::at(self.c() as usize, ty) }
    }

    /// A thread that sees the new opcode sees its operand. Racing threads write the same pair.
    pub(super) fn quicken(&self, opcode: Opcode, c: u32) {
        self.set_c(c as i32);
        self.opcode.store(opcode as u8, Release);
    }

    pub fn link(&self) -> Option<Link> {
        link_of(self.opcode(), self.c() as u32)
    }

    /// Links a call, unless another thread has, and returns the link that stands.
    pub fn set_link(&self, link: Link) -> Link {
        let (opcode, address) = match link {
            Link::Static(method) => (Opcode::CallStatic, method.address()),
            Link::Direct(method) => (Opcode::CallDirect, method.address()),
            Link::Virtual(site) => (Opcode::CallVirtual, site.address()),
            Link::Dynamic(site) => (Opcode::CallDynamic, site.address()),
        };
        let winner =
            self.c.compare_exchange(0, address as i32, Release, Acquire).map_or_else(|other| other as u32, |_| address);
        self.quicken(opcode, winner);
        self.link().expect("just linked")
    }
}

fn link_of(opcode: Opcode, operand: u32) -> Option<Link> {
    // SAFETY: each opcode is paired with its kind of operand, which the method's class keeps loaded.
    unsafe {
        match opcode {
            Opcode::CallStatic => Some(Link::Static(Ptr::at(operand))),
            Opcode::CallDirect => Some(Link::Direct(Ptr::at(operand))),
            Opcode::CallVirtual => Some(Link::Virtual(Ptr::at(operand))),
            Opcode::CallDynamic => Some(Link::Dynamic(Ptr::at(operand))),
            _ => None,
        }
    }
}

/// What resolving an instruction made of it, kept so that it can be done again without the work.
#[derive(Clone, Copy)]
pub struct Rewrite {
    pub op: OpPointer,
    opcode: Opcode,
    operand: u32,
}

impl Rewrite {
    /// `None` unless the instruction has a symbolic reference, and has been rewritten.
    pub fn of(op: OpPointer) -> Option<Self> {
        let opcode = op.opcode();
        let is_rewritten = opcode > Opcode::Unresolved && !matches!(opcode, Opcode::Trace | Opcode::CallUnlinked);
        is_rewritten.then(|| Self { op, opcode, operand: op.c() as u32 })
    }

    pub fn link(self) -> Option<Link> {
        link_of(self.opcode, self.operand)
    }

    pub fn is_applied(self) -> bool {
        self.op.opcode() == self.opcode && self.op.c() as u32 == self.operand
    }

    pub fn apply(self) {
        match self.link() {
            Some(link) => _ = self.op.set_link(link),
            None => self.op.quicken(self.opcode, self.operand),
        }
    }

    /// The method must not be running.
    pub fn undo(self) {
        self.op.quicken(if self.op.is_call() { Opcode::CallUnlinked } else { Opcode::Unresolved }, 0);
    }
}

pub type OpPointer = Ptr<Op>;

impl OpPointer {
    /// The instruction that a frame is at.
    ///
    /// # Safety
    /// It must be an interpreted frame that has stored its position.
    #[inline(always)]
    pub unsafe fn of(frame: FramePointer) -> Self {
        // SAFETY: such a frame's position is the address of an instruction.
        unsafe { Self::at(frame.position().0) }
    }

    #[inline(always)]
    pub fn position(self) -> Position {
        Position(self.address())
    }

    /// # Safety
    /// Control must be able to fall through this instruction.
    #[inline(always)]
    pub(super) unsafe fn next(self) -> Self {
        // SAFETY: verified code never runs off its end.
        unsafe { Self::at(self.address() + size_of::<Op>() as u32) }
    }
}
