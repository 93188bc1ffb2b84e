//! Long copies, fills and intrinsics, done in pieces so that they do not hold up a safepoint.

use std::ops::{ControlFlow, Range};

use crate::gc;
use crate::objects::heap::Ref;
use crate::objects::thread::Thread;

/// In bytes or elements. It is a multiple of every element's size.
pub const PIECE: usize = 1 << 18;

/// Has `work` do `0..len` a piece at a time, from the end if `backwards`, until it breaks. It is given the objects
/// where they are by then. More than one piece makes this a collection point.
#[inline]
pub fn in_pieces<const N: usize>(
    thread: &Thread,
    objects: [Option<Ref>; N],
    len: usize,
    backwards: bool,
    mut work: impl FnMut([Option<Ref>; N], Range<usize>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    if len <= PIECE { work(objects, 0..len) } else { in_steps(thread, objects, len, PIECE, backwards, &mut work) }
}

/// As `in_pieces`, with pieces of `step`. It is always a collection point.
#[cold]
pub fn in_steps<const N: usize>(
    thread: &Thread,
    objects: [Option<Ref>; N],
    len: usize,
    step: usize,
    backwards: bool,
    work: &mut dyn FnMut([Option<Ref>; N], Range<usize>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let roots = objects.map(|object| thread.root(object));
    let count = len.div_ceil(step);
    for done in 0..count {
        let start = step * if backwards { count - 1 - done } else { done };
        work(roots.each_ref().map(|root| root.load()), start..len.min(start + step))?;
        between_pieces(thread);
    }
    ControlFlow::Continue(())
}

/// A collection point, at which the thread stops if another has asked it to.
#[cold]
pub fn between_pieces(thread: &Thread) {
    thread.blocking(|| ());
    gc::may_collect(thread);
}

/// As `Ref::copy_elements`, but a long copy is a collection point.
#[inline]
pub fn copy_elements(thread: &Thread, source: Ref, from: Range<usize>, target: Ref, to: usize) {
    _ = in_pieces(thread, [Some(source), Some(target)], from.len(), to > from.start, |arrays, piece| {
        let [source, target] = arrays.map(|array| array.expect("an array"));
        source.copy_elements(from.start + piece.start..from.start + piece.end, target, to + piece.start);
        ControlFlow::Continue(())
    });
}
