//! What recent runs have noted for later ones, in the contents of the lock file.
//!
//! Runs may overwrite each other's notes, which only makes an image come sooner or later.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::time::SystemTime;

use super::store::Store;
use crate::base::memory::hash;

/// The first slot is the allowance's, and the rest are shared out by hash.
const COUNTERS: u32 = 1023;
/// How many methods, in images that are built on speculation, each period allows. They take about 3 KB each.
const ALLOWANCE: u32 = 13_000;
const PERIOD_SECONDS: u32 = 3600;

pub struct Ledger(File);

impl Ledger {
    pub fn open(store: &Store) -> io::Result<Self> {
        store.lock_file().map(Self)
    }

    fn read(&self, slot: u32) -> [u32; 2] {
        let mut words = [[0; 4]; 2];
        // A slot that was never written is zero.
        _ = self.0.read_exact_at(words.as_flattened_mut(), u64::from(slot) * 8);
        words.map(u32::from_le_bytes)
    }

    fn write(&self, slot: u32, words: [u32; 2]) {
        // If this fails, a program only stays with the image that it has.
        _ = self.0.write_all_at(words.map(u32::to_le_bytes).as_flattened(), u64::from(slot) * 8);
    }

    /// Adds to the counter of this name, and returns whether it has reached `limit`. It then starts again.
    pub fn count(&self, name: &str, amount: u64, limit: u64) -> bool {
        let name = hash(name.as_bytes());
        let slot = 1 + name % COUNTERS;
        let [owner, earlier] = self.read(slot);
        let total = amount + if owner == name { u64::from(earlier) } else { 0 };
        self.write(slot, [name, if total < limit { total as u32 } else { 0 }]);
        total >= limit
    }

    /// When the current period began, and how much of its allowance is spent.
    fn period(&self) -> [u32; 2] {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as u32;
        let [start, spent] = self.read(0);
        if now.wrapping_sub(start) < PERIOD_SECONDS { [start, spent] } else { [now, 0] }
    }

    /// The first image of a period is allowed whatever its size.
    pub fn can_afford(&self, methods: u64) -> bool {
        let [_, spent] = self.period();
        spent == 0 || u64::from(spent) + methods <= u64::from(ALLOWANCE)
    }

    pub fn spend(&self, methods: u64) {
        let [start, spent] = self.period();
        self.write(0, [start, spent.saturating_add(methods as u32)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_starts_again_at_its_limit() {
        let ledger = Ledger(tempfile::tempfile().unwrap());
        assert_eq!([4; 4].map(|amount| ledger.count("a", amount, 10)), [false, false, true, false]);
        assert!(!ledger.count("b", 9, 10));
    }

    #[test]
    fn the_allowance_is_renewed_each_period() {
        let ledger = Ledger(tempfile::tempfile().unwrap());
        ledger.spend(u64::from(ALLOWANCE) - 100);
        assert!(ledger.can_afford(100) && !ledger.can_afford(101));
        let [start, spent] = ledger.read(0);
        ledger.write(0, [start - PERIOD_SECONDS, spent]);
        assert!(ledger.can_afford(101));
    }
}
