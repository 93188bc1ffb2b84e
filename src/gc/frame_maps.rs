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
use crate::thread::Frame;

static MAPS: LazyLock<Mutex<FrameMaps>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub struct FrameMaps(HashMap<(MethodRef, u32), FrameMap>);

/// Offsets from the frame pointer.
struct FrameMap {
    references: Box<[i32]>,
    /// The reference locals that a compiled frame has not kept.
    dead: Box<[i32]>,
}

pub(super) fn with_maps<R>(action: impl FnOnce(&mut FrameMaps) -> R) -> R {
    action(&mut MAPS.lock())
}

/// Nulls what a compiled frame has not kept, so that it can become an interpreted one.
pub fn clear_dead_locals(frame: Frame) {
    MAPS.lock().of(frame).dead.iter().for_each(|&offset| frame.pointer.set_slot(offset, Slot(0)));
}

impl FrameMaps {
    pub fn roots(&mut self, frame: Frame) -> impl Iterator<Item = RootSlot> {
        self.of(frame).references.iter().map(move |&offset| frame.pointer.root(offset))
    }

    pub fn forget(&mut self, is_dead: impl Fn(StorageRef) -> bool) {
        self.0.retain(|(method, _), _| !is_dead(method.class.storage));
    }

    fn of(&mut self, frame: Frame) -> &FrameMap {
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
            dead: Box::default(),
        };
    };
    let state = Flow::of(&body).frame_at(&body, frame.bci());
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
    let (kept, dead): (Vec<_>, Vec<_>) =
        references(&state.locals).into_iter().partition(|&index| live.is_none_or(|live| live[usize::from(index)]));
    let operands =
        references(&state.stack[..depth]).into_iter().filter(|&depth| vacant.unbounded_shr(depth.into()) & 1 == 0);
    let slots = kept.into_iter().map(|index| shape.local(index)).chain(operands.map(|depth| shape.operand(depth)));
    FrameMap {
        references: slots.chain(shape.synchronized.then_some(FrameShape::LOCK)).collect(),
        dead: dead.into_iter().map(|index| shape.local(index)).collect(),
    }
}
