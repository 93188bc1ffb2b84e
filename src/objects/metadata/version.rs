//! The versions of a class that agents have redefined.
//!
//! A class is never changed. Its *original* keeps the instances, the tables and the identity, and everything that
//! links to it finds the original's members. Each redefinition makes a *version*: a second [`Class`] with the new
//! class file and its members in the original's order, in a storage of its own. A method whose code differs is
//! *replaced*, and passes its calls on to the version's. So only a frame can show a version, through its method.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use parking_lot::Mutex;
use rvm_classfile::{Constant, access};

use super::{CellAddress, Class, ClassRef, FieldRef, Method, MethodRef, traits};
use crate::base::memory::{AtomicPtr, Bytes, List, Ptr, Slice};

/// What a version has, and an original once an agent has changed it.
pub struct Revision {
    /// The class file that a retransformation starts from.
    pub base: Bytes,
    /// Of an original.
    pub newest: AtomicPtr<Class>,
    /// Holds the anchor of the version itself, or of the original's newest.
    pub anchor: CellAddress,
    /// Of an original: the constants that its versions' annotations need, which are numbered after its own.
    pub added_constants: Mutex<List<AddedConstant>>,
}

impl Revision {
    pub fn new(base: Bytes, anchor: CellAddress) -> Self {
        Self { base, newest: AtomicPtr::empty(), anchor, added_constants: Mutex::default() }
    }
}

#[derive(Clone, Copy)]
pub enum AddedConstant {
    Text(Slice<u8>),
    Number(Constant<'static>),
}

impl AddedConstant {
    pub fn get(&self) -> Constant<'_> {
        match self {
            Self::Text(text) => Constant::Utf8(text),
            Self::Number(number) => *number,
        }
    }
}

impl Class {
    pub fn is_version(&self) -> bool {
        self.version_of.is_some()
    }
}

impl ClassRef {
    /// The class that programs know.
    #[inline]
    pub fn original(self) -> Self {
        self.version_of.unwrap_or(self)
    }

    /// The version whose class file is in force.
    pub fn current(self) -> Self {
        let original = self.original();
        original.revision.load().and_then(|revision| revision.newest.load()).unwrap_or(original)
    }
}

impl Method {
    /// The class that programs know as the method's.
    #[inline]
    pub fn holder(&self) -> ClassRef {
        self.class.original()
    }

    /// The method that calls of this one run instead.
    #[inline]
    pub fn replacement(&self) -> Option<MethodRef> {
        // SAFETY: for a method that is not native, the word is zero or is from `replace_by`.
        unsafe { Ptr::new(self.binding.load(Acquire)) }.filter(|_| !self.is(access::NATIVE))
    }

    /// The caller must also redirect the method's entries, and keep `replacement` loaded.
    pub fn replace_by(&self, replacement: MethodRef) {
        assert!(!self.is(access::NATIVE));
        self.binding.store(replacement.address(), Release);
    }

    /// Whether an agent has changed its code, so that nothing else may stand in for that.
    pub fn is_changed(&self) -> bool {
        self.class.is_version() || self.replacement().is_some() || self.traits.load(Relaxed) & traits::TRANSFORMED != 0
    }
}

impl MethodRef {
    /// The method that programs link to.
    #[inline]
    pub fn original(self) -> Self {
        self.class.version_of.map_or(self, |original| original.methods.pointer(self.index()))
    }

    /// The method that a call runs.
    pub fn current(self) -> Self {
        let original = self.original();
        original.replacement().unwrap_or(original)
    }

    /// Whether only the frames that have already begun run this code.
    pub fn is_obsolete(self) -> bool {
        self.current() != self
    }

    /// The method as the class file in force declares it.
    pub fn declaration(self) -> Self {
        self.class.current().methods.pointer(self.index())
    }
}

impl FieldRef {
    /// The field as the class file in force declares it.
    pub fn declaration(self) -> Self {
        self.class.current().fields.pointer(self.index())
    }
}
