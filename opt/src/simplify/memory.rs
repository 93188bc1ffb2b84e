//! What the heap is known to hold, so that a load need not be repeated.
//!
//! Stores are never moved or dropped, so releasing needs no care. Whatever acquires forgets all that can change.

use rvm_classfile::FieldType;
use rvm_jit::intrinsics::Ordering;
use rvm_jit::masm::Binary;

use super::Simplifier;
use crate::host::Trust;
use crate::ir::{Access, Graph, Op, Place, Target, Value};

/// The oldest entries go beyond this, which keeps compilation linear.
const CAPACITY: usize = 40;

#[derive(Clone, Default)]
pub struct Memory(pub Vec<Entry>);

#[derive(Clone, Copy)]
pub struct Entry {
    pub access: Access,
    pub base: Value,
    pub index: Value,
    pub value: Value,
}

impl Entry {
    fn is_for(&self, access: Access, base: Value, index: Value) -> bool {
        self.base == base && self.index == index && self.access == access
    }
}

/// Whether only a constructor writes there.
fn is_final(access: Access) -> bool {
    matches!(access.place, Place::Field { trust: Trust::Final, .. })
}

fn is_primitive_element(access: Access) -> bool {
    access.place == Place::Element && access.ty != FieldType::Reference
}

fn is_remembered(access: Access) -> bool {
    access.ordering == Ordering::Plain && !matches!(access.place, Place::Char | Place::Raw | Place::RawBytes)
}

impl Memory {
    pub fn get(&self, access: Access, base: Value, index: Value) -> Option<Value> {
        self.0.iter().rev().find(|entry| entry.is_for(access, base, index)).map(|entry| entry.value)
    }

    fn insert(&mut self, entry: Entry) {
        if self.0.len() == CAPACITY {
            self.0.drain(..CAPACITY / 4);
        }
        self.0.push(entry);
    }

    pub fn forget_changeable(&mut self) {
        self.0.retain(|entry| is_final(entry.access));
    }
}

/// What some instructions may write.
#[derive(Default)]
pub struct Effects {
    /// Any place but a trusted final field.
    pub is_anywhere: bool,
    is_any_primitive_element: bool,
    pub places: Vec<(Place, FieldType)>,
}

impl Effects {
    pub fn of(graph: &Graph, nodes: impl Iterator<Item = Value>) -> Self {
        let mut effects = Self::default();
        for value in nodes {
            let written = match graph[value].op {
                Op::Store(Access { place: Place::Char | Place::RawBytes, ordering: Ordering::Plain, .. }) => {
                    (Place::Element, FieldType::Byte)
                }
                Op::Store(access) if is_remembered(access) => (access.place, access.ty),
                Op::CopyElements(ty) => (Place::Element, ty),
                Op::Call(Target::Native { takes_objects: true, .. }, _) => {
                    effects.is_any_primitive_element = true;
                    continue;
                }
                op => {
                    effects.is_anywhere |= is_barrier(op);
                    continue;
                }
            };
            if !effects.places.contains(&written) {
                effects.places.push(written);
            }
        }
        effects
    }

    pub fn writes(&self, access: Access) -> bool {
        self.places.contains(&(access.place, access.ty))
            || self.is_any_primitive_element && is_primitive_element(access)
    }

    /// Whether a load might read something else after them.
    pub fn may_change(&self, access: Access) -> bool {
        !is_remembered(access) || self.is_anywhere && !is_final(access) || self.writes(access)
    }
}

/// Whether anything may have changed afterwards.
fn is_barrier(op: Op) -> bool {
    match op {
        Op::Load(access) => access.ordering != Ordering::Plain,
        Op::Store(access) => access.ordering != Ordering::Plain || access.place == Place::Raw,
        // As on `java`, a loop that waits for a plain field with any fence in it sees the change.
        Op::Fence(_) => true,
        Op::Call(target, _) => !matches!(target, Target::Leaf(_) | Target::Native { .. }),
        _ => matches!(op, Op::Atomic(..) | Op::Lock | Op::VectorLoop(_)),
    }
}

impl Simplifier<'_> {
    pub(super) fn known_content(&mut self, access: Access, base: Value, index: Value) -> Option<Value> {
        self.constant_content(access, base, index).or_else(|| self.memory.get(access, base, index))
    }

    pub(super) fn note_effects(&mut self, value: Value) {
        let node = &self.graph[value];
        match (node.op, &node.arguments[..]) {
            (op, _) if is_barrier(op) => self.memory.forget_changeable(),
            (Op::Load(access), &[base, index]) if is_remembered(access) => {
                self.memory.insert(Entry { access, base, index, value })
            }
            (Op::Store(access), &[base, index, value]) if is_remembered(access) => {
                let mut memory = std::mem::take(&mut self.memory);
                memory.0.retain(|entry| entry.access != access || !self.may_overlap(entry, base, index));
                memory.insert(Entry { access, base, index, value });
                self.memory = memory;
            }
            (Op::Store(_), _) => self.forget_elements(FieldType::Byte),
            (Op::CopyElements(ty), _) => self.forget_elements(ty),
            (Op::Call(Target::Native { takes_objects: true, .. }, _), _) => {
                self.memory.0.retain(|entry| !is_primitive_element(entry.access))
            }
            _ => {}
        }
    }

    fn forget_elements(&mut self, ty: FieldType) {
        self.memory.0.retain(|entry| entry.access != Access::plain(Place::Element, ty));
    }

    fn may_overlap(&self, entry: &Entry, base: Value, index: Value) -> bool {
        let split = |index: Value| match self.graph.bits(index) {
            Some(constant) => (Value::NONE, constant),
            None => self.as_binary(index, Binary::Add).unwrap_or((index, 0)),
        };
        let ((one, offset), (other, other_offset)) = (split(entry.index), split(index));
        let indices_differ = one == other && offset != other_offset;
        !indices_differ && (entry.base == base || !self.are_distinct(entry.base, base))
    }

    /// Keeps what every predecessor of the current block knows, in phis where they know different values.
    pub fn merge_memories(&mut self, memories: &[&Memory]) {
        let mut merged = Memory::default();
        let mut inputs = Vec::with_capacity(memories.len());
        for entry in &memories[0].0 {
            inputs.clear();
            inputs.extend(memories.iter().map_while(|memory| memory.get(entry.access, entry.base, entry.index)));
            if inputs.len() == memories.len() {
                merged.0.push(Entry { value: self.merge_values(&inputs), ..*entry });
            }
        }
        self.memory = merged;
    }
}
