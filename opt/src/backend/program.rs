//! The code as a list of instructions over variables, each of which is defined once.

use std::ops::Range;

use rvm_abi::calls::REGISTER_ARGUMENTS;
use rvm_classfile::Kind;
use rvm_jit::masm::{MacroAssembler, Reg};
use rvm_jit::stubs::{argument_registers, spare_registers};
use smallvec::SmallVec;

use super::select::Mode;
use crate::ir::{StateId, Value};

/// The registers of a CPU.
pub struct Machine {
    pub general: u64,
    pub float: u64,
    pub scratch: Reg,
    pub details: [Reg; 2],
    pub arguments: [Reg; REGISTER_ARGUMENTS],
    /// They have no role in calling a helper.
    pub spare: [Reg; 5],
    pub is_two_address: bool,
}

impl Machine {
    pub fn of<M: MacroAssembler>() -> Self {
        Self {
            general: M::GENERAL,
            float: M::FLOAT,
            scratch: M::SCRATCH,
            details: M::DETAILS,
            arguments: argument_registers::<M>(),
            spare: spare_registers::<M, 5>(),
            is_two_address: M::TWO_ADDRESS,
        }
    }

    pub fn registers_for(&self, kind: Kind) -> u64 {
        if is_float(kind) { self.float } else { self.general }
    }
}

pub fn is_float(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Double)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable(pub u32);

impl Variable {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub variable: Variable,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Read from a register.
    Use,
    /// Read from this register, by a call.
    UseFixed(Reg),
    /// Read from a register or a slot. If the instruction is a call, that is after it.
    Anywhere,
    /// As `Anywhere`, for a dead local that keeps its object.
    Kept,
    /// Written to a register after all have been read.
    Define,
    /// Written to a register that no other operand has.
    DefineEarly,
    DefineFixed(Reg),
}

impl Role {
    pub fn defines(self) -> bool {
        matches!(self, Self::Define | Self::DefineEarly | Self::DefineFixed(_))
    }

    pub fn needs_register(self) -> bool {
        matches!(self, Self::Use | Self::UseFixed(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Defines the arguments that come in registers.
    Entry,
    /// Copies its input, perhaps a constant, to a register of either kind.
    Copy,
    /// Writes its input above the frame.
    Argument(u16),
    /// Does what its node says.
    Node(Mode),
}

#[derive(Clone, Copy, Debug)]
pub enum Input {
    /// An index into the program's operands.
    Operand(u32),
    Constant(Value),
}

pub struct Instruction {
    pub form: Form,
    pub node: Value,
    /// Those of the inputs, then the result and any temporaries, then those of the state.
    pub operands: Range<u32>,
    pub inputs: SmallVec<[Input; 4]>,
    pub state: Option<StateId>,
    /// It takes every register.
    pub is_call: bool,
    pub may_collect: bool,
}

#[derive(Default)]
pub struct Block {
    pub instructions: Range<usize>,
    pub predecessors: SmallVec<[usize; 2]>,
    pub successors: SmallVec<[usize; 2]>,
    pub phis: Vec<Variable>,
    /// For the phis of its only successor.
    pub arguments: Vec<Variable>,
    pub frequency: f32,
    /// The header of the innermost loop that holds it.
    pub header: Option<usize>,
    /// Of a header: the block after its loop's last.
    pub loop_end: Option<usize>,
}

#[derive(Default)]
pub struct Program {
    /// Only back edges lead backwards, and each loop is one run.
    pub blocks: Vec<Block>,
    pub instructions: Vec<Instruction>,
    pub operands: Vec<Operand>,
    /// By variable.
    pub kinds: Vec<Kind>,
    /// By value.
    pub variables: Vec<Option<Variable>>,
    /// The frame's first words, which hold what the code is given.
    pub parameter_words: u32,
}

impl Program {
    pub fn operand_range(&self, instruction: usize) -> Range<usize> {
        let Range { start, end } = self.instructions[instruction].operands;
        start as usize..end as usize
    }

    pub fn operands_of(&self, instruction: usize) -> &[Operand] {
        &self.operands[self.operand_range(instruction)]
    }
}
