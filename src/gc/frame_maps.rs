//! Which slots of a frame at a safepoint hold references. Neither tier stores this: it is worked out from the
//! method's type flow the first time that a frame is found at a position.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use parking_lot::Mutex;
use rvm_abi::layout::{FrameShape, SafepointKind};
use rvm_classfile::{Flow, Instruction, Kind};

use crate::objects::heap::{Ref, RootSlot, Slot};
use crate::objects::metadata::{MethodRef, StorageRef};
use crate::objects::thread::{Activation, Frame, OptimisedFrame, argument_offsets, is_debuggable};

/// A compiled frame lets go of its dead references once this many collections have found one at the same position.
/// By then `java` would have compiled the method too, and a loop may be waiting for the object to go.
const SIGHTINGS_TO_RELEASE: u32 = 1000;

static MAPS: LazyLock<Mutex<FrameMaps>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub struct FrameMaps {
    by_position: HashMap<(MethodRef, u32), FrameMap>,
    /// That of the collection in progress.
    pressure: Pressure,
    /// The weak roots among the frames that have been visited since `take_weak_roots`.
    weak_roots: Vec<RootSlot>,
}

/// How badly a collection needs the objects in dead locals.
#[derive(Clone, Copy, Default)]
pub(super) enum Pressure {
    #[default]
    None,
    Allocation,
    Exhaustion,
}

/// Offsets from the frame pointer.
#[derive(Default)]
struct FrameMap {
    references: Box<[i32]>,
    /// The reference locals that a compiled frame has not kept.
    dead: Box<[i32]>,
    /// The reference locals that a compiled frame has kept past their last use. Code may still read one for an operand
    /// that is a copy of it, so they become weak roots rather than null.
    kept: Box<[i32]>,
    /// How many collections have found a frame here.
    sightings: u32,
    last_sighted: Option<u64>,
}

pub(super) fn with_maps<R>(action: impl FnOnce(&mut FrameMaps) -> R) -> R {
    action(&mut MAPS.lock())
}

/// Nulls what a compiled frame has not kept, so that it can become an interpreted one.
pub fn clear_dead_locals(frame: Frame) {
    let mut maps = MAPS.lock();
    for &offset in &maps.by_position.entry(key(frame)).or_insert_with(|| work_out(frame)).dead {
        // SAFETY: the slot is a reference local of this frame.
        unsafe { frame.pointer.set_slot(offset, Slot(0)) };
    }
}

/// The objects that a frame holds, in dead locals too. The world must be stopped.
pub fn references_in(activation: Activation) -> Vec<Ref> {
    let frame = match activation {
        Activation::Plain(frame) => frame,
        Activation::Optimised(frame) => return frame.roots().into_iter().flatten().filter_map(RootSlot::get).collect(),
    };
    let mut maps = MAPS.lock();
    let map = maps.by_position.entry(key(frame)).or_insert_with(|| work_out(frame));
    // SAFETY: the slot is in the frame's map.
    map.references.iter().chain(&map.kept).filter_map(|&offset| unsafe { frame.pointer.root(offset) }.get()).collect()
}

/// Visits each slot of the frame that the collector might.
pub fn for_each_reference(frame: Frame, mut visit: impl FnMut(RootSlot)) {
    let mut maps = MAPS.lock();
    let map = maps.by_position.entry(key(frame)).or_insert_with(|| work_out(frame));
    for &offset in map.references.iter().chain(&map.kept) {
        // SAFETY: the slot is in the frame's map.
        visit(unsafe { frame.pointer.root(offset) });
    }
}

pub(super) fn set_pressure(pressure: Pressure) {
    MAPS.lock().pressure = pressure;
}

impl FrameMaps {
    /// Visits the frame's strong roots, and sets its weak ones aside.
    pub fn visit_roots(&mut self, frame: Frame, mut visit: impl FnMut(RootSlot)) {
        let map = self.by_position.entry(key(frame)).or_insert_with(|| work_out(frame));
        for &offset in &map.references {
            // SAFETY: the slot is in the frame's map.
            visit(unsafe { frame.pointer.root(offset) });
        }
        if map.kept.is_empty() {
            return;
        }
        let is_new_sighting = map.last_sighted.replace(super::epoch()) != Some(super::epoch());
        match self.pressure {
            Pressure::Allocation if is_new_sighting => map.sightings = map.sightings.saturating_add(1),
            Pressure::Exhaustion => map.sightings = SIGHTINGS_TO_RELEASE,
            Pressure::Allocation | Pressure::None => {}
        }
        // SAFETY: the slot is in the frame's map.
        let kept = map.kept.iter().map(|&offset| unsafe { frame.pointer.root(offset) });
        if map.sightings < SIGHTINGS_TO_RELEASE { kept.for_each(visit) } else { self.weak_roots.extend(kept) }
    }

