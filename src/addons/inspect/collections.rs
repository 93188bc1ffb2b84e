//! The collections of a run: exact totals, and a list that is thinned when it grows too long.

use serde::Serialize;

const MOST_LISTED: usize = 2048;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Collection {
    /// As in the log's `GC(7)`.
    pub number: u64,
    /// When it ended, in microseconds on the log's clock.
    pub at: u64,
    pub nanos: u64,
    pub full: bool,
    pub reason: &'static str,
    pub before: usize,
    pub after: usize,
    pub capacity: usize,
}

#[derive(Serialize)]
pub struct Collections {
    count: u64,
    nanos: u64,
    /// The most bytes that were in use when a collection began.
    peak: usize,
    /// The list has the longest of every so many collections in a row.
    stride: u64,
    list: Vec<Collection>,
}

impl Collections {
    pub fn new() -> Self {
        Self { count: 0, nanos: 0, peak: 0, stride: 1, list: Vec::new() }
    }

    pub fn add(&mut self, collection: Collection) {
        if self.count == self.stride * MOST_LISTED as u64 {
            self.list = self.list.chunks(2).map(|pair| longer(pair[0], pair[1])).collect();
            self.stride *= 2;
        }
        match self.list.last_mut() {
            Some(last) if !self.count.is_multiple_of(self.stride) => *last = longer(*last, collection),
            _ => self.list.push(collection),
        }
        self.count += 1;
        self.nanos += collection.nanos;
        self.peak = self.peak.max(collection.before);
    }
}

fn longer(one: Collection, other: Collection) -> Collection {
    if other.nanos > one.nanos { other } else { one }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_totals_the_longest_pause_and_the_whole_span() {
        let mut collections = Collections::new();
        for number in 0..29_000 {
            let nanos = if number == 25_001 { 130 } else { 1 };
            let before = if number == 3 { 99 } else { 5 };
            collections.add(Collection { number, nanos, before, ..Collection::default() });
        }
        assert_eq!((collections.count, collections.nanos, collections.peak), (29_000, 29_129, 99));
        assert_eq!((collections.stride, collections.list.len()), (16, 1813));
        for (run, collection) in (0..).zip(&collections.list) {
            assert_eq!(collection.number / 16, run);
        }
        assert_eq!(collections.list[25_001 / 16].nanos, 130);
    }
}
