//! `StackWalker`, which takes frames in batches while the walk's own native frame keeps them on the stack.

use std::cell::RefCell;
use std::ops::Range;

use rvm_classfile::access;
use rvm_macros::native;

use crate::base::config::config;
use crate::base::memory::Ptr;
use crate::execution::runtime::backtrace::Location;
use crate::execution::runtime::{self, Throws, call_site, throw};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::invoke::{RESOLVED_METHOD, member_name, resolved_method};
use crate::objects::jdk::stack::{CLASS_FRAME_INFO, STACK_WALKER, WALK, class_frame_info, frame_info, walk};
use crate::objects::metadata::{MethodRef, traits};
use crate::objects::thread::continuation::Chunk;
use crate::objects::thread::{Frame, Thread};

thread_local! {
    /// The frames left to each walk in progress, outermost first. A walk's anchor is its position, from one.
    static WALKS: RefCell<Vec<Box<dyn Iterator<Item = Location>>>> = const { RefCell::new(Vec::new()) };
}

/// The JDK asks whether the VM numbers the modes as it does.
#[native("java/lang/StackStreamFactory.checkStackWalkModes()Z")]
fn modes_agree(_: &Thread) -> bool {
    true
}

#[native(
    "java/lang/StackStreamFactory$AbstractStackWalker.callStackWalk(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;" since 21 before 25
)]
#[expect(clippy::too_many_arguments, reason = "the JDK's signature")]
fn begin_in_scope(
    thread: &Thread,
    this: Handle<'_>,
    mode: i64,
    skip: i32,
    scope: Option<Ref>,
    continuation: Option<Ref>,
    count: i32,
    start: i32,
    buffer: Handle<'_>,
) -> Throws<Option<Ref>> {
    walk(thread, this, frames_in(thread, scope, continuation), mode, skip, start..start + count, buffer)
}

/// From JDK 25, a batch is asked for by the index after its end.
#[native(
    "java/lang/StackStreamFactory$AbstractStackWalker.callStackWalk(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;" since 25
)]
#[expect(clippy::too_many_arguments, reason = "the JDK's signature")]
fn begin_up_to(
    thread: &Thread,
    this: Handle<'_>,
    mode: i32,
    skip: i32,
    scope: Option<Ref>,
    continuation: Option<Ref>,
    end: i32,
    start: i32,
    buffer: Handle<'_>,
) -> Throws<Option<Ref>> {
    walk(thread, this, frames_in(thread, scope, continuation), mode.into(), skip, start..end, buffer)
}

#[native("java/lang/StackStreamFactory$AbstractStackWalker.callStackWalk(JIII[Ljava/lang/Object;)Ljava/lang/Object;" before 21)]
fn begin(
    thread: &Thread,
    this: Handle<'_>,
    mode: i64,
    skip: i32,
    count: i32,
    start: i32,
    buffer: Handle<'_>,
) -> Throws<Option<Ref>> {
    walk(thread, this, frames_in(thread, None, None), mode, skip, start..start + count, buffer)
}

/// The frames of a continuation that is not running, or else those of this thread, as far as the end of the scope.
fn frames_in(thread: &Thread, scope: Option<Ref>, continuation: Option<Ref>) -> Box<dyn Iterator<Item = Location>> {
    let locate = |frame: Frame| Location { method: frame.method, bci: frame.bci() };
    let is_walker =
        |frame: &Frame| STACK_WALKER.is_supertype_of(frame.method.class) || WALK.is_supertype_of(frame.method.class);
    // Frozen frames may move during the walk, so their locations are read at once.
    if let Some(continuation) = continuation {
        let frames = Chunk::of(continuation).into_iter().flat_map(|chunk| chunk.frames());
        return Box::new(frames.map(locate).collect::<Vec<_>>().into_iter());
    }
    let last = thread.mounts().find(|mount| scope.is_some() && mount.scope() == scope);
    let locations = thread.frames().through(last).skip_while(is_walker).map(locate);
    if thread.mount().is_some() { Box::new(locations.collect::<Vec<_>>().into_iter()) } else { Box::new(locations) }
}

/// Has the walk go on in the parent of a continuation that is not running.
#[native(
    "java/lang/StackStreamFactory$AbstractStackWalker.setContinuation(J[Ljava/lang/Object;Ljdk/internal/vm/Continuation;)V" since 21
)]
fn continue_in(thread: &Thread, _this: Ref, anchor: i64, _buffer: Ref, continuation: Ref) {
    WALKS.with_borrow_mut(|walks| {
        if let Some(frames) = walks.get_mut((anchor - 1) as usize) {
            *frames = frames_in(thread, None, Some(continuation));
        }
    });
}

fn walk(
    thread: &Thread,
    this: Handle<'_>,
    frames: Box<dyn Iterator<Item = Location>>,
    mode: i64,
    skip: i32,
    batch: Range<i32>,
    buffer: Handle<'_>,
) -> Throws<Option<Ref>> {
    if mode & walk::LIVE_FRAMES != 0 {
        throw!(thread, UNSUPPORTED_OPERATION, "rvm does not support LiveStackFrame");
    }
    let (start, count) = (batch.start, batch.len() as i32);
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(Box::new(frames.skip(skip as usize)));
        walks.len() as i64
    });
    let result = fetch(thread, this, mode, anchor, count, start, buffer).and_then(|end| {
        // JDK 25 is told the frames that it has got, and the others those that they asked for.
        let count = if CLASS_FRAME_INFO.exists() { end - start } else { count };
        walk::CONSUME
            .call(thread, &[this.load().into(), anchor.into(), skip.into(), count.into(), start.into(), end.into()])
    });
    WALKS.with_borrow_mut(Vec::pop);
    Ok(result?.get())
}

