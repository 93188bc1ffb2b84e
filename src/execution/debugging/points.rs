//! Breakpoints and watchpoints. A method that has one, or that may touch a watched field, is held in the interpreter.

use parking_lot::Mutex;
use rvm_classfile::Instruction;

use super::Owner;
use crate::execution::interpreter::probe;
use crate::execution::loading::resolve;
use crate::execution::tiering::leaving;
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef, StorageRef};
use crate::objects::thread::World;

/// It changes only while the world is stopped, so a method is prepared wholly before a change or wholly after it.
static POINTS: Mutex<Vec<(Point, Owner)>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Point {
    Break(MethodRef, u16),
    Watch { field: FieldRef, writes: bool },
}

impl Point {
    pub fn class(self) -> ClassRef {
        match self {
            Self::Break(method, _) => method.class,
            Self::Watch { field, .. } => field.class,
        }
    }

    /// A field is matched by name, since the reference to it may not have been resolved.
    fn flag_at(self, method: MethodRef, bci: u16, instruction: &Instruction<'_>) -> i32 {
        match (self, resolve::field_access(instruction)) {
            (Self::Break(..), _) if self == Self::Break(method, bci) => probe::BREAK,
            (Self::Watch { field, writes }, Some((index, _, is_write))) if writes == is_write => {
                let member = method.class.pool().member(index);
                if (member.name, member.descriptor) == (field.name(), field.descriptor()) { probe::WATCH } else { 0 }
            }
            _ => 0,
        }
    }

    /// Brings the probes of the methods that it concerns up to date.
    fn refresh(self, world: &World) {
        let methods: Vec<MethodRef> = match self {
            Self::Break(method, _) => vec![method],
            Self::Watch { .. } => leaving::all_methods().collect(),
        };
        for method in methods {
            if let Some(prepared) = method.prepared().load() {
                leaving::set_held(world, method, prepared.arm_probes(method));
            }
        }
    }
}

/// What the probe of an instruction must look into.
pub fn probe_flags(method: MethodRef, bci: u16, instruction: &Instruction<'_>) -> i32 {
    POINTS.lock().iter().fold(0, |flags, (point, _)| flags | point.flag_at(method, bci, instruction))
}

pub fn owners_of(point: Point) -> Vec<Owner> {
    POINTS.lock().iter().filter(|(other, _)| *other == point).map(|&(_, owner)| owner).collect()
}

/// Returns false if the owner has it already.
pub fn add_point(world: &World, point: Point, owner: Owner) -> bool {
    let is_new = !POINTS.lock().contains(&(point, owner));
    if is_new {
        POINTS.lock().push((point, owner));
        point.refresh(world);
    }
    is_new
}

/// Returns whether there were any.
pub fn remove_points(world: &World, is_unwanted: impl Fn(Point, Owner) -> bool) -> bool {
    let removed: Vec<_> = POINTS.lock().extract_if(.., |(point, owner)| is_unwanted(*point, *owner)).collect();
    for (point, _) in &removed {
        point.refresh(world);
    }
    !removed.is_empty()
}

/// These storages are about to be unloaded.
pub fn forget_points(is_dead: impl Fn(StorageRef) -> bool) {
    POINTS.lock().retain(|(point, _)| !is_dead(point.class().storage));
}
