//! What the optimiser asks of the VM, beyond what the templates do. No answer loads a class or allocates an object.
//!
//! A method whose name starts with `assume` makes the code depend on its answer. The VM checks each assumption again
//! when it installs the code, and invalidates the code if one stops holding.

use rvm_abi::layout::map::CONSTANTS;
use rvm_classfile::FieldType;
use rvm_jit::host::{ClassId, Constant, Linker, MethodId, Table, TypeTest};

/// A particular object: its address if it never moves, or else that of a word in [`CONSTANTS`] that holds its address.
/// Within a compilation, one object has one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object(pub u32);

impl Object {
    pub fn is_pinned(self) -> bool {
        !CONSTANTS.contains(&(self.0 as usize))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// A primitive's bits, or zero for null.
    Bits(u64),
    Object(Object),
}

pub trait Host: rvm_jit::host::Host {
    fn experience(&self, method: MethodId) -> Experience;
    /// Whether the method has bytecode, has run, and may do without a frame of its own.
    fn may_inline(&self, method: MethodId) -> bool;
    /// Whether it is part of a method handle's machinery, which vanishes when it is inlined.
    fn is_adapter(&self, method: MethodId) -> bool;
    /// Whether it only passes on a reflective call, and so is nobody's caller.
    fn is_relay(&self, method: MethodId) -> bool;

    /// The address of a [`NativeFn`](rvm_abi::calls::NativeFn) that does the method's work without a frame, and writes
    /// only primitive arrays. Instead of throwing it fails, with nothing changed.
    fn leaf(&self, method: MethodId) -> Option<usize>;

    /// The size of the method's own optimised code, if it has any.
    fn optimised_size(&self, method: MethodId) -> Option<u32>;
    fn holder(&self, method: MethodId) -> ClassId;

    /// The class that a descriptor in `method` names, if it is loaded and the verifier vouches for it.
    fn declared_class(&self, method: MethodId, descriptor: &[u8]) -> Option<ClassId>;
    /// For a field reference that `field` has answered.
    fn field_traits(&self, method: MethodId, index: u16) -> FieldTraits;
    fn class(&self, class: ClassId) -> ClassInfo;
    /// The class itself, unless the verifier lets any object pass for it.
    fn verified_class(&self, class: ClassId) -> Option<ClassId>;
    /// The class of arrays of `element`, if it exists.
    fn array_of(&self, element: ClassId) -> Option<ClassId>;
    fn class_name(&self, class: ClassId) -> String;
    /// `java.lang.Object`.
    fn object_class(&self) -> ClassId;
    /// `java.lang.Class`.
    fn class_of_mirrors(&self) -> ClassId;
    /// `java.lang.ref.Reference`, and the offset of its referent.
    fn referent(&self) -> (ClassId, u32);

    fn is_subtype(&self, class: ClassId, of: ClassId) -> bool;
    /// The offset and type of each field, unless an instance must exist whether or not it is used.
    fn instance_fields(&self, class: ClassId) -> Option<Vec<(u32, FieldType)>>;

    fn is_cloneable(&self, class: ClassId) -> bool;

    /// The call behind an inline cache.
    fn virtual_call(&self, cache: u32) -> VirtualCall;
    /// What a virtual call of `method` would be; `None` if every receiver selects that very method.
    fn virtual_call_of(&self, method: MethodId) -> Option<VirtualCall>;
    /// The method that an instance of `class` selects, unless the call would fail.
    fn select(&self, call: &VirtualCall, class: ClassId) -> Option<MethodId>;
    fn assume_not_overridden(&self, method: MethodId) -> bool;

    fn literal(&self, constant: Constant) -> Literal;
    fn class_of(&self, object: Object) -> ClassId;
    /// The class that a `java.lang.Class` stands for.
    fn mirrored_class(&self, object: Object) -> Option<ClassId>;
    fn length(&self, array: Object) -> Option<i32>;
    /// The value now at `offset`, where the object has a field or an element of this type.
    fn read(&self, object: Object, offset: u32, ty: FieldType) -> Literal;
    fn assume_target(&self, call_site: Object) -> Option<Object>;
    /// Where a linker's path leads from this argument.
    fn linked_method(&self, linker: &Linker, argument: Object) -> Option<MethodId>;
    /// For `valueOf` of a class that has a cache of boxes.
    fn boxing(&self, value_of: MethodId) -> Option<Boxing>;
}

/// What running a method has taught the VM.
#[derive(Clone, Debug, Default)]
pub struct Experience {
    /// A copy of its [counters](rvm_jit::profile), or nothing.
    pub counts: Vec<u32>,
    /// For some offsets, the [reasons](rvm_abi::sites::Reason) for which guesses have failed there.
    pub failures: Vec<(u16, u16)>,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldTraits {
    pub holder: ClassId,
    pub trust: Trust,
    /// As `declared_class`.
    pub class: Option<ClassId>,
}

/// When a field's value is a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trust {
    Never,
    /// It is final, and reflection cannot change it.
    Final,
    /// Once it is not zero. So are the elements of this many dimensions of the array that it holds.
    Stable(u8),
    /// While it is assumed to be.
    CallSiteTarget,
}

#[derive(Clone, Copy, Debug)]
pub struct ClassInfo {
    pub test: TypeTest,
    pub is_interface: bool,
    pub is_primitive: bool,

    pub element: Option<(FieldType, ClassId)>,
    pub mirror: Object,
    /// Of an instance, if the class is initialised and can have any.
    pub size: Option<u32>,
}

impl ClassInfo {
    pub fn is_final(&self) -> bool {
        matches!(self.test, TypeTest::Exact(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct VirtualCall {
    pub resolved: MethodId,
    /// The class or interface that the instruction names.
    pub named: ClassId,
    pub table: Table,
}

/// `valueOf` returns an element of `cache` for a value from `low` to `high`, and otherwise a new object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Boxing {
    pub class: ClassId,
    pub cache: Object,
    pub low: i32,
    pub high: i32,
}
