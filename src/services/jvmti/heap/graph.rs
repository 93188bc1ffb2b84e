//! The heap as JVMTI describes it: roots, and references that each have a kind. The world must be stopped.

use std::ops::ControlFlow;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use rvm_abi::layout::FrameShape;
use rvm_classfile::{FieldType, Flow, Kind};

use crate::execution::loading::loaded_classes;
use crate::objects::heap::{GLOBALS, Ref};
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, FieldRef, Shape};
use crate::objects::thread::{Frame, Thread, World, is_debuggable};

/// How an object is reached.
#[derive(Clone, Copy)]
pub enum Edge {
    Class,
    Field(i32),
    Element(i32),
    Loader,
    Signers,
    ProtectionDomain,
    Interface,
    StaticField(i32),
    Superclass,
    Global,
    SystemClass,
    Monitor,
    Local { thread: Ref, depth: i32, frame: Frame, slot: i32 },
    Thread,
    OtherRoot,
}

impl Edge {
    /// Its `jvmtiHeapReferenceKind`.
    pub fn kind(self) -> i32 {
        match self {
            Self::Class => 1,
            Self::Field(_) => 2,
            Self::Element(_) => 3,
            Self::Loader => 4,
            Self::Signers => 5,
            Self::ProtectionDomain => 6,
            Self::Interface => 7,
            Self::StaticField(_) => 8,
            Self::Superclass => 10,
            Self::Global => 21,
            Self::SystemClass => 22,
            Self::Monitor => 23,
            Self::Local { .. } => 24,
            Self::Thread => 26,
            Self::OtherRoot => 27,
        }
    }
}