/// Returns the number of frames.
#[native("java/lang/StackStreamFactory$AbstractStackWalker.fetchStackFrames(IJIII[Ljava/lang/Object;)I" since 25)]
#[expect(clippy::too_many_arguments, reason = "the JDK's signature")]
fn fetch_up_to(
    thread: &Thread,
    this: Handle<'_>,
    mode: i32,
    anchor: i64,
    _previous_count: i32,
    end: i32,
    start: i32,
    buffer: Handle<'_>,
) -> Throws<i32> {
    Ok(fetch(thread, this, mode.into(), anchor, end - start, start, buffer)? - start)
}

/// Fills `buffer` from `start` with up to `count` frames, and returns the index after them.
#[native("java/lang/StackStreamFactory$AbstractStackWalker.fetchStackFrames(JJII[Ljava/lang/Object;)I" before 25)]
fn fetch(
    thread: &Thread,
    _this: Handle<'_>,
    mode: i64,
    anchor: i64,
    count: i32,
    start: i32,
    buffer: Handle<'_>,
) -> Throws<i32> {
    let shows_hidden =
        config().traces.show_hidden || mode & (walk::SHOWS_HIDDEN | walk::FINDS_CALLER) == walk::SHOWS_HIDDEN;
    let batch: Option<Vec<Location>> = WALKS.with_borrow_mut(|walks| {
        let frames = walks.get_mut((anchor - 1) as usize)?;
        Some(frames.filter(|frame| shows_hidden || !frame.method.has(traits::HIDDEN)).take(count as usize).collect())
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
        if CLASS_FRAME_INFO.exists() {
            let info = runtime::non_null(thread, buffer.load().reference_at(index))?;
            describe(thread, info, *frame, mode & walk::CLASSES_ONLY != 0)?;
        } else if mode & walk::CLASSES_ONLY != 0 {
            buffer.load().set_reference_at(index, frame.method.class.mirror());
        } else {
            let info = runtime::non_null(thread, buffer.load().reference_at(index))?;
            info.set(&frame_info::BCI, frame.bci);
            info.set(&frame_info::ANCHOR, frame.method.class.anchor());
            let member_name = runtime::non_null(thread, info.get(&frame_info::MEMBER_NAME))?;
            crate::execution::invoke::describe_method(thread, member_name, frame.method);
        }
    }
    Ok(start + batch.len() as i32)
}

/// Fills in a `ClassFrameInfo`, which is a `StackFrameInfo` unless only the class is wanted.
fn describe(thread: &Thread, info: Ref, frame: Location, class_only: bool) -> Throws<()> {
    let (info, method) = (thread.root(info), frame.method);
    let mut flags = info.get(&class_frame_info::FLAGS) & !class_frame_info::MEMBER_FLAGS;
    flags |= i32::from(method.access & access::NATIVE);
    if method.has(traits::CALLER_SENSITIVE) {
        flags |= member_name::CALLER_SENSITIVE;
    }
    if method.has(traits::HIDDEN) {
        flags |= member_name::HIDDEN;
    }
    info.set(&class_frame_info::FLAGS, flags);
    if class_only {
        info.set(&class_frame_info::SUBJECT, method.class.mirror());
        return Ok(());
    }
    let resolved = runtime::new_instance(thread, RESOLVED_METHOD.initialized(thread)?)?;
    resolved.set(&resolved_method::TARGET, method.address() as i32);
    resolved.set(&resolved_method::CLASS, method.class.mirror());
    resolved.set(&resolved_method::ANCHOR, method.class.anchor());
    info.set(&class_frame_info::SUBJECT, resolved);
    info.set(&frame_info::BCI, frame.bci);
    Ok(())
}

/// The method of a `StackFrameInfo`.
pub(super) fn method_of(thread: &Thread, info: Ref) -> Throws<MethodRef> {
    if frame_info::MEMBER_NAME.exists() {
        return runtime::non_null(thread, info.get(&frame_info::MEMBER_NAME)).map(call_site::target_of);
    }
    let resolved = runtime::non_null(thread, info.get(&class_frame_info::SUBJECT))?;
    // SAFETY: `describe` alone writes this field, and the object keeps the method's class loaded.
    Ok(unsafe { Ptr::at(resolved.get(&resolved_method::TARGET) as u32) })
}

#[native("java/lang/StackFrameInfo.expandStackFrameInfo()V" since 25)]
fn expand(thread: &Thread, info: Ref) -> Throws<()> {
    let method = method_of(thread, info)?;
    for (field, text) in [(&frame_info::NAME, method.name()), (&frame_info::TYPE, method.descriptor())] {
        if info.get(field).is_none() {
            info.set(field, runtime::intern_literal(text));
        }
    }
    Ok(())
}
