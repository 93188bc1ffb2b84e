//! Which frame has entered which monitor. The lock stack does not say, but the bytecode tells how many each frame has.

use hashbrown::HashMap;
use rvm_classfile::{Instruction, access};

use crate::objects::heap::Ref;
use crate::objects::metadata::MethodRef;
use crate::objects::thread::Thread;

/// How many monitors a frame holds before the instruction at `bci`, that of a synchronized method included.
pub fn monitors_entered(method: MethodRef, bci: u16) -> usize {
    let own = usize::from(method.is(access::SYNCHRONIZED));
    let Some(code) = method.code().filter(|_| !method.runs_natively()) else { return own };
    let (mut counts, mut pending) = (HashMap::new(), vec![(0, own)]);
    while let Some((at, before)) = pending.pop() {
        if counts.try_insert(at, before).is_err() {
            continue;
        }
        let (instruction, next) = Instruction::decode(code.bytecode, at);
        let after = match instruction {
            Instruction::MonitorEnter => before + 1,
            Instruction::MonitorExit => before.saturating_sub(1),
            _ => before,
        };
        for handler in code.handlers().filter(|handler| handler.covers(at)) {
            pending.push((handler.handler, before));
            if handler.catch_type == 0 {
                break;
            }
        }
        instruction.for_each_target(|target| pending.push((target, after)));
        pending.extend(instruction.falls_through().then_some((next, after)));
    }
    counts.get(&bci).copied().unwrap_or(own)
}

/// The objects that a stopped thread has locked, newest first, each with the depth of the last frame to lock it. That
/// is unknown if the frames do not account for the locks, because C code has taken one or optimised code has spared one.
pub fn owned_monitors(target: &Thread) -> Vec<(Ref, Option<usize>)> {
    let locks: Vec<Ref> = target.lock_history().collect();
    if locks.is_empty() {
        return Vec::new();
    }
    let mut depths = Vec::new();
    for (depth, frame) in target.frames().enumerate() {
        depths.extend(std::iter::repeat_n(depth, monitors_entered(frame.method, frame.bci())));
    }
    let is_entering_method = target.blocked_on().is_some() && depths.first() == Some(&0);
    if depths.len() == locks.len() + 1 && is_entering_method {
        depths.remove(0);
    }
    let mut owned: Vec<(Ref, Option<usize>)> = Vec::new();
    for (index, &object) in locks.iter().rev().enumerate() {
        if Some(object) != target.blocked_on() && owned.iter().all(|(other, _)| *other != object) {
            owned.push((object, (depths.len() == locks.len()).then(|| depths[index])));
        }
    }
    owned
}
