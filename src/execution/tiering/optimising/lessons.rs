//! What one run passes on to the next, through the start-up cache: counts, classes and failed guesses. They only steer
//! the optimiser's guesses, so a wrong one costs time and nothing else.

use rvm_abi::sites::Reason;
use rvm_jit::profile::{CLASS_ROWS, OTHER_CLASSES};
use rvm_opt::host::Experience;
use serde::{Deserialize, Serialize};

use super::STATE;
use super::progress::layout;
use crate::base::memory::{Ptr, Slice};
use crate::execution::tiering::history;
use crate::objects::metadata::{ClassRef, MethodRef};

/// A method's profile in terms that mean the same to another VM.
#[derive(Serialize, Deserialize)]
pub struct Notes {
    /// With the numbers of classes, from one, in place of their addresses.
    counts: Vec<u32>,
    failures: Vec<(u16, u16)>,
    was_optimised: bool,
}

/// The same in an image. Its classes last as long as the method.
pub struct Lesson {
    counts: Slice<u32>,
    failures: Slice<(u16, u16)>,
    pub was_optimised: bool,
}

/// Gives each class another name. The objects of one that has none count as those of other classes.
fn rename(method: MethodRef, counts: &mut [u32], name: impl Fn(u32) -> Option<u32>) {
    let words: Vec<usize> = if counts.is_empty() { Vec::new() } else { layout(method).class_words().collect() };
    for rows in words.chunks(CLASS_ROWS) {
        let (mut kept, others) = (Vec::new(), rows[0] + OTHER_CLASSES);
        for &word in rows {
            let [class, count] = [word, word + 1].map(|word| std::mem::take(&mut counts[word]));
            match Some(class).filter(|&class| class != 0).and_then(&name) {
                Some(class) => kept.extend([class, count]),
                None => counts[others] = counts[others].saturating_add(count),
            }
        }
        counts[rows[0]..][..kept.len()].copy_from_slice(&kept);
    }
}

fn class_at(address: u32) -> ClassRef {
    // SAFETY: a profile names only classes that are loaded.
    unsafe { Ptr::at(address) }
}

impl Lesson {
    pub(super) fn of(method: MethodRef) -> Option<Ptr<Self>> {
        method.prepared().get()?.tiers.lesson.load()
    }

    /// Without the classes that are still only predictions.
    pub(super) fn experience(&self, method: MethodRef) -> Experience {
        let mut counts = self.counts.to_vec();
        rename(method, &mut counts, |address| (!class_at(address).loader.is_stand_in()).then_some(address));
        Experience { counts, failures: self.failures.to_vec() }
    }
}

impl Notes {
    /// What this run and earlier ones have learnt of a method. The world must be stopped.
    pub fn take(method: MethodRef, number_of: impl Fn(ClassRef) -> Option<usize>) -> Option<Self> {
        let (state, lesson) = (STATE.lock(), Lesson::of(method));
        let progress = state.methods.get(&method);
        let Experience { mut counts, mut failures } = state.experience(method)?;
        // Older runs fade, but what has happened once is not forgotten.
        let classes: Vec<(usize, u32)> = if counts.is_empty() {
            Vec::new()
        } else {
            layout(method).class_words().map(|word| (word, counts[word])).collect()
        };
        counts.iter_mut().for_each(|count| *count = count.div_ceil(2));
        classes.into_iter().for_each(|(word, class)| counts[word] = class);
        rename(method, &mut counts, |address| Some(number_of(class_at(address))? as u32 + 1));
        failures.iter_mut().for_each(|(_, reasons)| *reasons &= !Reason::Unresolved.bit());
        let was_optimised = progress.is_some_and(|progress| !progress.entries.is_empty())
            || lesson.is_some_and(|lesson| lesson.was_optimised);
        Some(Self { counts, failures, was_optimised })
    }

    /// For the builder of an image.
    pub fn teach(&self, method: MethodRef, class_of: impl Fn(usize) -> Option<ClassRef>) {
        let (mut counts, storage) = (self.counts.clone(), method.class.storage);
        if method.prepared().load().is_none() || !counts.is_empty() && counts.len() != layout(method).words as usize {
            return;
        }
        let is_lasting = |class: &ClassRef| class.storage.permanent || class.storage == storage;
        rename(method, &mut counts, |number| class_of(number as usize - 1).filter(is_lasting).map(Ptr::address));
        let (counts, failures) = (storage.arena.copy(&counts), storage.arena.copy(&self.failures));
        history(&method).lesson.store(Some(storage.arena.put(Lesson {
            counts,
            failures,
            was_optimised: self.was_optimised,
        })));
    }
}
