//! A dense numbering of the local slots that a method uses, so tables do not grow with `max_locals`.
//!
//! The numbering keeps the order of slots and includes second halves, so a `long` still takes two adjacent numbers.

use super::{Access, Touch};
use crate::{Body, Kind};

#[derive(Clone)]
pub(crate) struct Locals {
    numbers: Vec<Option<u16>>,
    pub count: usize,
}

impl Locals {
    pub fn of(body: &Body, accesses: impl Iterator<Item = (Kind, u16)>) -> Locals {
        let mut numbers = vec![None; body.code.max_locals.into()];
        numbers[..body.arguments().map(Kind::slots).sum::<u16>().into()].fill(Some(0));
        for (kind, slot) in accesses {
            numbers[slot.into()..][..kind.slots().into()].fill(Some(0));
        }
        let mut count = 0;
        for number in numbers.iter_mut().flatten() {
            *number = count;
            count += 1;
        }
        Locals { numbers, count: count.into() }
    }

    #[inline]
    pub fn number(&self, slot: u16) -> Option<usize> {
        self.numbers.get(usize::from(slot))?.map(usize::from)
    }

    /// The numbers of the one or two slots that `access` touches.
    #[inline]
    pub(super) fn span(&self, access: &Access) -> std::ops::Range<usize> {
        let first = self.number(access.slot).expect("every accessed slot is numbered");
        first..first + usize::from(access.kind.slots())
    }

    /// What `access` does to the 64 numbers that start at `64 * word`.
    #[inline]
    pub(super) fn touch(&self, access: &Access, word: usize) -> Touch {
        let bit = |number: usize| u64::from(number / 64 == word) << (number % 64);
        Touch::of(access, self.span(access).map(bit).sum())
    }

    /// Spreads a value for each number over all `max_locals` slots.
    pub fn spread<T: Default>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        self.numbers.iter().map(|number| number.map_or_else(T::default, |number| value(number.into()))).collect()
    }
}
