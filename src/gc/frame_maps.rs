//! Which slots of a stopped frame hold references. Neither tier stores this: it is worked out from the
//! method's type flow the first time that a frame is found at a position.

use std::sync::LazyLock;

use hashbrown::HashMap;
use parking_lot::Mutex;
use rvm_classfile::{Flow, Instruction, Kind};
use rvm_jit::layout::{FrameShape, Stop};

use crate::heap::{RootSlot, Slot};
use crate::interpreter::OpPointer;
use crate::metadata::{MethodRef, StorageRef};
use crate::runtime::argument_places;
use crate::thread::{Frame, World};

/// A compiled frame lets go of its dead references once this many collections have found one at the same position.
/// By then `java` would have compiled the method too, and a loop may be waiting for the object to go.
const SIGHTINGS_TO_RELEASE: u32 = 1000;

static MAPS: LazyLock<Mutex<FrameMaps>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub struct FrameMaps(HashMap<(MethodRef, u32), FrameMap>);

/// Offsets from the frame pointer.
#[derive(Default)]
struct FrameMap {
    references: Box<[i32]>,
    /// The reference locals that a compiled frame has not kept.
    dead: Box<[i32]>,
    /// The `references` that a compiled frame has kept, but will never read.
    kept: Box<[i32]>,
    /// How many collections have found a frame here, and the epoch of the last.
    sightings: (u32, u64),
}

pub(super) fn with_maps<R>(action: impl FnOnce(&mut FrameMaps) -> R) -> R {
    action(&mut MAPS.lock())
}

/// Nulls what a compiled frame has not kept, so that it can become an interpreted one.
pub fn clear_dead_locals(frame: Frame) {
    MAPS.lock().of(frame).dead.iter().for_each(|&offset| frame.pointer.set_slot(offset, Slot(0)));
}

/// Nulls the dead references that compiled frames have kept for long enough, or all of them if memory is exhausted.
pub(super) fn release_dead_references(world: &World, is_exhausted: bool) {
    let (mut maps, epoch) = (MAPS.lock(), super::epoch());
    let frames = world.threads.iter().flat_map(|thread| thread.frames());
    for frame in frames.filter(|frame| !frame.is_interpreted() && frame.method.keeps_dead_references()) {
        let map = maps.of(frame);
        if map.sightings.1 != epoch {
            map.sightings = (map.sightings.0.saturating_add(1), epoch);
        }
        if is_exhausted || map.sightings.0 >= SIGHTINGS_TO_RELEASE {
            for &offset in &map.kept {
                frame.pointer.set_slot(offset, Slot(0));
            }
        }
    }
}

impl FrameMaps {
    pub fn roots(&mut self, frame: Frame) -> impl Iterator<Item = RootSlot> {
        self.of(frame).references.iter().map(move |&offset| frame.pointer.root(offset))
    }

    pub fn forget(&mut self, is_dead: impl Fn(StorageRef) -> bool) {
        self.0.retain(|(method, _), _| !is_dead(method.class.storage));
    }

    fn of(&mut self, frame: Frame) -> &mut FrameMap {
        self.0.entry((frame.method, frame.pointer.position().0)).or_insert_with(|| work_out(frame))
    }
}

fn work_out(frame: Frame) -> FrameMap {
    let (method, position, shape) = (frame.method, frame.pointer.position(), frame.method.frame_shape());
    let Some(body) = method.body().filter(|_| !method.runs_natively()) else {
        let arguments =
            argument_places(method.descriptor(), !method.is_static()).filter(|&(_, kind)| kind == Kind::Reference);
        return FrameMap {
            references: arguments.map(|(offset, _)| offset - shape.size()).collect(),
            ..FrameMap::default()
        };
    };
    let flow = Flow::of(&body);
    let state = flow.frame_at(&body, frame.bci());
    // An interpreted frame keeps a dead local's object until the slot is reused.
    let (stop, vacant, live) = match position.as_compiled() {
        Some((_, Stop::Throwing)) => (Stop::Throwing, 0, Some(&state.live_in_handlers)),
        Some((_, stop)) => (stop, 0, Some(&state.live)),
        None => {
            let op = OpPointer::stopped_at(position);
            (if op.is_call() { Stop::Calling } else { Stop::Before }, op.vacant, None)
        }
    };
    let depth = match stop {
        Stop::Before => state.stack.len(),
        Stop::Calling => {
            state.stack.len()
                - usize::from(Instruction::decode(body.code.bytecode, frame.bci()).0.stack_effect(body.pool).0)
        }
        Stop::Throwing => 0,
    };
    let references = |kinds: &[Option<Kind>]| -> Vec<u16> {
        (0..=u16::MAX).zip(kinds).filter(|(_, kind)| **kind == Some(Kind::Reference)).map(|(index, _)| index).collect()
    };
    let held = match (live, stop) {
        (Some(_), Stop::Throwing) if method.keeps_dead_references() => flow.held_references_at(&body, frame.bci()).1,
        (Some(_), _) if method.keeps_dead_references() => flow.held_references_at(&body, frame.bci()).0,
        _ => 0,
    };
    let (mut slots, mut dead, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for index in references(&state.locals) {
        let offset = shape.local(index);
        if live.is_none_or(|live| live[usize::from(index)]) {
            slots.push(offset);
        } else if held.unbounded_shr(index.into()) & 1 != 0 {
            slots.push(offset);
            kept.push(offset);
        } else {
            dead.push(offset);
        }
    }
    let operands =
        references(&state.stack[..depth]).into_iter().filter(|&depth| vacant.unbounded_shr(depth.into()) & 1 == 0);
    slots.extend(operands.map(|depth| shape.operand(depth)));
    slots.extend(shape.synchronized.then_some(FrameShape::LOCK));
    FrameMap { references: slots.into(), dead: dead.into(), kept: kept.into(), sightings: (0, u64::MAX) }
}
