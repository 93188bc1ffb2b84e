//! States: the interpreter's frames, in terms of values.

use rvm_abi::layout::FrameShape;
use rvm_abi::sites::Resume;
use rvm_jit::host::MethodId;

use super::{ShapeId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub u32);

/// The method being compiled, or one inlining of another.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub method: MethodId,
    pub shape: FrameShape,
    pub caller: Option<Origin>,
    pub depth: u8,
}

/// A bytecode instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub scope: ScopeId,
    pub bci: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateId(pub u32);

#[derive(Clone, Debug)]
pub struct State {
    pub origin: Origin,
    pub resume: Resume,
    pub caller: Option<StateId>,
    /// The live slots of the frame, counted from its first local.
    pub values: Vec<(u16, Value)>,
    /// Of the operand stack.
    pub depth: u16,
    /// The locals that are dead, but keep their objects as in the interpreter.
    pub kept: u64,
    pub skipped_lock: bool,
    /// Only in the innermost state: what each `Op::Virtual` of the whole chain stands for here.
    pub objects: Vec<StateObject>,
}

#[derive(Clone, Debug)]
pub struct StateObject {
    pub object: Value,
    pub contents: Contents,
    /// The locks on it that the code has not taken.
    pub locks: u16,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    Fields(ShapeId, Vec<Value>),
    /// It has been allocated after all.
    Real(Value),
}

impl Contents {
    pub fn values(&self) -> &[Value] {
        match self {
            Self::Fields(_, fields) => fields,
            Self::Real(value) => std::slice::from_ref(value),
        }
    }

    pub fn values_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Fields(_, fields) => fields,
            Self::Real(value) => std::slice::from_mut(value),
        }
    }
}

impl State {
    /// The values that this frame and its objects name, without those of its callers.
    pub fn own_values(&self) -> impl Iterator<Item = Value> {
        let in_objects = self.objects.iter().flat_map(|object| object.contents.values().iter().copied());
        self.values.iter().map(|&(_, value)| value).chain(in_objects)
    }

    pub fn own_values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let in_objects = self.objects.iter_mut().flat_map(|object| object.contents.values_mut());
        self.values.iter_mut().map(|(_, value)| value).chain(in_objects)
    }
}
