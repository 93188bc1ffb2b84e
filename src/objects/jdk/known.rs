//! Names of JDK members, each looked up on first use.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use crate::base::memory::AtomicPtr;
use crate::objects::heap::{Handle, Place, Ref, Root, Stored};
use crate::objects::metadata::{Class, ClassRef, Method, MethodRef, Signature, registry};

/// Declares a class of the boot loader, and optionally a module of its members:
///
/// ```text
/// known!(THREAD = "java/lang/Thread", thread {
///     field NAME: Option<Ref> = "name";
///     volatile STATUS: i32 = "threadStatus";
///     method RUN = "run" "()V";
/// });
/// ```
macro_rules! known {
    ($class:ident = $name:literal $(, $module:ident { $($members:tt)* })?) => {
        pub static $class: $crate::objects::jdk::KnownClass = $crate::objects::jdk::KnownClass::new($name);
        $(pub mod $module {
            #[allow(unused_imports, reason = "not every class has reference fields")]
            use $crate::objects::heap::Ref;
            $crate::objects::jdk::known!(@members $class $($members)*);
        })?
    };
    (@members $class:ident) => {};
    (@members $class:ident $(#[$doc:meta])* field $id:ident: $ty:ty = $name:literal; $($rest:tt)*) => {
        $(#[$doc])* pub static $id: $crate::objects::jdk::KnownField<$ty> = $crate::objects::jdk::KnownField::new(&super::$class, $name, false);
        $crate::objects::jdk::known!(@members $class $($rest)*);
    };
    (@members $class:ident $(#[$doc:meta])* volatile $id:ident: $ty:ty = $name:literal; $($rest:tt)*) => {
        $(#[$doc])* pub static $id: $crate::objects::jdk::KnownField<$ty> = $crate::objects::jdk::KnownField::new(&super::$class, $name, true);
        $crate::objects::jdk::known!(@members $class $($rest)*);
    };
    (@members $class:ident $(#[$doc:meta])* injected $id:ident: $ty:ty = $index:literal; $($rest:tt)*) => {
        $(#[$doc])* pub static $id: $crate::objects::jdk::KnownField<$ty> = $crate::objects::jdk::KnownField::injected(&super::$class, $index);
        $crate::objects::jdk::known!(@members $class $($rest)*);
    };
    (@members $class:ident $(#[$doc:meta])* method $id:ident = $name:literal $descriptor:literal; $($rest:tt)*) => {
        $(#[$doc])* pub static $id: $crate::objects::jdk::KnownMethod = $crate::objects::jdk::KnownMethod::new(&super::$class, $name, $descriptor);
        $crate::objects::jdk::known!(@members $class $($rest)*);
    };
    (@members $class:ident $(#[$doc:meta])* const $id:ident: $ty:ty = $value:expr; $($rest:tt)*) => {
        $(#[$doc])* pub const $id: $ty = $value;
        $crate::objects::jdk::known!(@members $class $($rest)*);
    };
}
pub(crate) use known;

pub struct KnownClass {
    pub name: &'static str,
    class: AtomicPtr<Class>,
}

impl KnownClass {
    pub const fn new(name: &'static str) -> Self {
        Self { name, class: AtomicPtr::empty() }
    }

    /// The class, if it has been loaded.
    #[inline]
    pub fn find(&self) -> Option<ClassRef> {
        self.class.load().or_else(|| self.look_up())
    }

    #[cold]
    fn look_up(&self) -> Option<ClassRef> {
        registry().boot_loader().find(self.name.as_bytes()).map(|class| self.class.publish(class))
    }

    /// The class, which is certainly loaded: the VM boots with it, or has an instance of it.
    #[inline]
    pub fn get(&self) -> ClassRef {
        self.find().unwrap_or_else(|| panic!("{} is not loaded", self.name))
    }

    /// Whether `class` is this class or a subtype of it.
    pub fn is_supertype_of(&self, class: ClassRef) -> bool {
        self.find().is_some_and(|known| class.is_subtype_of(known))
    }
}

pub struct KnownField<T> {
    class: &'static KnownClass,
    name: &'static str,
    pub volatile: bool,
    offset: AtomicU32,
    is_static: AtomicBool,
    ty: PhantomData<fn() -> T>,
}

impl<T: Stored> KnownField<T> {
    pub const fn new(class: &'static KnownClass, name: &'static str, volatile: bool) -> Self {
        Self { class, name, volatile, offset: AtomicU32::new(0), is_static: AtomicBool::new(false), ty: PhantomData }
    }

    /// One of the class's [`injected_fields`](super::injected_fields).
    pub const fn injected(class: &'static KnownClass, index: u32) -> Self {
        Self {
            class,
            name: "",
            volatile: false,
            offset: AtomicU32::new(injected_offset(index)),
            is_static: AtomicBool::new(false),
            ty: PhantomData,
        }
    }

    /// In an instance, or in the mirror if the field is static. The class must be loaded.
    #[inline]
    pub fn offset(&self) -> u32 {
        match self.offset.load(Acquire) {
            0 => self.look_up(),
            offset => offset,
        }
    }

    /// Where the field is in `holder`, which for a static field is its class's mirror.
    #[inline]
    pub fn place_in(&self, holder: Ref) -> Place {
        let (class, offset) = (self.class.get(), self.offset());
        let has_field =
            if self.is_static.load(Relaxed) { holder == class.mirror() } else { holder.is_instance_of(class) };
        assert!(has_field, "the object has no field {}.{}", self.class.name, self.name);
        // SAFETY: the holder has the field, whose type `look_up` has checked.
        unsafe { holder.place(offset, T::TYPE) }
    }

    #[cold]
    fn look_up(&self) -> u32 {
        let field = self
            .class
            .get()
            .fields
            .pointers()
            .find(|field| field.name() == self.name.as_bytes() && field.ty == T::TYPE);
        let field = field.unwrap_or_else(|| panic!("this JDK has no field {}.{}", self.class.name, self.name));
        self.is_static.store(field.is_static(), Relaxed);
        self.offset.store(field.offset, Release);
        field.offset
    }
}

pub(super) const fn injected_offset(index: u32) -> u32 {
    rvm_abi::layout::object::HEADER_SIZE as u32 + 4 * index
}

pub struct KnownMethod {
    pub class: &'static KnownClass,
    pub name: &'static str,
    pub descriptor: &'static str,
    method: AtomicPtr<Method>,
}

impl KnownMethod {
    pub const fn new(class: &'static KnownClass, name: &'static str, descriptor: &'static str) -> Self {
        Self { class, name, descriptor, method: AtomicPtr::empty() }
    }

    /// The method, if it has been looked up.
    #[inline]
    pub fn cached(&self) -> Option<MethodRef> {
        self.method.load()
    }

    /// Looks the method up in its class, which must be loaded.
    #[cold]
    pub fn look_up(&self) -> MethodRef {
        let method = self.class.get().declared_method(&self.signature());
        self.method
            .publish(method.unwrap_or_else(|| panic!("this JDK has no method {}.{}", self.class.name, self.name)))
    }

    pub fn signature(&self) -> Signature<'static> {
        Signature::new(self.name.as_bytes(), self.descriptor.as_bytes())
    }

    pub fn is(&self, method: MethodRef) -> bool {
        self.class.find() == Some(method.class)
            && method.name() == self.name.as_bytes()
            && method.descriptor() == self.descriptor.as_bytes()
    }
}

impl Ref {
    #[inline]
    pub fn get<T: Stored>(self, field: &KnownField<T>) -> T {
        field.place_in(self).read(field.volatile).get()
    }

    #[inline]
    pub fn set<T: Stored>(self, field: &KnownField<T>, value: impl Into<T>) {
        field.place_in(self).write(field.volatile, value.into().into());
    }
}

impl Root<'_> {
    #[inline]
    pub fn get<T: Stored>(&self, field: &KnownField<T>) -> T {
        self.load().get(field)
    }

    /// This finds the object after `value` has been computed, which may have moved it.
    #[inline]
    pub fn set<T: Stored>(&self, field: &KnownField<T>, value: impl Into<T>) {
        self.load().set(field, value);
    }
}

impl Handle<'_> {
    #[inline]
    pub fn get<T: Stored>(self, field: &KnownField<T>) -> T {
        self.load().get(field)
    }
}
