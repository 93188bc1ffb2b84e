//! A set of numbers below 64, held in one word.

/// Iterating yields the members, lowest first.
#[derive(Clone, Copy)]
pub struct BitSet(pub u64);

impl BitSet {
    pub const EMPTY: Self = Self(0);

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn insert(&mut self, member: usize) {
        self.0 |= 1 << member;
    }

    #[inline]
    pub fn remove(&mut self, member: usize) {
        self.0 &= !(1 << member);
    }

    #[inline]
    pub fn pop_highest(&mut self) -> Option<usize> {
        let highest = self.0.checked_ilog2()? as usize;
        self.remove(highest);
        Some(highest)
    }
}

impl Iterator for BitSet {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        let lowest = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}
