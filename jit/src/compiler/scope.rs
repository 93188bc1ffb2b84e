//! The method being compiled and those inlined into it.
//!
//! An inlined method's slots lie exactly where its frame would, so templates work in it unchanged, and a
//! safepoint turns it into a real frame by writing its header.

use rvm_abi::layout::FrameShape;
use rvm_classfile::FieldType;

use super::model::Locals;
use super::plan::Plan;
use super::value::SlotIndex;
use crate::host::{MethodId, MethodInfo};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The index in the compilation's list of scopes.
    pub index: u32,
    pub method: MethodId,
    pub shape: FrameShape,
    pub result: Option<FieldType>,
    pub is_static: bool,
    pub freezes_fields: bool,
    pub plan: &'a Plan,
    /// The slot of the first local.
    pub base: SlotIndex,
    /// The join of the first block. The others follow, and then the one that returns lead to.
    pub first_join: usize,
    pub caller: Option<Caller>,
    /// How many scopes enclose this one.
    pub depth: u8,
}

#[derive(Clone, Copy)]
pub struct Caller {
    pub scope: u32,
    pub bci: u16,
    /// Where the first argument was, and the result goes.
    pub result: SlotIndex,
}

/// An instruction, with enough of its surroundings to emit more code for it later.
#[derive(Clone, Copy)]
pub struct Site {
    pub scope: u32,
    pub bci: u16,
    /// The outermost method's region, which says where exceptions go.
    pub region: u16,
}

impl<'a> Scope<'a> {
    /// An outermost scope.
    pub fn new(method: MethodId, info: &MethodInfo, plan: &'a Plan) -> Self {
        let MethodInfo { synchronized, is_static, result, freezes_fields, .. } = *info;
        let shape = FrameShape { max_locals: plan.max_locals, max_stack: plan.max_stack, synchronized };
        Self {
            index: 0,
            method,
            is_static,
            shape,
            result,
            freezes_fields,
            plan,
            base: 0,
            first_join: 0,
            caller: None,
            depth: 0,
        }
    }

    pub fn stack_base(&self) -> SlotIndex {
        self.base + SlotIndex::from(self.shape.max_locals)
    }

    /// The slot at the frame pointer: the first argument of a call, or the first local of an inlined method.
    pub fn end(&self) -> SlotIndex {
        self.base + (self.shape.size() / FrameShape::SLOT) as SlotIndex
    }

    pub fn locals(&self, mask: u64) -> Locals {
        Locals { base: self.base, mask: mask & Locals::bit(self.shape.max_locals).wrapping_sub(1) }
    }

    pub fn exit_join(&self) -> usize {
        self.first_join + self.plan.blocks.len()
    }
}
