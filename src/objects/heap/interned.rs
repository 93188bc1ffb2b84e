//! The table of interned strings. It holds them weakly.

use hashbrown::HashTable;
use parking_lot::Mutex;
use rvm_abi::layout::object::REFERENCE_SHIFT;

use super::{Ref, spaces};
use crate::base::memory::spread;

pub static INTERNED: Mutex<Interned> = Mutex::new(Interned { old: HashTable::new(), young: HashTable::new() });

/// Young strings are kept apart, so that a young collection need not look at the rest.
pub struct Interned {
    old: HashTable<Entry>,
    young: HashTable<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    string: u32,
    /// It came from `String.intern`, not from a literal.
    is_programs: bool,
}

impl Entry {
    fn new(hash: u32, string: Ref, is_programs: bool) -> Self {
        Self { hash, string: (string.address() >> REFERENCE_SHIFT) as u32, is_programs }
    }

    fn string(self) -> Ref {
        // SAFETY: the collector keeps every entry up to date.
        unsafe { Ref::at((self.string as usize) << REFERENCE_SHIFT) }
    }
}

impl Interned {
    pub fn find(&self, hash: u32, is_equal: impl Fn(Ref) -> bool) -> Option<Ref> {
        let matches = |entry: &Entry| entry.hash == hash && is_equal(entry.string());
        [&self.old, &self.young]
            .into_iter()
            .find_map(|table| table.find(spread(hash), matches))
            .map(|entry| entry.string())
    }

    pub fn insert(&mut self, hash: u32, string: Ref, is_programs: bool) {
        let table = if spaces::is_young(string.address()) { &mut self.young } else { &mut self.old };
        table.insert_unique(spread(hash), Entry::new(hash, string, is_programs), |entry| spread(entry.hash));
    }

    pub fn extend(&mut self, entries: impl ExactSizeIterator<Item = (u32, Ref)>) {
        self.old.reserve(entries.len(), |entry| spread(entry.hash));
        for (hash, string) in entries {
            self.insert(hash, string, false);
        }
    }

    /// Replaces each young string by its survivor, or drops it.
    pub fn sweep_young(&mut self, survivor: impl Fn(Ref) -> Option<Ref>) {
        for entry in std::mem::take(&mut self.young) {
            if let Some(string) = survivor(entry.string()) {
                self.insert(entry.hash, string, entry.is_programs);
            }
        }
    }

    /// Replaces each old string by its survivor, or drops it.
    pub fn sweep_old(&mut self, survivor: impl Fn(Ref) -> Option<Ref>) {
        self.old.retain(|entry| {
            let Some(string) = survivor(entry.string()) else { return false };
            *entry = Entry::new(entry.hash, string, entry.is_programs);
            true
        });
    }

    /// The strings that `String.intern` added.
    pub fn added_by_program(&self) -> impl Iterator<Item = Ref> {
        self.old.iter().chain(&self.young).filter(|entry| entry.is_programs).map(|entry| entry.string())
    }

    pub fn entries(&self) -> impl Iterator<Item = (u32, Ref)> {
        self.old.iter().chain(&self.young).map(|entry| (entry.hash, entry.string()))
    }
}
