//! What the compiler asks of the VM. No answer loads or initialises a class, or collects garbage; `None`
//! means that the site has yet to be resolved, or its class initialised.

use arrayvec::ArrayVec;
use rvm_abi::layout::InlineCache;
use rvm_classfile::descriptor::Summary;
use rvm_classfile::{Body, Code, ConstantPool, FieldType, Instruction};

/// The address of a `MethodHeader`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodId(pub u32);

/// The address of a `ClassHeader`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub u32);

pub trait Host {
    fn method(&self, method: MethodId) -> MethodInfo;
    /// `None` for a method that is native or abstract, that the VM replaces, or that must not be inlined yet.
    fn bytecode_len(&self, method: MethodId) -> Option<u16>;
    /// The name of the class, for a method of the JDK, which may be an intrinsic.
    fn jdk_class(&self, method: MethodId) -> Option<&[u8]>;
    /// This and `body` are for a method that has bytecode.
    fn code(&self, method: MethodId) -> Code<'_>;
    fn body(&self, method: MethodId) -> Body<'_>;
    fn pool(&self, method: MethodId) -> ConstantPool<'_>;
    fn name_and_descriptor(&self, method: MethodId) -> (&[u8], &[u8]);
    /// Whether the JDK asks for the method to be inlined.
    fn forces_inlining(&self, method: MethodId) -> bool;
    /// The address of the class's mirror, which a static synchronized method locks.
    fn mirror(&self, method: MethodId) -> u32;
    /// The field that a `getfield`, `putfield`, `getstatic` or `putstatic` in `method` names.
    fn field(&self, method: MethodId, instruction: &Instruction<'_>) -> Option<Field>;
    /// The class that a `checkcast` or `instanceof` tests for.
    fn type_test(&self, method: MethodId, index: u16) -> Option<TypeTest>;
    /// What a `new`, `newarray` or `anewarray` makes.
    fn allocation(&self, method: MethodId, instruction: &Instruction<'_>) -> Option<Allocation>;
    /// The value of an `ldc` of anything but a number literal.
    fn constant(&self, method: MethodId, index: u16) -> Option<Constant>;
    /// How a call is linked, and what its descriptor says.
    fn call(&self, method: MethodId, bci: u16) -> Option<(Call, Summary)>;
    /// The address of the method's counters, if its code should keep a [profile](crate::profile).
    fn counters(&self, method: MethodId) -> Option<u32>;
    fn has_finalizer(&self, class: ClassId) -> bool;

    /// The class `boolean[]`, into which `bastore` stores only the lowest bit.
    fn boolean_array(&self) -> ClassId;

    /// Whether a debugger may read any local of any frame, and send the frame to the interpreter.
    fn is_debuggable(&self) -> bool {
        false
    }

    /// Whether every exception must go to the interpreter, for a debugger to see.
    fn interprets_exceptions(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub struct MethodInfo {
    pub is_static: bool,
    pub synchronized: bool,
    pub result: Option<FieldType>,
    /// A constructor of a class with final fields, which it publishes when it returns.
    pub freezes_fields: bool,
    /// Its frame must hold each local that the interpreter would, even after the last use.
    pub keeps_dead_references: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub ty: FieldType,
    /// The offset in the object, or the absolute address of a static field.
    pub offset: u32,
    pub volatile: bool,
    /// The value of a `static final` field whose class is initialised.
    pub constant: Option<Constant>,
}

#[derive(Clone, Copy, Debug)]
pub enum Constant {
    /// A primitive's bits, as in a frame slot.
    Bits(u64),
    Null,
    /// The address of an object that never moves.
    Pinned(u32),
    /// The address of a field that always refers to the same object, never null.
    Cell(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeTest {
    /// The class has no subtypes.
    Exact(ClassId),
    /// The class is at this offset in the display of each subtype.
    Display {
        class: ClassId,
        offset: u32,
    },
    Interface {
        class: ClassId,
        hash: u32,
    },
    /// An array class, or a class too deep for the display. Code checks for the class itself and `recent_supertype`,
    /// and otherwise calls the VM. For a deep class, `ancestor` is the last entry in the display of every subtype.
    Other {
        class: ClassId,
        ancestor: Option<ClassId>,
    },
}

impl TypeTest {
    pub fn class(self) -> ClassId {
        let (Self::Exact(class)
        | Self::Display { class, .. }
        | Self::Interface { class, .. }
        | Self::Other { class, .. }) = self;
        class
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Allocation {
    Instance {
        class: ClassId,
        size: u32,
    },
    Array {
        class: ClassId,
        element: FieldType,
    },
    /// Only the VM can make it: it has several dimensions, for example.
    Slow,
}

#[derive(Clone, Debug)]
pub enum Call {
    /// Always the same method. `appendix` is one more argument, after those in the descriptor.
    Direct {
        target: MethodId,
        appendix: Option<Constant>,
    },
    /// Always the same method, but a receiver that does not implement `interface` traps as a failed cast does.
    Checked {
        target: MethodId,
        interface: ClassId,
        hash: u32,
    },
    /// Selected by the receiver, through the `InlineCache` at address `cache`.
    Cached {
        cache: u32,
        /// The receivers seen so far whose classes outlive this code, which may therefore embed their addresses.
        receivers: ArrayVec<(ClassId, MethodId), { 1 + InlineCache::OTHERS }>,
        megamorphic: bool,
        /// Whether every receiver that the cache has seen selected the same method.
        one_target: bool,
        table: Table,
    },
    Linked(Linker),
    /// `Helper::Select` finds the target every time.
    Selected,
}

/// A method-handle linker. From the argument in slot `argument`, follow the reference fields at the offsets in `path`,
/// then read the target's address from the 32-bit field at offset `target`.
#[derive(Clone, Debug)]
pub struct Linker {
    pub argument: u16,
    pub path: ArrayVec<u32, 2>,
    pub target: u32,
    pub receiver: Receiver,
}

/// What a method-handle linker does with its first argument.
#[derive(Clone, Copy, Debug)]
pub enum Receiver {
    Ignored,
    /// It must not be null.
    Required,
    /// Its vtable has the real target. A method has its 32-bit index at this offset, or -1 if it is in no vtable.
    Selects {
        index: u32,
    },
}

/// Where a megamorphic call finds its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    Virtual { index: u32 },
    Interface { interface: ClassId, hash: u32, index: u32 },
}
