//! Folding questions about objects that are constants, or that the code has just made.

use std::mem::offset_of;

use rvm_abi::layout::ClassHeader;
use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::{FieldType, Kind};
use rvm_jit::host::ClassId;

use super::Simplifier;
use crate::host::{Literal, Trust};
use crate::ir::{Access, Op, Place, Value};

pub const MIRROR: i32 = offset_of!(ClassHeader, mirror) as i32;

impl Simplifier<'_> {
    pub fn length(&mut self, array: Value) -> Value {
        self.add(Op::Length, Kind::Int, &[array])
    }

    pub fn class_of(&mut self, object: Value) -> Value {
        self.add(Op::ClassOf, Kind::Int, &[object])
    }

    pub fn mirror_of(&mut self, class: Value) -> Value {
        self.add(Op::Metadata(MIRROR), Kind::Reference, &[class])
    }

    /// The class whose mirror this is, if it came from `mirror_of`.
    pub fn class_behind(&self, mirror: Value) -> Option<Value> {
        (self.graph[mirror].op == Op::Metadata(MIRROR)).then(|| self.graph.argument(mirror, 0))
    }

    pub(super) fn fold_query(&mut self, op: Op, operand: Value) -> Option<Value> {
        match (op, self.graph[operand].op) {
            (Op::ClassOf, _) => {
                let class = self.stamp(operand).exact_class()?;
                Some(self.graph.int(class.0 as i32))
            }
            (Op::Length, Op::NewArray(..)) => Some(self.graph.argument(operand, 0)),
            (Op::Length, Op::New(shape)) => Some(self.graph.int(self.graph[shape].fields().len() as i32)),
            (Op::Length, Op::Object(array)) => Some(self.graph.int(self.host.length(array)?)),
            (Op::Metadata(MIRROR), Op::Constant(class @ 1..)) => {
                Some(self.object(self.host.class(ClassId(class as u32)).mirror))
            }
            _ => None,
        }
    }

    /// Whether the instruction makes an object that no other value has referred to before.
    pub fn is_fresh(&self, value: Value) -> bool {
        match self.graph[value].op {
            Op::New(shape) => self.graph[shape].boxing.is_none(),
            op => matches!(op, Op::NewArray(..)),
        }
    }

    /// Whether two different values are sure to be different objects.
    pub(super) fn are_distinct(&self, one: Value, other: Value) -> bool {
        let is_older = |value: Value| matches!(self.graph[value].op, Op::Object(_) | Op::Parameter(_));
        let is_constant = |value: Value| self.constant_object(value).is_some();
        self.is_fresh(one) && (self.is_fresh(other) || is_older(other))
            || self.is_fresh(other) && is_older(one)
            || is_constant(one) && is_constant(other)
    }

    /// A literal read from a field with this trust.
    pub fn trusted_literal(&mut self, kind: Kind, literal: Literal, trust: Trust) -> Option<Value> {
        match (trust, literal) {
            (Trust::Stable(_), Literal::Bits(0)) => return None,
            (Trust::Stable(dimensions @ 1..), Literal::Object(array)) => {
                _ = self.stable_arrays.insert(array, dimensions)
            }
            _ => {}
        }
        Some(self.literal(kind, literal))
    }

    /// What a load reads, if that can never change.
    pub(super) fn constant_content(&mut self, access: Access, base: Value, index: Value) -> Option<Value> {
        if let Op::New(shape) = self.graph[base].op
            && let Some(boxing) = self.graph[shape].boxing
        {
            let is_the_value = matches!(access.place, Place::Field { holder, .. } if holder == boxing.class);
            return is_the_value.then(|| self.graph.argument(base, 0));
        }
        let object = self.constant_object(base)?;
        let class = self.host.class_of(object);
        // In code that cannot run, the object may be of any class.
        let (offset, trust) = match access.place {
            Place::Field { trust: Trust::Never, .. } => return None,
            Place::Field { holder, .. } if !self.host.is_subtype(class, holder) => return None,
            Place::Field { trust: Trust::CallSiteTarget, .. } => {
                return Some(self.object(self.host.assume_target(object)?));
            }
            Place::Field { offset, trust, .. } => (offset, trust),
            Place::Element => {
                let (dimensions, (ty, _)) = (*self.stable_arrays.get(&object)?, self.host.class(class).element?);
                let index = self
                    .known(index)
                    .filter(|index| (0..self.host.length(object).unwrap_or(0).into()).contains(index))?;
                if ty != access.ty && (ty, access.ty) != (FieldType::Boolean, FieldType::Byte) {
                    return None;
                }
                (u32::try_from(ARRAY_ELEMENTS + index as usize * ty.size()).ok()?, Trust::Stable(dimensions - 1))
            }
            _ => return None,
        };
        self.trusted_literal(access.ty.kind(), self.host.read(object, offset, access.ty), trust)
    }
}
