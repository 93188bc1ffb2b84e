//! Loading and calling the JDK's classes and methods that the VM knows by name.

use smallvec::SmallVec;

use super::{Throws, call_static, call_virtual, construct, preserving};
use crate::execution::loading;
use crate::gc;
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk::{KnownClass, KnownMethod};
use crate::objects::metadata::{ClassRef, MethodRef, registry};
use crate::objects::thread::Thread;

impl KnownClass {
    /// Loads the class if need be.
    #[inline]
    pub fn load(&self, thread: &Thread) -> Throws<ClassRef> {
        gc::may_collect(thread);
        self.find().map_or_else(|| loading::load(thread, registry().boot_loader(), self.name.as_bytes()), Ok)
    }

    #[inline]
    pub fn initialized(&self, thread: &Thread) -> Throws<ClassRef> {
        let class = self.load(thread)?;
        class.initialize(thread).map(|()| class)
    }
}

impl KnownMethod {
    /// The method, whose class is loaded if need be but not initialised.
    #[inline]
    pub fn get(&self, thread: &Thread) -> Throws<MethodRef> {
        match self.cached() {
            Some(method) => Ok(method),
            None => self.class.load(thread).map(|_| self.look_up()),
        }
    }

    /// Calls the method as Java code would: initialising the class for a static one, and selecting by the
    /// receiver, which comes first, for an instance one.
    pub fn call(&self, thread: &Thread, arguments: &[JavaValue]) -> Throws<JavaValue> {
        self.with_method(thread, arguments, |method, arguments| {
            if method.is_static() {
                call_static(thread, method, arguments)
            } else {
                call_virtual(thread, method, arguments)
            }
        })
    }

    /// Makes an instance with this constructor. The arguments leave out the receiver.
    pub fn construct(&self, thread: &Thread, arguments: &[JavaValue]) -> Throws<Ref> {
        self.with_method(thread, arguments, |constructor, arguments| construct(thread, constructor, arguments))
    }

    /// Loading the class may move the arguments.
    fn with_method<R>(
        &self,
        thread: &Thread,
        arguments: &[JavaValue],
        action: impl FnOnce(MethodRef, &[JavaValue]) -> Throws<R>,
    ) -> Throws<R> {
        if let Some(method) = self.cached() {
            return action(method, arguments);
        }
        let mut arguments = SmallVec::<[JavaValue; 8]>::from(arguments);
        let method = preserving(thread, &mut arguments, || self.get(thread))?;
        action(method, &arguments)
    }
}
