//! Growable containers in arenas. Growing abandons the old storage, which at most doubles the space.

use std::cell::Cell;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::{Arena, Ptr, Slice};

/// A hash that is the same in every run of one build, so that it can be stored.
#[inline]
pub fn hash(bytes: &[u8]) -> u32 {
    FixedState::default().hash_one(bytes) as u32
}

/// Widens such a hash for hashbrown, which takes bits from both ends of a 64-bit one.
#[inline]
pub fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

pub trait Keyed {
    fn key(&self) -> &[u8];
}

/// A set of named things, open-addressed.
pub struct Table<T> {
    entries: Slice<Cell<Entry<T>>>,
    len: u32,
}

type Entry<T> = Option<(u32, Ptr<T>)>;

impl<T: Keyed + 'static> Table<T> {
    pub fn get(&self, key: &[u8]) -> Option<Ptr<T>> {
        let wanted = hash(key);
        let mut run = self.probe(wanted).map_while(Cell::get);
        run.find(|(hash, value)| *hash == wanted && value.key() == key).map(|(_, value)| value)
    }

    /// Adds a value whose key is not yet present.
    pub fn insert(&mut self, arena: &Arena, value: Ptr<T>) {
        if (self.len as usize + 1) * 2 > self.entries.len() {
            let larger = arena.defaults((self.entries.len() * 2).max(4));
            let old = std::mem::replace(&mut self.entries, larger);
            for entry in old.iter().filter_map(Cell::get) {
                self.place(entry);
            }
        }
        self.place((hash(value.key()), value));
        self.len += 1;
    }

    pub fn iter(&self) -> impl Iterator<Item = Ptr<T>> {
        self.entries.iter().filter_map(Cell::get).map(|(_, value)| value)
    }

    fn place(&self, entry: (u32, Ptr<T>)) {
        let vacant = self.probe(entry.0).find(|slot| slot.get().is_none());
        vacant.expect("the table is at most half full").set(Some(entry));
    }

    fn probe(&self, hash: u32) -> impl Iterator<Item = &Cell<Entry<T>>> {
        let len = self.entries.len();
        (0..len).map(move |step| &self.entries[(hash as usize + step) & (len - 1)])
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: Slice::EMPTY, len: 0 }
    }
}

pub struct List<T> {
    items: Slice<Cell<Option<T>>>,
    len: u32,
}

impl<T: Copy + 'static> List<T> {
    pub fn push(&mut self, arena: &Arena, value: T) {
        let len = self.len as usize;
        if len == self.items.len() {
            let old = self.items;
            self.items = arena.collect((0..(len * 2).max(2)).map(|index| old.get(index).cloned().unwrap_or_default()));
        }
        self.items[len].set(Some(value));
        self.len += 1;
    }

    /// Adds the value unless it is there already.
    pub fn add(&mut self, arena: &Arena, value: T)
    where
        T: PartialEq,
    {
        if !self.contains(value) {
            self.push(arena, value);
        }
    }

    pub fn contains(&self, value: T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|item| item == value)
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + use<T> {
        self.items.pointers().take(self.len as usize).filter_map(|item| item.get())
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Slice::EMPTY, len: 0 }
    }
}