    /// The same for optimised code, which has its own maps.
    pub fn visit_optimised(&mut self, frame: OptimisedFrame, mut visit: impl FnMut(RootSlot)) {
        let ([live, kept], sightings) = (frame.roots(), &frame.code.sightings);
        live.for_each(&mut visit);
        if kept.len() == 0 {
            return;
        }
        match self.pressure {
            Pressure::Allocation => sightings.store(sightings.load(Relaxed).saturating_add(1), Relaxed),
            Pressure::Exhaustion => sightings.store(SIGHTINGS_TO_RELEASE, Relaxed),
            Pressure::None => {}
        }
        if sightings.load(Relaxed) < SIGHTINGS_TO_RELEASE { kept.for_each(visit) } else { self.weak_roots.extend(kept) }
    }

    pub fn take_weak_roots(&mut self) -> Vec<RootSlot> {
        std::mem::take(&mut self.weak_roots)
    }

    pub fn forget(&mut self, is_dead: impl Fn(StorageRef) -> bool) {
        self.by_position.retain(|(method, _), _| !is_dead(method.class.storage));
    }
}

fn key(frame: Frame) -> (MethodRef, u32) {
    (frame.method, frame.position().0)
}

fn work_out(frame: Frame) -> FrameMap {
    let (method, position, shape) = (frame.method, frame.position(), frame.method.frame_shape());
    let Some(body) = method.body().filter(|_| !method.runs_natively()) else {
        let arguments =
            argument_offsets(method.descriptor(), !method.is_static()).filter(|&(_, kind)| kind == Kind::Reference);
        return FrameMap {
            references: arguments.map(|(offset, _)| offset - shape.size()).collect(),
            ..FrameMap::default()
        };
    };
    let flow = Flow::of(&body);
    let state = flow.frame_at(&body, frame.bci());
    // An interpreted frame keeps a dead local's object until the slot is reused.
    let (safepoint, vacant, live) = match position.as_compiled() {
        Some((_, SafepointKind::Throwing)) => (SafepointKind::Throwing, 0, Some(&state.live_in_handlers)),
        Some((_, safepoint)) => (safepoint, 0, Some(&state.live)),
        None => {
            let op = frame.op();
            (if op.is_call() { SafepointKind::Calling } else { SafepointKind::Before }, op.vacant, None)
        }
    };
    // So does debuggable code.
    let live = live.filter(|_| !is_debuggable());
    let depth = match safepoint {
        SafepointKind::Before => state.stack.len(),
        SafepointKind::Calling => {
            state.stack.len()
                - usize::from(Instruction::decode(body.code.bytecode, frame.bci()).0.stack_effect(body.pool).0)
        }
        SafepointKind::Throwing => 0,
    };
    let references = |kinds: &[Option<Kind>]| -> Vec<u16> {
        (0..=u16::MAX).zip(kinds).filter(|(_, kind)| **kind == Some(Kind::Reference)).map(|(index, _)| index).collect()
    };
    let held = match (live, safepoint) {
        (Some(_), SafepointKind::Throwing) if method.keeps_dead_references() => {
            flow.held_references_at(&body, frame.bci()).1
        }
        (Some(_), _) if method.keeps_dead_references() => flow.held_references_at(&body, frame.bci()).0,
        _ => 0,
    };
    let (mut slots, mut dead, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for index in references(&state.locals) {
        let offset = shape.local(index);
        if live.is_none_or(|live| live[usize::from(index)]) {
            slots.push(offset);
        } else if held.unbounded_shr(index.into()) & 1 != 0 {
            kept.push(offset);
        } else {
            dead.push(offset);
        }
    }
    let operands =
        references(&state.stack[..depth]).into_iter().filter(|&depth| vacant.unbounded_shr(depth.into()) & 1 == 0);
    slots.extend(operands.map(|depth| shape.operand(depth)));
    slots.extend(shape.synchronized.then_some(FrameShape::LOCK));
    FrameMap { references: slots.into(), dead: dead.into(), kept: kept.into(), ..FrameMap::default() }
}
