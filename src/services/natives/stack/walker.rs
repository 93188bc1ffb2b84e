//! `StackWalker`, which takes frames in batches while the walk's own native frame keeps them on the stack.

use std::cell::RefCell;

use rvm_macros::native;

use crate::base::config::config;
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::stack::{STACK_WALKER, WALK, frame_info, walk};
use crate::objects::metadata::traits;
use crate::objects::thread::{Frame, Thread};

thread_local! {
    /// The frames left to each walk in progress, outermost first. A walk's anchor is its position, from one.
    static WALKS: RefCell<Vec<Box<dyn Iterator<Item = Frame>>>> = const { RefCell::new(Vec::new()) };
}

/// The JDK asks whether the VM numbers the modes as it does.
#[native("java/lang/StackStreamFactory.checkStackWalkModes()Z")]
fn modes_agree(_: &Thread) -> bool {
    true
}

#[native("java/lang/StackStreamFactory$AbstractStackWalker.callStackWalk(JIII[Ljava/lang/Object;)Ljava/lang/Object;")]
fn begin(
    thread: &Thread,
    this: Handle<'_>,
    mode: i64,
    skip: i32,
    count: i32,
    start: i32,
    buffer: Handle<'_>,
) -> Throws<Option<Ref>> {
    if mode & walk::LIVE_FRAMES != 0 {
        throw!(thread, UNSUPPORTED_OPERATION, "rvm does not support LiveStackFrame");
    }
    let is_walker =
        |frame: &Frame| STACK_WALKER.is_supertype_of(frame.method.class) || WALK.is_supertype_of(frame.method.class);
    let shows_hidden =
        config().traces.show_hidden || mode & (walk::SHOWS_HIDDEN | walk::FINDS_CALLER) == walk::SHOWS_HIDDEN;
    let frames = thread.frames().skip_while(is_walker).skip(skip as usize);
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(Box::new(frames.filter(move |frame| shows_hidden || !frame.method.has(traits::HIDDEN))));
        walks.len() as i64
    });
    let result = fetch(thread, this, mode, anchor, count, start, buffer).and_then(|end| {
        walk::CONSUME
            .call(thread, &[this.load().into(), anchor.into(), skip.into(), count.into(), start.into(), end.into()])
    });
    WALKS.with_borrow_mut(Vec::pop);
    Ok(result?.get())
}

/// Fills `buffer` from `start` with up to `count` frames, and returns the index after them.
#[native("java/lang/StackStreamFactory$AbstractStackWalker.fetchStackFrames(JJII[Ljava/lang/Object;)I")]
fn fetch(
    thread: &Thread,
    _this: Handle<'_>,
    mode: i64,
    anchor: i64,
    count: i32,
    start: i32,
    buffer: Handle<'_>,
) -> Throws<i32> {
    let batch: Option<Vec<Frame>> = WALKS.with_borrow_mut(|walks| {
        let frames = walks.get_mut((anchor - 1) as usize)?;
        Some(frames.take(count as usize).collect())
    });
    let Some(batch) = batch else { throw!(thread, INTERNAL, "the stack walk has ended") };
    if mode & walk::FINDS_CALLER != 0
        && let Some(first) = batch.first()
        && first.method.has(traits::CALLER_SENSITIVE)
    {
        throw!(
            thread,
            UNSUPPORTED_OPERATION,
            "StackWalker::getCallerClass called from @CallerSensitive {} method",
            first.method
        );
    }
    for (frame, index) in batch.iter().zip(start as usize..) {
        if mode & walk::CLASSES_ONLY != 0 {
            buffer.load().set_reference_at(index, frame.method.class.mirror());
        } else {
            let info = runtime::non_null(thread, buffer.load().reference_at(index))?;
            info.set(&frame_info::BCI, frame.bci());
            let member_name = runtime::non_null(thread, info.get(&frame_info::MEMBER_NAME))?;
            crate::execution::invoke::describe_method(thread, member_name, frame.method);
        }
    }
    Ok(start + batch.len() as i32)
}
