//! Stack traces as `StackTraceElement`s, and what they say of a `NullPointerException`.

use rvm_classfile::{access, attribute, null_pointer_message};
use rvm_macros::native;

use crate::base::config::config;
use crate::execution::runtime::backtrace::{self, Location};
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Handle, Ref, Root};
use crate::objects::jdk;
use crate::objects::jdk::stack::{ELEMENT, element, frame_info};
use crate::objects::metadata::traits;
use crate::objects::thread::{Frame, Thread};
use crate::services::natives::reflect::class_name;

/// A copy of some thread's frames, which keeps their classes loaded.
pub struct Trace<'t> {
    pub locations: Vec<Location>,
    _anchors: Vec<Root<'t>>,
}

impl<'t> Trace<'t> {
    pub fn capture(thread: &'t Thread, frames: impl Iterator<Item = Frame> + Clone) -> Self {
        let unloadable = frames.clone().map(|frame| frame.method.class).filter(|class| !class.storage.permanent);
        Self {
            _anchors: unloadable.map(|class| thread.root(class.anchor())).collect(),
            locations: frames.map(|frame| Location { method: frame.method, bci: frame.bci() }).collect(),
        }
    }

    /// A `StackTraceElement[]`.
    pub fn to_elements(&self, thread: &Thread) -> Throws<Ref> {
        let class = ELEMENT.initialized(thread)?;
        runtime::new_array_with(thread, class, &self.locations, |&location| {
            let object = runtime::new_instance(thread, class)?;
            describe(thread, object, location);
            Ok(object)
        })
    }
}

/// Fills in a `StackTraceElement`. Never collects garbage.
fn describe(thread: &Thread, object: Ref, Location { method, bci }: Location) {
    let class = method.class;
    let module = class.module();
    let intern = |text: Option<&[u8]>| text.map(runtime::intern_literal);
    let file = class.attribute(b"SourceFile").map(|data| class.pool().utf8(attribute::index(data)));
    let line = if method.is(access::NATIVE) {
        element::NATIVE_LINE
    } else {
        method.code().and_then(|code| code.line_number(class.pool(), bci)).map_or(element::UNKNOWN_LINE, i32::from)
    };
    object.set(&element::CLASS, class.mirror());
    object.set(&element::LOADER_NAME, class.loader.object().and_then(|loader| loader.get(&jdk::class_loader::NAME)));
    object.set(&element::MODULE_NAME, intern(module.name.as_deref()));
    object.set(&element::MODULE_VERSION, intern(module.version.get().map(|version| &version[..])));
    object.set(&element::CLASS_NAME, class_name(thread, class.original()));
    object.set(&element::METHOD_NAME, runtime::intern_literal(method.name()));
    object.set(&element::FILE_NAME, intern(file));
    object.set(&element::LINE, line);
}

#[native("java/lang/Throwable.fillInStackTrace(I)Ljava/lang/Throwable;")]
fn fill_in(thread: &Thread, this: Handle<'_>, _unused: i32) -> Throws<Ref> {
    backtrace::fill_in(thread, this.load())?;
    Ok(this.load())
}

#[native("java/lang/StackTraceElement.initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V" before 21)]
fn describe_backtrace(thread: &Thread, elements: Ref, throwable: Ref) {
    describe_all(thread, elements, backtrace::locations(throwable));
}

#[native("java/lang/StackTraceElement.initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V" since 21)]
fn describe_recorded(thread: &Thread, elements: Ref, recorded: Ref, depth: i32) {
    describe_all(thread, elements, backtrace::locations_in(recorded, depth));
}

fn describe_all(thread: &Thread, elements: Ref, locations: Vec<Location>) {
    for (object, location) in elements.references().flatten().zip(locations) {
        describe(thread, object, location);
    }
}

#[native("java/lang/StackTraceElement.initStackTraceElement(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V")]
fn describe_frame(thread: &Thread, object: Ref, frame: Ref) -> Throws<()> {
    let method = super::walker::method_of(thread, frame)?;
    describe(thread, object, Location { method, bci: frame.get(&frame_info::BCI) as u16 });
    Ok(())
}

/// Null for a thread that is not alive.
#[native("java/lang/Thread.dumpThreads([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;")]
fn dump_threads(thread: &Thread, objects: Handle<'_>) -> Throws<Ref> {
    let capture = |object: Option<Ref>| Some(Trace::capture(thread, Thread::of_object(object?)?.platform_frames()));
    let traces: Vec<_> = thread.stop_the_world(|_| objects.load().references().map(capture).collect());
    let class = ELEMENT.load(thread)?.array_class(thread)?;
    runtime::new_array_with(thread, class, traces, |trace| trace.map(|trace| trace.to_elements(thread)).transpose())
}

/// Another thread's frames, as a `Throwable` would show them. Null if it is not alive, or is virtual and not mounted.
#[native("java/lang/Thread.getStackTrace0()Ljava/lang/Object;" since 21)]
fn trace_of(thread: &Thread, object: Handle<'_>) -> Throws<Option<Ref>> {
    let trace = thread.stop_the_world(|_| {
        let frames = if jdk::continuations::runs_on_continuation(object.load()) {
            Thread::carrying(object.load())?.current_frames()
        } else {
            Thread::of_object(object.load())?.platform_frames()
        };
        Some(Trace::capture(thread, frames))
    });
    let Some(mut trace) = trace else { return Ok(None) };
    trace.locations.retain(|location| is_shown(*location));
    trace.locations.truncate(config().traces.max_depth.unwrap_or(usize::MAX));
    trace.to_elements(thread).map(Some)
}

pub(super) fn is_shown(location: Location) -> bool {
    config().traces.show_hidden || !location.method.has(traits::HIDDEN)
}

#[native("java/lang/NullPointerException.getExtendedNPEMessage()Ljava/lang/String;")]
fn explain_null(thread: &Thread, this: Ref) -> Throws<Option<Ref>> {
    if !config().traces.explain_null {
        return Ok(None);
    }
    let origin = backtrace::origin(this).filter(|origin| !origin.method.runs_natively());
    let message = origin.and_then(|origin| null_pointer_message(&origin.method.body()?, origin.bci));
    message.map(|message| runtime::new_string(thread, &message)).transpose()
}
