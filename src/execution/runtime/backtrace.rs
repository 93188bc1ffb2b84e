//! The stack trace in a `Throwable`, kept as an `int[]` of methods and offsets until Java code asks for it.
//!
//! If any of its classes could be unloaded, the array is the first element of an `Object[]` whose other
//! elements are their anchors.

use std::sync::atomic::Ordering::Release;
use std::sync::atomic::fence;

use rvm_classfile::FieldType;

use super::{Throws, new_array, new_tenured};
use crate::base::config::config;
use crate::base::memory::Ptr;
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, MethodRef, registry, traits};
use crate::objects::thread::Thread;

/// The most frames to record when the heap is full, whatever the options allow.
const EMERGENCY_DEPTH: usize = 1024;
/// Set beside the first offset when the exception came from a hidden frame above it.
const BELOW_HIDDEN: i32 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Location {
    pub method: MethodRef,
    pub bci: u16,
}

/// `Throwable.fillInStackTrace`.
pub fn fill_in(thread: &Thread, throwable: Ref) -> Throws<()> {
    record(thread, throwable, max_depth(), |class, length| new_array(thread, class, length as i32))
}

/// As `fill_in`, when the heap is full.
pub(super) fn fill_in_tenured(thread: &Thread, throwable: Ref) {
    let depth = max_depth().min(EMERGENCY_DEPTH);
    _ = record(thread, throwable, depth, |class, length| Ok(new_tenured(class, Some(length))));
}

fn max_depth() -> usize {
    let traces = &config().traces;
    if traces.in_throwables { traces.max_depth.unwrap_or(usize::MAX) } else { 0 }
}

fn record(
    thread: &Thread,
    throwable: Ref,
    max_depth: usize,
    allocate: impl Fn(ClassRef, usize) -> Throws<Ref>,
) -> Throws<()> {
    let class = throwable.class();
    let is_own =
        |method: MethodRef, name: &str| class.is_subtype_of(method.holder()) && method.name() == name.as_bytes();
    let frames =
        thread.current_frames().skip_while(|frame| is_own(frame.method, jdk::throwable::FILL_IN_STACK_TRACE.name));
    let mut frames = frames.skip_while(|frame| is_own(frame.method, "<init>")).peekable();
    let show_hidden = config().traces.show_hidden;
    let is_hidden = |method: MethodRef| !show_hidden && method.has(traits::HIDDEN);
    let below_hidden = frames.peek().is_some_and(|frame| is_hidden(frame.method));

    let mut words = Vec::with_capacity(64);
    let mut mortal: Vec<ClassRef> = Vec::new();
    for frame in frames.filter(|frame| !is_hidden(frame.method)).take(max_depth) {
        words.extend([frame.method.address() as i32, i32::from(frame.bci())]);
        let class = frame.method.class;
        if !class.storage.permanent && mortal.iter().all(|other| other.storage != class.storage) {
            mortal.push(class);
        }
    }
    if let Some(first_offset) = words.get_mut(1)
        && below_hidden
    {
        *first_offset |= BELOW_HIDDEN;
    }

    let throwable = thread.root(throwable);
    let trace = allocate(registry().primitive(Some(FieldType::Int)).array_class(thread)?, words.len())?;
    trace.write_elements(0, &words);
    // The words are addresses, which even a thread that gets the exception through a race must find whole.
    fence(Release);
    throwable.set(&jdk::throwable::BACKTRACE, trace);
    throwable.set(&jdk::throwable::DEPTH, words.len() as i32 / 2);
    if !mortal.is_empty() {
        let trace = thread.root(trace);
        let holder = allocate(jdk::object_array(), mortal.len() + 1)
            .inspect_err(|_| throwable.set(&jdk::throwable::DEPTH, 0))?;
        let contents = [trace.load()].into_iter().chain(mortal.iter().map(|class| class.anchor()));
        for (index, object) in contents.enumerate() {
            holder.set_reference_at(index, object);
        }
        fence(Release);
        throwable.set(&jdk::throwable::BACKTRACE, holder);
    }
    Ok(())
}

fn words(throwable: Ref) -> Option<Vec<i32>> {
    words_in(throwable.get(&jdk::throwable::BACKTRACE)?, throwable.get(&jdk::throwable::DEPTH))
}

fn words_in(stored: Ref, depth: i32) -> Option<Vec<i32>> {
    let trace = if stored.element_type()? == FieldType::Reference { stored.reference_at(0)? } else { stored };
    Some(trace.elements()[..2 * depth as usize].to_vec())
}

/// The recorded frames, newest first. Their classes stay loaded while the throwable lives.
pub fn locations(throwable: Ref) -> Vec<Location> {
    to_locations(words(throwable))
}

/// As `locations`, from a throwable's fields.
pub fn locations_in(backtrace: Ref, depth: i32) -> Vec<Location> {
    to_locations(words_in(backtrace, depth))
}

fn to_locations(words: Option<Vec<i32>>) -> Vec<Location> {
    // SAFETY: `record` alone writes these arrays, and keeps their methods loaded.
    let location = |pair: &[i32]| Location { method: unsafe { Ptr::at(pair[0] as u32) }, bci: pair[1] as u16 };
    words.unwrap_or_default().chunks_exact(2).map(location).collect()
}

/// The instruction that raised the exception, unless it is in a hidden method.
pub fn origin(throwable: Ref) -> Option<Location> {
    let visible = words(throwable)?.get(1)? & BELOW_HIDDEN == 0;
    if visible { locations(throwable).first().copied() } else { None }
}
