//! Class initialisation (JVMS §5.5).

use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};
use rvm_classfile::{Constant, access, attribute};

use crate::execution::runtime::{self, Thrown, Throws};
use crate::gc;
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{ClassRef, InitState, MethodRef, Signature};
use crate::objects::thread::Thread;

/// The initialisation lock, shared by all classes: it is held only to change a state.
static LOCK: Mutex<()> = Mutex::new(());
static FINISHED: Condvar = Condvar::new();

impl ClassRef {
    /// Returns once the class is initialised, or is being initialised by this thread.
    #[inline]
    pub fn initialize(self, thread: &Thread) -> Throws<()> {
        gc::may_collect(thread);
        if self.is_initialized() { Ok(()) } else { self.initialize_slowly(thread) }
    }

    #[inline]
    pub fn is_being_initialized_by(self, thread: &Thread) -> bool {
        self.initializer.load(Relaxed) == std::ptr::from_ref(thread) as usize
    }

    /// Whether code in `method` may use this class with no further check. A thread that is running one of a
    /// class's static methods has already passed the check for that class.
    pub fn is_ready_for(self, method: MethodRef) -> bool {
        self.is_initialized() || method.holder() == self && method.is_static()
    }

    /// Initialises a linked class that the VM has generated, unless that would run a superinterface's initialiser.
    /// Returns whether it is now initialised.
    pub fn initialize_without_code(self) -> bool {
        let has_code_to_run = |interface: Self| {
            !interface.is_initialized() && interface.static_initializer().is_some() && interface.has_default_methods()
        };
        let _lock = LOCK.lock();
        if self.state() == InitState::Linked && !self.all_interfaces().any(has_code_to_run) {
            self.set_state(InitState::Initialized);
        }
        self.is_initialized()
    }

    fn has_default_methods(self) -> bool {
        self.methods.iter().any(|method| !method.is(access::ABSTRACT | access::STATIC))
    }

    pub fn static_initializer(self) -> Option<MethodRef> {
        self.declared_method(&Signature::new(b"<clinit>", b"()V"))
    }

    #[cold]
    fn initialize_slowly(self, thread: &Thread) -> Throws<()> {
        if self.is_being_initialized_by(thread) {
            return Ok(());
        }
        let _keep_loaded = thread.root(self.mirror());
        self.request(thread);
        self.link(thread)?;
        for (name, first) in jdk::release().initialization_order {
            if self.name() == name.as_bytes() && self.loader.is_boot() {
                first.initialized(thread)?;
            }
        }
        loop {
            let lock = LOCK.lock();
            match self.state() {
                InitState::Initialized => return Ok(()),
                InitState::Failed => {
                    drop(lock);
                    return Err(self.refuse_failed(thread));
                }
                InitState::Initializing => {
                    drop(lock);
                    thread.blocking(|| {
                        FINISHED.wait_while(&mut LOCK.lock(), |()| self.state() == InitState::Initializing)
                    });
                }
                InitState::Loaded | InitState::Linked => {
                    self.set_state(InitState::Initializing);
                    self.initializer.store(std::ptr::from_ref(thread) as usize, Relaxed);
                    break;
                }
            }
        }
        let result = self.run_initializers(thread);
        if result.is_err() {
            self.remember_failure(thread);
        }
        let lock = LOCK.lock();
        self.initializer.store(0, Relaxed);
        self.set_state(if result.is_ok() { InitState::Initialized } else { InitState::Failed });
        drop(lock);
        FINISHED.notify_all();
        result.map_err(|Thrown| wrap_failure(thread))
    }

    fn run_initializers(self, thread: &Thread) -> Throws<()> {
        runtime::check_native_stack(thread)?;
        self.assign_constants();
        if let Some(parent) = self.superclass
            && !self.is_interface()
        {
            parent.initialize(thread)?;
            self.initialize_interfaces(thread, &mut Vec::new())?;
        }
        self.static_initializer().map_or(Ok(()), |method| runtime::call(thread, method, &[]).map(drop))
    }

    /// Initialises the superinterfaces that have default methods, each after its own.
    fn initialize_interfaces(self, thread: &Thread, seen: &mut Vec<Self>) -> Throws<()> {
        runtime::check_native_stack(thread)?;
        for &interface in self.interfaces.iter() {
            if !seen.contains(&interface) {
                seen.push(interface);
                interface.initialize_interfaces(thread, seen)?;
                if !interface.is_initialized() && interface.has_default_methods() {
                    interface.initialize(thread)?;
                }
            }
        }
        Ok(())
    }

    fn assign_constants(self) {
        for field in self.fields.iter().filter(|field| field.is_static()) {
            let Some(data) = field.attributes().get(b"ConstantValue") else { continue };
            let value = match self.pool().get(attribute::index(data)) {
                Some(Constant::String(text)) => runtime::intern_literal(text).into(),
                other => match other.and_then(super::resolve::number) {
                    Some(bits) => JavaValue::number(field.ty.kind(), bits),
                    None => continue,
                },
            };
            field.static_place().write(false, value);
        }
    }

    /// Keeps a description of the pending exception, in the constant-pool slot that no entry has.
    fn remember_failure(self, thread: &Thread) {
        let Some(exception) = thread.exception() else { return };
        let message =
            exception.get(&jdk::throwable::MESSAGE).map_or(String::new(), |message| format!(": {}", message.to_text()));
        let name = thread
            .current_object()
            .and_then(|object| object.get(&jdk::thread::NAME))
            .map(Ref::to_text)
            .unwrap_or_default();
        let summary = format!("Exception {}{message} [in thread \"{name}\"]", exception.class());
        let record = runtime::new_throwable_directly(exceptions::EXCEPTION_IN_INITIALIZER.get(), Some(&summary));
        record.set(&jdk::throwable::BACKTRACE, exception.get(&jdk::throwable::BACKTRACE));
        record.set(&jdk::throwable::DEPTH, exception.get(&jdk::throwable::DEPTH));
        super::resolve::set_failure(self, 0, record);
    }

    fn refuse_failed(self, thread: &Thread) -> Thrown {
        let message = format!("Could not initialize class {self}");
        runtime::throw_caused(thread, &exceptions::NO_CLASS_DEF_FOUND, Some(&message), super::resolve::failure(self, 0))
    }
}

fn wrap_failure(thread: &Thread) -> Thrown {
    if runtime::exception_is(thread, &exceptions::ERROR) {
        Thrown
    } else {
        runtime::throw_wrapping(thread, &exceptions::EXCEPTION_IN_INITIALIZER)
    }
}
