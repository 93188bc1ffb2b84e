//! Leaves that do a long input in pieces, so that they do not hold up a safepoint.

use std::ops::ControlFlow;

use super::{Checked, Refusal};
use crate::execution::runtime::bulk;
use crate::objects::heap::Ref;
use crate::objects::thread::Thread;

/// The first parameter of such a leaf. Stopping takes a frame, so without one a long input fails, and the native is
/// called again.
#[derive(Clone, Copy)]
pub struct Pacer<'t> {
    framed: Option<&'t Thread>,
    step: i32,
}

/// `length` elements, after the first `start` of the input.
#[derive(Clone, Copy)]
pub struct Piece {
    pub start: i32,
    pub length: i32,
}

impl<'t> Pacer<'t> {
    pub const STEP: i32 = bulk::PIECE as i32;

    #[inline(always)]
    pub fn new(framed: Option<&'t Thread>) -> Self {
        Self { framed, step: Self::STEP }
    }

    #[inline(always)]
    pub fn with_step(self, step: i32) -> Self {
        Self { step: step.max(1), ..self }
    }

    /// Passes a state through each piece. `work` is given the objects where they are by then.
    #[inline(always)]
    pub fn fold<const N: usize, O: Object, S: Copy>(
        self,
        objects: [O; N],
        length: i32,
        mut state: S,
        work: impl Fn(S, [O; N], Piece) -> Checked<S>,
    ) -> Checked<S> {
        if length <= self.step {
            return work(state, objects, Piece { start: 0, length });
        }
        self.in_many_pieces(objects, length, move |objects, piece| {
            state = work(state, objects, piece)?;
            Ok((piece.start + piece.length == length).then_some(state))
        })
        .map(|last| last.expect("one piece is the last"))
    }

    #[inline(always)]
    pub fn each<const N: usize>(
        self,
        arrays: [Ref; N],
        length: i32,
        work: impl Fn([Ref; N], Piece) -> Checked<()>,
    ) -> Checked<()> {
        self.fold(
            arrays,
            length,
            (),
            #[inline(always)]
            move |(), arrays, piece| work(arrays, piece),
        )
    }

    /// Stops at the first piece in which `work` finds something.
    #[inline(always)]
    pub fn find<const N: usize, O: Object, T>(
        self,
        objects: [O; N],
        length: i32,
        work: impl Fn([O; N], Piece) -> Checked<Option<T>>,
    ) -> Checked<Option<T>> {
        if length <= self.step {
            return work(objects, Piece { start: 0, length });
        }
        self.in_many_pieces(objects, length, work)
    }

    #[inline(always)]
    fn in_many_pieces<const N: usize, O: Object, T>(
        self,
        objects: [O; N],
        length: i32,
        mut work: impl FnMut([O; N], Piece) -> Checked<Option<T>>,
    ) -> Checked<Option<T>> {
        let thread = self.framed.ok_or(Refusal::NeedsFrame)?;
        let (length, step, mut outcome) = (length as usize, self.step as usize, Ok(None));
        _ = bulk::in_steps(thread, objects.map(O::into), length, step, false, &mut |objects, range| {
            outcome = work(objects.map(O::back), Piece { start: range.start as i32, length: range.len() as i32 });
            if matches!(outcome, Ok(None)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome
    }
}

/// An array, or the base of an address, which is null outside the heap.
pub trait Object: Copy + Into<Option<Ref>> {
    fn back(object: Option<Ref>) -> Self;
}

impl Object for Ref {
    fn back(object: Option<Ref>) -> Self {
        object.expect("a root keeps its object")
    }
}

impl Object for Option<Ref> {
    fn back(object: Option<Ref>) -> Self {
        object
    }
}
