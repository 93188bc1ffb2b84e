//! Names of JDK members, each looked up on first use.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::Releases;
use crate::base::memory::AtomicPtr;
use crate::objects::heap::{Handle, Place, Ref, Root, Stored};
use crate::objects::metadata::{Class, ClassRef, FieldRef, Method, MethodRef, Signature, registry};

/// Declares a class of the boot loader, and optionally a module of its members:
///
/// ```text
/// known!(THREAD = "java/lang/Thread", thread {
///     field NAME: Option<Ref> = "name";
///     volatile STATUS: i32 = "threadStatus";
///     method RUN = "run" "()V";
///     method STOP = "stop0" "(Ljava/lang/Object;)V", before 21;
/// });
/// ```
///
/// A class or member that not every JDK has ends with `since` or `before` a release, or both. A class's members exist
/// only where it does.
macro_rules! known {
    ($class:ident = $name:literal $(, $bound:ident $number:literal)*) => {
        pub static $class: $crate::objects::jdk::KnownClass =
            $crate::objects::jdk::KnownClass::new($name).only_in($crate::objects::jdk::Releases::ALL$(.$bound($number))*);
        $crate::objects::jdk::known!(@list $class);
    };
    ($class:ident = $name:literal, $module:ident { $($members:tt)* } $(, $bound:ident $number:literal)*) => {
        $crate::objects::jdk::known!($class = $name $(, $bound $number)*);
        pub mod $module {
            #[allow(unused_imports, reason = "not every class has reference fields")]
            use $crate::objects::heap::Ref;
            $crate::objects::jdk::known!(@members $class $($members)*);
        }
    };
    (@list $known:expr) => {
        #[cfg(test)]
        const _: () = {
            #[linkme::distributed_slice($crate::objects::jdk::known::DECLARED)]
            static DECLARATION: &dyn $crate::objects::jdk::known::Declared = &$known;
        };
    };
    (@field $class:expr, $name:literal, $volatile:literal $(, $bound:ident $number:literal)*) => {
        $crate::objects::jdk::KnownField::new(&$class, $name, $volatile, $crate::objects::jdk::Releases::ALL$(.$bound($number))*)
    };
    (@members $class:ident) => {};
    (@members $class:ident $(#[$doc:meta])* field $id:ident: $ty:ty = $name:literal $(, $bound:ident $number:literal)*; $($rest:tt)*) => {
        $(#[$doc])* pub static $id: $crate::objects::jdk::KnownField<$ty> = $crate::objects::jdk::known!(@field super::$class, $name, false $(, $bound $number)*);
        $crate::objects::jdk::known!(@list $id);
        $crate::objects::jdk::known!(@members $class $($rest)*);
    };
    (@members $class:ident $(#[$doc:meta])* volatile $id:ident: $ty:ty = $name:literal $(, $bound:ident $number:literal)*; $($rest:tt)*) => {
        $(#[$doc])* pub static $id: $crate::objects::jdk::KnownField<$ty> = $crate::objects::jdk::known!(@field super::$class, $name, true $(, $bound $number)*);
        $crate::objects::jdk::known!(@list $id);
        $crate::objects::jdk::known!(@members $class $($rest)*);
    };
    (@members $class:ident held $id:ident: $ty:ty = $name:literal, $volatile:literal; $($rest:tt)*) => {
        pub static $id: super::HeldField<$ty> = super::HeldField {
            own: $crate::objects::jdk::known!(@field super::$class, $name, $volatile, before 21),
            held: $crate::objects::jdk::known!(@field super::THREAD_FIELD_HOLDER, $name, $volatile),
        };
        $crate::objects::jdk::known!(@list $id.own);
        $crate::objects::jdk::known!(@list $id.held);
        $crate::objects::jdk::known!(@members $class $($rest)*);
    };
    (@members $class:ident $(#[$doc:meta])* injected $id:ident: $ty:ty = $index:literal; $($rest:tt)*) => {
        $(#[$doc])* pub static $id: $crate::objects::jdk::KnownField<$ty> = $crate::objects::jdk::KnownField::injected(&super::$class, $index);
        $crate::objects::jdk::known!(@members $class $($rest)*);
    };
    (@members $class:ident $(#[$doc:meta])* method $id:ident = $name:literal $descriptor:literal $(, $bound:ident $number:literal)*; $($rest:tt)*) => {
        $(#[$doc])* pub static $id: $crate::objects::jdk::KnownMethod = $crate::objects::jdk::KnownMethod::new(&super::$class, $name, $descriptor)
            .only_in($crate::objects::jdk::Releases::ALL$(.$bound($number))*);
        $crate::objects::jdk::known!(@list $id);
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
    releases: Releases,
    class: AtomicPtr<Class>,
}

impl KnownClass {
    pub const fn new(name: &'static str) -> Self {
        Self { name, releases: Releases::ALL, class: AtomicPtr::empty() }
    }

    pub const fn only_in(self, releases: Releases) -> Self {
        Self { releases, ..self }
    }

    /// Whether the running JDK has it.
    #[inline]
    pub fn exists(&self) -> bool {
        self.releases.include_current()
    }

    /// The class, if it has been loaded.
    #[inline]
    pub fn find(&self) -> Option<ClassRef> {
        self.class.load().or_else(|| self.look_up())
    }

    #[cold]
    fn look_up(&self) -> Option<ClassRef> {
        if !self.exists() {
            return None;
        }
        registry().boot_loader().find(self.name.as_bytes()).map(|class| self.class.publish(class))
    }

    /// The class, which is certainly loaded: the VM boots with it, or has an instance of it.
    #[inline]
    pub fn get(&self) -> ClassRef {
        self.find().unwrap_or_else(|| self.refuse_unloaded())
    }

    #[cold]
    fn refuse_unloaded(&self) -> ! {
        panic!("{} is not loaded", self.name)
    }

    /// Whether `class` is this class or a subtype of it.
    #[inline]
    pub fn is_supertype_of(&self, class: ClassRef) -> bool {
        self.find().is_some_and(|known| class.is_subtype_of(known))
    }
}

pub struct KnownField<T> {
    class: &'static KnownClass,
    name: &'static str,
    pub volatile: bool,
    releases: Releases,
    offset: AtomicU32,
    is_static: AtomicBool,
    ty: PhantomData<fn() -> T>,
}

impl<T: Stored> KnownField<T> {
    pub const fn new(class: &'static KnownClass, name: &'static str, volatile: bool, releases: Releases) -> Self {
        Self {
            class,
            name,
            volatile,
            releases,
            offset: AtomicU32::new(0),
            is_static: AtomicBool::new(false),
            ty: PhantomData,
        }
    }

    /// Whether the running JDK has it.
    #[inline]
    pub fn exists(&self) -> bool {
        self.releases.include_current() && self.class.exists()
    }

    /// One of the class's [`injected_fields`](super::injected_fields), by its position.
    pub const fn injected(class: &'static KnownClass, index: u32) -> Self {
        Self {
            class,
            name: "",
            volatile: false,
            releases: Releases::ALL,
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
        if !has_field {
            self.refuse_holder();
        }
        // SAFETY: the holder has the field, whose type `look_up` has checked.
        unsafe { holder.place(offset, T::TYPE) }
    }

    #[cold]
    fn refuse_holder(&self) -> ! {
        panic!("the object has no field {}.{}", self.class.name, self.name)
    }

    #[cold]
    fn look_up(&self) -> u32 {
        if let Some(index) = self.injected_index() {
            self.offset.store(injected_offset(index), Release);
            return injected_offset(index);
        }
        let field = self.declared();
        self.is_static.store(field.is_static(), Relaxed);
        self.offset.store(field.offset, Release);
        field.offset
    }

    /// The field, which is not an injected one. The class must be loaded.
    pub fn declared(&self) -> FieldRef {
        let mut fields = self.class.get().fields.pointers();
        let field = fields.find(|field| field.name() == self.name.as_bytes() && field.ty == T::TYPE);
        field.unwrap_or_else(|| panic!("this JDK has no field {}.{}", self.class.name, self.name))
    }

    /// Its position among the class's injected fields, if this JDK leaves it to the VM.
    fn injected_index(&self) -> Option<u32> {
        let injected = super::injected_fields(self.class.name.as_bytes());
        injected.iter().position(|&field| field == (self.name, T::TYPE)).map(|index| index as u32)
    }
}

/// A field that can be found from an object.
pub trait Located<T> {
    fn locate(&self, object: Ref) -> Place;
    fn is_volatile(&self) -> bool;
}

impl<T: Stored> Located<T> for KnownField<T> {
    #[inline]
    fn locate(&self, object: Ref) -> Place {
        self.place_in(object)
    }

    #[inline]
    fn is_volatile(&self) -> bool {
        self.volatile
    }
}

impl<T, F: Located<T>> Located<T> for &F {
    #[inline]
    fn locate(&self, object: Ref) -> Place {
        F::locate(self, object)
    }

    #[inline]
    fn is_volatile(&self) -> bool {
        F::is_volatile(self)
    }
}

pub(super) const fn injected_offset(index: u32) -> u32 {
    rvm_abi::layout::object::HEADER_SIZE as u32 + 4 * index
}

pub struct KnownMethod {
    pub class: &'static KnownClass,
    pub name: &'static str,
    pub descriptor: &'static str,
    releases: Releases,
    method: AtomicPtr<Method>,
}

impl KnownMethod {
    pub const fn new(class: &'static KnownClass, name: &'static str, descriptor: &'static str) -> Self {
        Self { class, name, descriptor, releases: Releases::ALL, method: AtomicPtr::empty() }
    }

    pub const fn only_in(self, releases: Releases) -> Self {
        Self { releases, ..self }
    }

    /// Whether the running JDK has it.
    #[inline]
    pub fn exists(&self) -> bool {
        self.releases.include_current() && self.class.exists()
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
        self.class.find() == Some(method.holder())
            && method.name() == self.name.as_bytes()
            && method.descriptor() == self.descriptor.as_bytes()
    }
}

impl Ref {
    #[inline]
    pub fn get<T: Stored>(self, field: &impl Located<T>) -> T {
        field.locate(self).read(field.is_volatile()).get()
    }

    #[inline]
    pub fn set<T: Stored>(self, field: &impl Located<T>, value: impl Into<T>) {
        field.locate(self).write(field.is_volatile(), value.into().into());
    }
}

impl Root<'_> {
    #[inline]
    pub fn get<T: Stored>(&self, field: &impl Located<T>) -> T {
        self.load().get(field)
    }

    /// This finds the object after `value` has been computed, which may have moved it.
    #[inline]
    pub fn set<T: Stored>(&self, field: &impl Located<T>, value: impl Into<T>) {
        self.load().set(field, value);
    }
}

impl Handle<'_> {
    #[inline]
    pub fn get<T: Stored>(self, field: &impl Located<T>) -> T {
        self.load().get(field)
    }
}

/// Everything that [`known!`] has declared, for a test to look up.
#[cfg(test)]
#[linkme::distributed_slice]
pub static DECLARED: [&'static dyn Declared];

#[cfg(test)]
pub trait Declared: Sync {
    fn class(&self) -> &KnownClass;
    /// Its name, if the running JDK should have it and the class, which is loaded, does not.
    fn missing(&self) -> Option<&str>;
}

#[cfg(test)]
impl Declared for KnownClass {
    fn class(&self) -> &KnownClass {
        self
    }

    fn missing(&self) -> Option<&str> {
        None
    }
}

#[cfg(test)]
impl<T: Stored> Declared for KnownField<T> {
    fn class(&self) -> &KnownClass {
        self.class
    }

    fn missing(&self) -> Option<&str> {
        let class = self.class.get();
        let is_declared = class.fields.iter().any(|field| field.name() == self.name.as_bytes() && field.ty == T::TYPE);
        (self.exists() && !is_declared && self.injected_index().is_none()).then_some(self.name)
    }
}

#[cfg(test)]
impl Declared for KnownMethod {
    fn class(&self) -> &KnownClass {
        self.class
    }

    fn missing(&self) -> Option<&str> {
        (self.exists() && self.class.get().declared_method(&self.signature()).is_none()).then_some(self.name)
    }
}
