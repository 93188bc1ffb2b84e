//! What the VM has learnt of a method on its way to being optimised, and switching its counting on and off.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::sites::Reason;
use rvm_jit::profile::{self, Event, Layout};
use rvm_opt::host::Experience;

use super::{Lesson, State};
use crate::base::memory::{Ptr, Slice};
use crate::execution::runtime::call_site::{Link, Linkage};
use crate::execution::tiering::{history, jit, set_entry_unless_optimised};
use crate::gc;
use crate::objects::metadata::{ClassRef, MethodRef, StorageRef};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Idle,
    /// It keeps a profile. At the next report, so will its callees.
    Starting,
    /// At the next report, the profile is complete.
    Counting,
    /// It has been handed to the optimiser.
    Waiting,
}

#[derive(Default)]
pub struct Progress {
    pub phase: Phase,
    /// Ticks that have found it in template code. It starts below zero after the optimiser has declined it.
    pub samples: i32,
    /// How many calls lie between it and a method that ticks have found hot.
    pub distance: u8,
    /// Reports in a row that have changed nothing.
    pub idle_reports: u32,
    pub compilations: u32,
    /// In an earlier run, whose profile it starts with.
    pub was_optimised: bool,
    /// Times that its code has been lost to a new target of a call site.
    pub retargetings: u32,
    /// By loop header, or `None` for calls: the number of its code, or `None` while that is being made.
    pub entries: Vec<(Option<u16>, Option<u16>)>,
    counters: Slice<AtomicU32>,
    reported_calls: u32,
    failures: Vec<(u16, u16)>,
}

impl State {
    /// It starts from what earlier runs have learnt.
    pub(super) fn progress(&mut self, method: MethodRef) -> &mut Progress {
        self.methods.entry(method).or_insert_with(|| match Lesson::of(method) {
            Some(lesson) => Progress {
                failures: lesson.experience(method).failures,
                was_optimised: lesson.was_optimised,
                ..Progress::default()
            },
            None => Progress::default(),
        })
    }

    pub(super) fn experience(&self, method: MethodRef) -> Option<Experience> {
        let earlier = || Some(Lesson::of(method)?.experience(method));
        let Some(progress) = self.methods.get(&method) else { return earlier() };
        let counts = match progress.counters.is_empty() {
            true => earlier().unwrap_or_default().counts,
            false => progress.counters.iter().map(|count| count.load(Relaxed)).collect(),
        };
        Some(Experience { counts, failures: progress.failures.clone() })
    }
}

impl Progress {
    /// Has the method's next call count, unless there is no room for counters.
    pub fn start_counting(&mut self, method: MethodRef, phase: Phase, countdown: u32) {
        if self.counters.is_empty() {
            let (storage, words) = (method.class.storage, layout(method).words as usize);
            if !gc::has_room_for_metadata(storage, words * size_of::<u32>()) {
                return;
            }
            self.counters = storage.arena.defaults(words);
            let earlier = Lesson::of(method).map(|lesson| lesson.experience(method).counts).unwrap_or_default();
            self.counters.iter().zip(earlier).for_each(|(counter, count)| counter.store(count, Relaxed));
        }
        (self.phase, self.idle_reports) = (phase, 0);
        self.take_calls();
        self.report_after(countdown);
        switch(method, self.counters.address());
    }

    pub fn stop_counting(&mut self, method: MethodRef) {
        (self.phase, self.idle_reports) = (Phase::Idle, 0);
        switch(method, 0);
    }

    pub fn is_due(&self) -> bool {
        (self.counters[profile::COUNTDOWN].load(Relaxed) as i32) < 0
    }

    pub fn report_after(&self, countdown: u32) {
        self.counters[profile::COUNTDOWN].store(countdown, Relaxed);
    }

    /// Those counted since this was last asked.
    pub fn take_calls(&mut self) -> u32 {
        let calls = self.counters[profile::INVOCATIONS].load(Relaxed);
        calls.wrapping_sub(std::mem::replace(&mut self.reported_calls, calls))
    }

    pub fn has_entry(&self, loop_header: Option<u16>) -> bool {
        self.entries.iter().any(|entry| entry.0 == loop_header)
    }

    pub fn code_at(&self, loop_header: Option<u16>) -> Option<u16> {
        self.entries.iter().find(|entry| entry.0 == loop_header)?.1
    }

    pub fn note_failure(&mut self, bci: u16, reason: Reason) {
        match self.failures.iter_mut().find(|failure| failure.0 == bci) {
            Some((_, reasons)) => *reasons |= reason.bit(),
            None => self.failures.push((bci, reason.bit())),
        }
    }

    /// The methods that its linked calls have reached, as far as can be told.
    pub fn callees(&self, method: MethodRef) -> Vec<MethodRef> {
        let (layout, mut callees) = (layout(method), Vec::new());
        for call in method.prepared().get().into_iter().flat_map(|prepared| prepared.calls()) {
            match call.link() {
                Some(Link::Static(target) | Link::Direct(target)) => callees.push(target),
                Some(Link::Virtual(site)) => {
                    let rows = layout
                        .find(call.bci, Event::Classes)
                        .into_iter()
                        .flat_map(|first| (first..).step_by(2).take(profile::CLASS_ROWS));
                    callees.extend(rows.filter_map(|word| super::answers::select(site.resolved, self.class_at(word)?)));
                }
                Some(Link::Dynamic(site)) => {
                    if let Linkage::Adapter { target, .. } | Linkage::Checked { target, .. } = site.linkage {
                        callees.push(target);
                    }
                }
                None => {}
            }
        }
        callees
    }

    fn class_at(&self, word: usize) -> Option<ClassRef> {
        // SAFETY: such a word holds zero or a class, and is cleared before that is unloaded.
        unsafe { Ptr::new(self.counters[word].load(Relaxed)) }
    }

    pub fn forget_classes(&self, method: MethodRef, is_dead: impl Fn(StorageRef) -> bool) {
        if self.counters.is_empty() {
            return;
        }
        for word in
            layout(method).class_words().filter(|&word| self.class_at(word).is_some_and(|class| is_dead(class.storage)))
        {
            self.counters[word..word + 2].iter().for_each(|count| count.store(0, Relaxed));
        }
    }
}

pub fn layout(method: MethodRef) -> Layout {
    Layout::of(&method.code().expect("a prepared method"))
}

/// The method's next call goes through the VM, which picks the code that fits.
fn switch(method: MethodRef, counters: u32) {
    let _one_at_a_time = jit().backend.lock();
    history(&method).counters.store(counters, Relaxed);
    method.header.countdown.store(1, Relaxed);
    set_entry_unless_optimised(method, rvm_jit::INTERPRET_STUB);
}
