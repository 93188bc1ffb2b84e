//! Raising Java exceptions from Rust. The exception waits in the thread; Rust passes on only the fact.

use std::sync::OnceLock;

use super::backtrace;
use crate::heap::spaces::SPACES;
use crate::heap::{GLOBALS, Ref, RootSlot};
use crate::inspect::failures;
use crate::jdk::{self, KnownClass, exceptions};
use crate::loading::resolve;
use crate::metadata::{ClassRef, Signature};
use crate::thread::{Frame, Thread};

/// The current thread has an exception pending.
#[derive(Clone, Copy, Debug)]
pub struct Thrown;

pub type Throws<T> = Result<T, Thrown>;

/// Returns from the enclosing function with one of `jdk::exceptions`, and optionally a formatted message.
macro_rules! throw {
    ($thread:expr, $class:ident) => {
        return Err($thread.throw(&$crate::jdk::exceptions::$class, None))
    };
    ($thread:expr, $class:ident, $($message:tt)+) => {
        return Err($thread.throw(&$crate::jdk::exceptions::$class, Some(&format!($($message)+))))
    };
}
pub(crate) use throw;

/// How far past its limit the heap may go, to give `OutOfMemoryError`s their stack traces.
const EMERGENCY_RESERVE: usize = 1 << 20;

impl Thread {
    #[inline]
    pub fn exception(&self) -> Option<Ref> {
        // SAFETY: the word is a root.
        unsafe { Ref::new(self.context.exception.get()) }
    }

    pub fn take_exception(&self) -> Option<Ref> {
        let exception = self.exception();
        self.context.exception.set(0);
        exception
    }

    pub fn exception_is(&self, class: &KnownClass) -> bool {
        self.exception().is_some_and(|exception| class.is_supertype_of(exception.class()))
    }

    #[inline]
    pub fn throw_object(&self, exception: Ref) -> Thrown {
        self.context.exception.set(exception.address());
        Thrown
    }

    /// If making the exception fails, that failure is thrown instead.
    #[cold]
    pub fn throw(&self, class: &KnownClass, message: Option<&str>) -> Thrown {
        self.throw_caused(class, message, None)
    }

    #[cold]
    pub fn throw_caused(&self, class: &KnownClass, message: Option<&str>, cause: Option<Ref>) -> Thrown {
        // Loading the class may collect garbage.
        let cause = self.root(cause);
        self.context.exception.set(0);
        class.load(self).map_or(Thrown, |class| self.throw_new(class, message, *cause))
    }

    /// Throws a new instance of any throwable class, made by its `()` or `(String)` constructor.
    pub fn throw_new(&self, class: ClassRef, message: Option<&str>, cause: Option<Ref>) -> Thrown {
        let cause = self.root(cause);
        self.context.exception.set(0);
        let made = match message {
            None => self.construct_throwable(class, b"()V", None),
            Some(text) => self
                .new_string(text)
                .and_then(|text| self.construct_throwable(class, b"(Ljava/lang/String;)V", Some(text))),
        };
        made.map_or(Thrown, |exception| {
            if cause.is_some() {
                exception.set(&jdk::throwable::CAUSE, *cause);
            }
            self.throw_object(exception)
        })
    }

    /// Replaces the pending exception with one that wraps it, made by its `(Throwable)` constructor.
    pub fn throw_wrapping(&self, class: &KnownClass) -> Thrown {
        let cause = self.root(self.take_exception());
        let made =
            class.load(self).and_then(|class| self.construct_throwable(class, b"(Ljava/lang/Throwable;)V", *cause));
        made.map_or(Thrown, |exception| self.throw_object(exception))
    }

    /// Throws a linkage error again, with a new stack trace.
    pub fn throw_like(&self, error: Ref) -> Thrown {
        let cause = error.get(&jdk::throwable::CAUSE).filter(|cause| *cause != error);
        self.throw_new(error.class(), error.get(&jdk::throwable::MESSAGE).map(Ref::to_text).as_deref(), cause)
    }

    fn construct_throwable(&self, class: ClassRef, descriptor: &[u8], argument: Option<Ref>) -> Throws<Ref> {
        let signature = Signature::new(b"<init>", descriptor);
        let Some(constructor) = class.declared_method(&signature) else {
            throw!(self, NO_SUCH_METHOD, "{}", signature.in_java(Some(class)))
        };
        self.construct(constructor, argument.map(Into::into).as_slice())
    }

    /// Makes a throwable with no stack trace, without running Java code or collecting garbage.
    pub fn new_throwable_directly(&self, class: ClassRef, message: Option<&str>) -> Ref {
        let exception = self.new_tenured(class, None);
        exception.set(&jdk::throwable::MESSAGE, message.map(|text| self.new_tenured_string(text)));
        exception
    }

    /// For the VM's own limits, which `-XX:+ExitOnOutOfMemoryError` and its relatives watch.
    #[cold]
    pub fn run_out_of_memory(&self, message: &str) -> Thrown {
        failures::out_of_memory(self, message);
        self.throw_out_of_memory(message)
    }

    #[cold]
    pub fn throw_out_of_memory(&self, message: &str) -> Thrown {
        static LAST_RESORT: OnceLock<RootSlot> = OnceLock::new();
        let make = || self.new_throwable_directly(exceptions::OUT_OF_MEMORY.get(), Some(message));
        let spaces = SPACES.lock();
        let has_reserve = spaces.old.len() < spaces.max_heap + EMERGENCY_RESERVE;
        drop(spaces);
        if !has_reserve {
            return self.throw_object(
                LAST_RESORT.get_or_init(|| GLOBALS.lock().add(Some(make()))).get().expect("a strong root"),
            );
        }
        let error = make();
        backtrace::fill_in_tenured(self, error);
        self.throw_object(error)
    }

    /// There is no room to run a constructor, so none is run.
    #[cold]
    pub fn throw_stack_overflow(&self) -> Thrown {
        self.new_instance(exceptions::STACK_OVERFLOW.get()).map_or(Thrown, |error| {
            let error = self.root(error);
            backtrace::fill_in(self, *error).map_or(Thrown, |()| self.throw_object(*error))
        })
    }

    /// For Rust code that recurses as deeply as its input asks.
    pub fn check_native_stack(&self) -> Throws<()> {
        if self.has_native_stack() { Ok(()) } else { Err(self.throw_stack_overflow()) }
    }

    /// The index in the frame's exception table of the handler for the pending exception.
    pub fn find_handler(&self, frame: Frame) -> Option<usize> {
        let (bci, class) = (frame.bci(), frame.method.class);
        frame.method.code()?.handlers().position(|handler| {
            (handler.start..handler.end).contains(&bci)
                && (handler.catch_type == 0 || self.catches(class, handler.catch_type))
        })
    }

    /// If the class cannot be resolved, that error takes the place of the pending exception.
    fn catches(&self, from: ClassRef, index: u16) -> bool {
        use resolve::Resolved;
        let class = crate::metadata::Class::known(from, index).or_else(|| {
            let pending = self.root(self.take_exception()?);
            resolve::class(self, from, index).inspect(|_| _ = self.throw_object(*pending)).ok()
        });
        class.zip(self.exception()).is_some_and(|(class, exception)| exception.is_instance_of(class))
    }
}