/// Is told what a traversal finds, and may end it.
pub trait Visitor {
    /// Returns whether to go on to the object's own references.
    fn reference(&mut self, edge: Edge, referrer: Option<Ref>, object: Ref) -> ControlFlow<(), bool>;
    /// After the object's references.
    fn contents(&mut self, _fields: &mut FieldIndices, _object: Ref) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// JVMTI numbers a class's fields after those of all its interfaces and superclasses.
#[derive(Default)]
pub struct FieldIndices(HashMap<ClassRef, Rc<[(i32, FieldRef)]>>);

impl FieldIndices {
    /// An instance's fields, or a mirror's static ones.
    pub fn of(&mut self, object: Ref) -> impl Iterator<Item = (i32, FieldRef)> + use<> {
        let is_mirror = object.class().shape == Shape::Mirror;
        let class = if is_mirror { ClassRef::from_mirror(object) } else { object.class() };
        let all = self.0.entry(class).or_insert_with(|| {
            let first: usize = class.all_interfaces().map(|interface| interface.fields.len()).sum();
            let lineage: Vec<ClassRef> = class.lineage().collect();
            (first as i32..).zip(lineage.iter().rev().flat_map(|holder| holder.fields.pointers())).collect()
        });
        let all = all.clone();
        let is_wanted = move |field: FieldRef| {
            if is_mirror { field.is_static() && field.class == class } else { !field.is_static() }
        };
        (0..all.len()).map(move |index| all[index]).filter(move |&(_, field)| is_wanted(field))
    }
}

/// Visits what is reachable from `start`, or else from the roots.
pub fn traverse(world: &World, start: Option<Ref>, visitor: &mut impl Visitor) {
    _ = try_traverse(world, start, visitor);
}

fn try_traverse(world: &World, start: Option<Ref>, visitor: &mut impl Visitor) -> ControlFlow<()> {
    let (mut seen, mut pending) = (HashSet::new(), Vec::from_iter(start));
    seen.extend(start.map(Ref::address));
    let (mut edges, mut referrer) = (if start.is_none() { roots(world) } else { Vec::new() }, None);
    let mut fields = FieldIndices::default();
    loop {
        for (edge, object) in edges {
            if visitor.reference(edge, referrer, object)? && seen.insert(object.address()) {
                pending.push(object);
            }
        }
        if let Some(object) = referrer {
            visitor.contents(&mut fields, object)?;
        }
        let Some(next) = pending.pop() else { return ControlFlow::Continue(()) };
        (edges, referrer) = (references_of(&mut fields, next), Some(next));
    }
}

fn references_of(fields: &mut FieldIndices, object: Ref) -> Vec<(Edge, Ref)> {
    let mut edges = Vec::new();
    let is_mirror = object.class().shape == Shape::Mirror;
    if is_mirror {
        let class = ClassRef::from_mirror(object);
        let superclass = class.superclass.filter(|parent| parent.superclass.is_some());
        edges.push((Edge::Superclass, superclass.map(|parent| parent.mirror())));
        edges.push((Edge::Loader, class.loader.object()));
        edges.push((Edge::ProtectionDomain, object.get(&jdk::class::PROTECTION_DOMAIN)));
        edges.push((Edge::Signers, object.get(&jdk::class::SIGNERS)));
        edges.extend(class.interfaces.iter().map(|interface| (Edge::Interface, Some(interface.mirror()))));
    } else {
        edges.push((Edge::Class, Some(object.class().mirror())));
    }
    if object.element_type() == Some(FieldType::Reference) {
        edges.extend((0..).map(Edge::Element).zip(object.references()));
    }
    for (index, field) in fields.of(object).filter(|(_, field)| field.ty == FieldType::Reference) {
        edges.push((if is_mirror { Edge::StaticField(index) } else { Edge::Field(index) }, field.read(object).get()));
    }
    edges.into_iter().filter_map(|(edge, target)| Some((edge, target?))).collect()
}

fn roots(world: &World) -> Vec<(Edge, Ref)> {
    let mut roots: Vec<_> = GLOBALS.lock().slots().filter_map(|slot| Some((Edge::Global, slot.get()?))).collect();
    // A loader holds its classes through the VM, and not in any field.
    let kind_of = |class: ClassRef| if class.loader.is_boot() { Edge::SystemClass } else { Edge::OtherRoot };
    roots.extend(loaded_classes().map(|class| (kind_of(class), class.mirror())));
    for thread in &world.threads {
        let Some(object) = thread.object() else { continue };
        roots.push((Edge::Thread, object));
        roots.extend(thread.held_locks().into_iter().map(|lock| (Edge::Monitor, lock)));
        roots.extend(thread.roots.borrow().slots().filter_map(|slot| Some((Edge::OtherRoot, slot.get()?))));
        add_frames(thread, object, &mut roots);
    }
    roots
}

fn add_frames(thread: &Thread, object: Ref, roots: &mut Vec<(Edge, Ref)>) {
    for (depth, frame) in (0..).zip(thread.frames()).filter(|(_, frame)| !frame.method.runs_natively()) {
        let Some(body) = frame.method.body() else { continue };
        let (state, shape): (_, FrameShape) =
            (Flow::of(&body).frame_at(&body, frame.bci()), frame.method.frame_shape());
        let is_throwing = matches!(frame.position().as_compiled(), Some((_, rvm_abi::layout::SafepointKind::Throwing)));
        let live = if is_throwing { &state.live_in_handlers } else { &state.live };
        for slot in (0..shape.max_locals).filter(|&slot| state.locals[usize::from(slot)] == Some(Kind::Reference)) {
            if frame.is_interpreted() || is_debuggable() || live[usize::from(slot)] {
                // SAFETY: the frame has kept a reference in that local.
                let local =
                    unsafe { frame.peek_reference(shape.local(slot)).and_then(|bits| Ref::new(bits.0 as usize)) };
                roots.extend(
                    local.map(|local| (Edge::Local { thread: object, depth, frame, slot: slot.into() }, local)),
                );
            }
        }
    }
    // These include the fields of objects that escape analysis has removed.
    for frame in thread.optimised_frames() {
        roots.extend(frame.roots().into_iter().flatten().filter_map(|slot| Some((Edge::OtherRoot, slot.get()?))));
    }
}
