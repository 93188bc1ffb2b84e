//! Raising Java exceptions from Rust. The exception waits in the thread; Rust passes on only the fact.

use std::sync::OnceLock;

use super::strings::new_tenured_string;
use super::{backtrace, construct, new_instance, new_string, new_tenured};
use crate::execution::loading::resolve;
use crate::execution::runtime::failures;
use crate::objects::heap::spaces::SPACES;
use crate::objects::heap::{GLOBALS, Ref, RootSlot};
use crate::objects::jdk::{self, KnownClass, exceptions};
use crate::objects::metadata::{Class, ClassRef, Signature};
use crate::objects::thread::{Frame, Thread};

/// The current thread has an exception pending.
#[derive(Clone, Copy, Debug)]
pub struct Thrown;

pub type Throws<T> = Result<T, Thrown>;

/// Returns from the enclosing function with one of `jdk::exceptions`, and optionally a formatted message.
macro_rules! throw {
    ($thread:expr, $class:ident) => {
        return Err($crate::execution::runtime::throw_known($thread, &$crate::objects::jdk::exceptions::$class, None))
    };
    ($thread:expr, $class:ident, $($message:tt)+) => {
        return Err($crate::execution::runtime::throw_known($thread, &$crate::objects::jdk::exceptions::$class, Some(&format!($($message)+))))
    };
}
pub(crate) use throw;

/// How far past its limit the heap may go, to give `OutOfMemoryError`s their stack traces.
const EMERGENCY_RESERVE: usize = 1 << 20;

pub fn exception_is(thread: &Thread, class: &KnownClass) -> bool {
    thread.exception().is_some_and(|exception| class.is_supertype_of(exception.class()))
}

#[inline]
pub fn throw_object(thread: &Thread, exception: Ref) -> Thrown {
    thread.set_exception(exception);
    Thrown
}

/// If making the exception fails, that failure is thrown instead.
#[cold]
pub fn throw_known(thread: &Thread, class: &KnownClass, message: Option<&str>) -> Thrown {
    throw_caused(thread, class, message, None)
}

#[cold]
pub fn throw_caused(thread: &Thread, class: &KnownClass, message: Option<&str>, cause: Option<Ref>) -> Thrown {
    // Loading the class may collect garbage.
    let cause = thread.root(cause);
    thread.take_exception();
    class.load(thread).map_or(Thrown, |class| throw_new(thread, class, message, cause.load()))
}

/// Throws a new instance of any throwable class, made by its `()` or `(String)` constructor.
pub fn throw_new(thread: &Thread, class: ClassRef, message: Option<&str>, cause: Option<Ref>) -> Thrown {
    let cause = thread.root(cause);
    thread.take_exception();
    let made = match message {
        None => construct_throwable(thread, class, b"()V", None),
        Some(text) => new_string(thread, text)
            .and_then(|text| construct_throwable(thread, class, b"(Ljava/lang/String;)V", Some(text))),
    };
    made.map_or(Thrown, |exception| {
        if cause.load().is_some() {
            exception.set(&jdk::throwable::CAUSE, cause.load());
        }
        throw_object(thread, exception)
    })
}

/// Replaces the pending exception with one that wraps it, made by its `(Throwable)` constructor.
pub fn throw_wrapping(thread: &Thread, class: &KnownClass) -> Thrown {
    let cause = thread.root(thread.take_exception());
    let made = class
        .load(thread)
        .and_then(|class| construct_throwable(thread, class, b"(Ljava/lang/Throwable;)V", cause.load()));
    made.map_or(Thrown, |exception| throw_object(thread, exception))
}

/// Throws a linkage error again, with a new stack trace.
pub fn throw_like(thread: &Thread, error: Ref) -> Thrown {
    let cause = error.get(&jdk::throwable::CAUSE).filter(|cause| *cause != error);
    throw_new(thread, error.class(), error.get(&jdk::throwable::MESSAGE).map(Ref::to_text).as_deref(), cause)
}

fn construct_throwable(thread: &Thread, class: ClassRef, descriptor: &[u8], argument: Option<Ref>) -> Throws<Ref> {
    let signature = Signature::new(b"<init>", descriptor);
    let Some(constructor) = class.declared_method(&signature) else {
        throw!(thread, NO_SUCH_METHOD, "{}", signature.in_java(Some(class)))
    };
    construct(thread, constructor, argument.map(Into::into).as_slice())
}

/// Makes a throwable with no stack trace, without running Java code or collecting garbage.
pub fn new_throwable_directly(class: ClassRef, message: Option<&str>) -> Ref {
    let exception = new_tenured(class, None);
    exception.set(&jdk::throwable::MESSAGE, message.map(new_tenured_string));
    exception
}

/// For the VM's own limits, which `-XX:+ExitOnOutOfMemoryError` and its relatives watch.
#[cold]
pub fn run_out_of_memory(thread: &Thread, message: &str) -> Thrown {
    failures::out_of_memory(thread, message);
    throw_out_of_memory(thread, message)
}

#[cold]
pub fn throw_out_of_memory(thread: &Thread, message: &str) -> Thrown {
    static LAST_RESORT: OnceLock<RootSlot> = OnceLock::new();
    super::threads::forget_scoped_values(thread);
    let make = || new_throwable_directly(exceptions::OUT_OF_MEMORY.get(), Some(message));
    let spaces = SPACES.lock();
    let has_reserve = spaces.old.len() < spaces.max_heap + EMERGENCY_RESERVE;
    drop(spaces);
    if !has_reserve {
        return throw_object(
            thread,
            LAST_RESORT.get_or_init(|| GLOBALS.lock().add(Some(make()))).get().expect("a strong root"),
        );
    }
    let error = thread.root(make());
    backtrace::fill_in_tenured(thread, error.load());
    throw_object(thread, error.load())
}

/// There is no room to run a constructor, so none is run.
#[cold]
pub fn throw_stack_overflow(thread: &Thread) -> Thrown {
    super::threads::forget_scoped_values(thread);
    new_instance(thread, exceptions::STACK_OVERFLOW.get()).map_or(Thrown, |error| {
        let error = thread.root(error);
        backtrace::fill_in(thread, error.load()).map_or(Thrown, |()| throw_object(thread, error.load()))
    })
}

/// For Rust code that recurses as deeply as its input asks.
pub fn check_native_stack(thread: &Thread) -> Throws<()> {
    if thread.has_native_stack() { Ok(()) } else { Err(throw_stack_overflow(thread)) }
}

/// The index in the frame's exception table of the handler for the pending exception.
pub fn find_handler(thread: &Thread, frame: Frame) -> Option<usize> {
    let (bci, class) = (frame.bci(), frame.method.class);
    frame.method.code()?.handlers().position(|handler| {
        (handler.start..handler.end).contains(&bci)
            && (handler.catch_type == 0 || catches(thread, class, handler.catch_type))
    })
}

/// If the class cannot be resolved, that error takes the place of the pending exception.
fn catches(thread: &Thread, from: ClassRef, index: u16) -> bool {
    use resolve::Resolved;
    let class = match Class::known(from, index) {
        Some(class) => class,
        None => {
            let pending = thread.root(thread.take_exception().expect("a pending exception"));
            let Ok(class) = resolve::class(thread, from, index) else { return false };
            throw_object(thread, pending.load());
            class
        }
    };
    thread.exception().is_some_and(|exception| exception.is_instance_of(class))
}
