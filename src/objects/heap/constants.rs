//! The words in which optimised code finds the objects that it uses as constants.
//!
//! A collection of the old space clears one whose object nothing else keeps, and the code goes with it.

use std::ops::Range;

use parking_lot::Mutex;
use rvm_abi::layout::map;

use super::spaces::is_young;
use super::{Ref, RootSlot};

pub static CONSTANTS: Mutex<Constants> =
    Mutex::new(Constants { used: map::CONSTANTS.start..map::CONSTANTS.start, free: Vec::new(), young: Vec::new() });

pub struct Constants {
    used: Range<usize>,
    free: Vec<RootSlot>,
    /// Those that a young collection must visit.
    young: Vec<RootSlot>,
}

fn slot(address: usize) -> RootSlot {
    // SAFETY: it is a word of the used part, which holds a reference or null, and which the collector visits.
    unsafe { RootSlot::at(address) }
}

impl Constants {
    /// Whether one more compilation is sure to find enough words.
    pub fn has_room(&self) -> bool {
        self.used.len() - self.free.len() * size_of::<usize>() < map::CONSTANTS.len() / 2
    }

    pub fn add(&mut self, object: Ref) -> RootSlot {
        let word = self.free.pop().unwrap_or_else(|| {
            assert!(
                self.used.end < map::CONSTANTS.end,
                "a compilation has used more constants than it has instructions"
            );
            self.used.end += size_of::<usize>();
            slot(self.used.end - size_of::<usize>())
        });
        word.set(Some(object));
        self.young.extend(is_young(object.address()).then_some(word));
        word
    }

    pub fn remove(&mut self, words: &[RootSlot]) {
        words.iter().for_each(|word| word.set(None));
        self.free.extend(words);
    }

    pub fn update_young(&mut self, mut survivor: impl FnMut(Ref) -> Ref) {
        self.young.retain(|word| {
            word.set(word.get().map(&mut survivor));
            word.get().is_some_and(|object| is_young(object.address()))
        });
    }

    pub fn sweep(&self, survivor: impl Fn(Ref) -> Option<Ref>) {
        for word in self.used.clone().step_by(size_of::<usize>()).map(slot) {
            word.set(word.get().and_then(&survivor));
        }
    }
}
