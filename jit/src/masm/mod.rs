//! The macro-assembler: all that templates and stubs know of a CPU.
//!
//! Operations take three operands, and a destination may be any of the sources. Every immediate and offset
//! is accepted; a back end keeps private registers to build those that it cannot encode. A 32-bit result
//! clears the upper half of its register, so an `int` that is not negative is also a valid index.

mod operands;
mod operations;

use dynasmrt::relocations::Relocation;

pub use crate::buffer::{Buffer, Label, Reach};
pub use crate::vectors::{Lanes, VectorOp, Vectors};
pub use operands::{Address, Operand, Reg, Scalar, Width};
pub use operations::{Atomic, Binary, Condition, Exit, Fence, FloatBinary, FloatUnary, Test, Unary};

/// Code depends on no address of its own, so it may be installed anywhere, at this alignment.
pub const CODE_ALIGNMENT: usize = 16;
/// About the size of an allocation buffer, and the furthest that AArch64 can encode.
pub const PREFETCH_DISTANCE: u32 = 32760;

/// A back end: its registers and its buffer. Its instructions are in the supertraits.
pub trait MacroAssembler: Memory + Integers + Floats + Control + Vectors {
    type Relocation: Relocation;

    /// The thread's `Context`.
    const CONTEXT: Reg;
    /// The frame pointer.
    const FRAME: Reg;
    /// Never holds a slot's value, so a template may use it at any time. It carries a result's bits, and the
    /// first argument of a helper. Only operations that say so clobber it.
    const SCRATCH: Reg;
    /// The method being called. Allocatable between calls.
    const METHOD: Reg;
    /// A helper's second and third arguments. Allocatable between calls.
    const DETAILS: [Reg; 2];
    /// The registers that may hold values, at least eight of each kind. No call preserves any.
    const GENERAL: u64;
    const FLOAT: u64;
    /// Whether an operation is shortest when its destination is its first source.
    const TWO_ADDRESS: bool;

    /// Whether the CPU has the operations that say they need this.
    fn has_extensions(&self) -> bool;

    fn buffer(&mut self) -> &mut Buffer;
    /// The code of a jump to this far from its own start. It is no longer than the code that sets up any call.
    fn jump_by(distance: i32) -> Vec<u8>;
    /// The shortest instruction that does nothing.
    const NO_OP: &[u8];
    /// Pads to a power of two with instructions that do nothing.
    fn align(&mut self, alignment: usize);

    /// The finished code, unless a branch is out of reach.
    fn finish(&mut self) -> Option<Vec<u8>> {
        self.buffer().finish::<Self::Relocation>()
    }

    fn offset(&mut self) -> usize {
        self.buffer().bytes.len()
    }

    fn bind(&mut self, label: Label) {
        self.buffer().dynamic_label(label);
    }

    fn label(&mut self) -> Label {
        self.buffer().label()
    }

    fn near_label(&mut self) -> Label {
        self.label().near()
    }
}

pub trait Memory {
    /// Copies bits between any two registers.
    fn copy(&mut self, width: Width, dst: Reg, src: Reg);
    /// Sets all 64 bits of any register.
    fn constant(&mut self, dst: Reg, bits: i64);
    fn load(&mut self, scalar: Scalar, dst: Reg, address: Address);
    fn store(&mut self, scalar: Scalar, address: Address, value: Operand);
    /// Computes an address. It may come between a call and `branch_if_threw`.
    fn address_of(&mut self, dst: Reg, address: Address);
    /// Starts to fetch the memory [`PREFETCH_DISTANCE`] beyond `base` into the second-level cache, if it exists.
    fn prefetch_ahead(&mut self, base: Reg);

    /// Marks the card of a reference that has just been stored.
    fn mark_card(&mut self, address: Address);
    fn branch_if_card_is_unmarked(&mut self, address: Address, target: Label);

    fn load_volatile(&mut self, scalar: Scalar, dst: Reg, address: Address);
    fn store_release(&mut self, scalar: Scalar, address: Address, value: Operand);
    fn store_volatile(&mut self, scalar: Scalar, address: Address, value: Operand);
    /// Leaves the old value in `SCRATCH`, which none of the operands may use.
    fn atomic(&mut self, op: Atomic, width: Width, address: Address);
    fn fence(&mut self, fence: Fence);
}

pub trait Integers {
    fn binary(&mut self, op: Binary, width: Width, dst: Reg, lhs: Reg, rhs: Operand);
    fn unary(&mut self, op: Unary, width: Width, dst: Reg, src: Reg);
    /// Extends a narrow value to 32 bits, or by its sign a `B32` to 64.
    fn extend(&mut self, from: Scalar, dst: Reg, src: Reg);
    /// 1 if the condition holds, otherwise 0.
    fn set_if(&mut self, condition: Condition, width: Width, dst: Reg, lhs: Reg, rhs: Operand);
    /// `yes` if the test holds, otherwise `no`. The test is not one of floats for equality, and takes no branch.
    fn select(&mut self, test: Test, dst: Reg, yes: Reg, no: Reg);
    /// `lcmp`.
    fn compare_longs(&mut self, dst: Reg, lhs: Reg, rhs: Reg);
}

pub trait Floats {
    fn float_binary(&mut self, op: FloatBinary, width: Width, dst: Reg, lhs: Reg, rhs: Reg);
    fn float_unary(&mut self, op: FloatUnary, width: Width, dst: Reg, src: Reg);
    /// `a * b + c`, rounded once. Needs `has_extensions`.
    fn fused_multiply_add(&mut self, width: Width, dst: Reg, a: Reg, b: Reg, c: Reg);
    /// `fcmpl`, `fcmpg`, `dcmpl` and `dcmpg`: `if_nan` is -1 or 1.
    fn compare_floats(&mut self, width: Width, dst: Reg, lhs: Reg, rhs: Reg, if_nan: i32);
    /// Java's conversion between two numeric types, of which at least one is in a floating-point register.
    fn convert(&mut self, to: Width, dst: Reg, from: Width, src: Reg);
}

pub trait Control {
    fn jump(&mut self, target: Label);
    fn branch(&mut self, test: Test, target: Label);
    /// Jumps to `targets[index]`, which exists. Clobbers `SCRATCH`, which may be the index.
    fn jump_table(&mut self, index: Reg, targets: &[Label]);

    /// Begins a method or a stub that will make calls, keeping its return address on the native stack.
    fn save_return_address(&mut self);
    /// Undoes `save_return_address`, before a jump to code that returns in this code's place.
    fn restore_return_address(&mut self);
    /// Forgets a stub's saved return address, so that `leave` returns from the method that called it.
    fn drop_return_address(&mut self);
    /// Lowers the frame pointer and returns to the saved return address.
    fn leave(&mut self, frame_size: i32, exit: Exit);
    /// Calls the entry of the method in `METHOD`.
    fn call_method(&mut self);
    fn jump_to_method(&mut self);
    fn call_register(&mut self, target: Reg);
    fn jump_to_register(&mut self, target: Reg);
    fn call_stub(&mut self, stub: u32);
    fn jump_to_stub(&mut self, stub: u32);
    /// Tests how the call just made ended.
    fn branch_if_threw(&mut self, target: Label);
    /// Calls the `HelperFn` or `NativeFn` in `METHOD`. Leaves the value in `SCRATCH` and the status in the
    /// first of `DETAILS`. It and `enter_from_vm` keep `Context::return_addresses`.
    fn call_vm(&mut self);
    /// Emits a whole `EnterFn`.
    fn enter_from_vm(&mut self);
}
