//! A method of a loaded class. Its code is not looked at until it is first called.

use std::fmt;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32};

use rvm_abi::layout::{FrameShape, MethodHeader};
use rvm_classfile::descriptor::{self, Summary};
use rvm_classfile::{Attributes, Body, Code, FieldType, access, attribute, text};

use super::ClassRef;
use crate::base::memory::{AtomicPtr, Bytes, Ptr, hash};

pub type MethodRef = Ptr<Method>;

#[repr(C)]
pub struct Method {
    pub header: MethodHeader,
    /// Which C function a native method is bound to, or the address of another's [`Method::replacement`]; or zero.
    pub binding: AtomicU32,
    /// The start of the interpreter's record of the method, once it has been called.
    pub prepared_code: AtomicPtr<PreparedCode>,
    pub class: ClassRef,
    pub attributes_offset: u32,
    /// [`Method::NOT_VIRTUAL`] for a method that nothing can override, and for an interface's.
    pub vtable_index: u32,
    /// [`Signature::key`].
    pub key: u16,
    pub name_index: u16,
    pub descriptor_index: u16,
    pub access: u16,
    /// [`Method::summary`], once it has been asked for.
    pub packed_summary: AtomicU16,
    pub traits: AtomicU8,
    /// The bits of [`overriding`].
    pub overriding: AtomicU8,
}

const _: () = assert!(std::mem::offset_of!(Method, binding) == MethodHeader::REPLACEMENT);

/// The data of a `Code` attribute, without subroutines.
pub struct PreparedCode(pub Bytes);

/// Each side sets its bit and then reads the other's, so at least one of them notices a conflict.
pub mod overriding {
    /// Some class overrides the method.
    pub const OVERRIDDEN: u8 = 1;
    /// Optimised code may rely on there being none.
    pub const ASSUMED_FINAL: u8 = 2;
}

/// What the JDK's own annotations say about a method.
pub mod traits {
    pub(super) const KNOWN: u8 = 1;
    /// Left out of stack traces.
    pub const HIDDEN: u8 = 2;
    pub const CALLER_SENSITIVE: u8 = 4;
    /// Part of a method handle's machinery, and never anybody's caller.
    pub const LAMBDA_FORM: u8 = 8;
    pub const FORCE_INLINE: u8 = 16;
    /// An agent changed its code as the class was loaded.
    pub const TRANSFORMED: u8 = 32;
    pub const CHANGES_CURRENT_THREAD: u8 = 64;

    /// The trait that one of the JDK's annotations gives a method, or zero.
    pub(super) fn of_annotation(annotation: &[u8]) -> u8 {
        match annotation {
            b"Ljdk/internal/vm/annotation/Hidden;" => HIDDEN,
            b"Ljdk/internal/vm/annotation/ForceInline;" => FORCE_INLINE,
            b"Ljdk/internal/vm/annotation/ChangesCurrentThread;" => CHANGES_CURRENT_THREAD,
            b"Ljdk/internal/reflect/CallerSensitive;" => CALLER_SENSITIVE,
            b"Ljava/lang/invoke/LambdaForm$Compiled;" => LAMBDA_FORM,
            _ => 0,
        }
    }
}

/// A method's name and descriptor, hashed for quick comparison.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub key: u16,
}

impl<'a> Signature<'a> {
    #[inline]
    pub fn new(name: &'a [u8], descriptor: &'a [u8]) -> Self {
        Self { name, descriptor, key: (hash(name) ^ hash(descriptor).rotate_left(7)) as u16 }
    }

    /// As HotSpot's messages spell it: `int com.acme.Main.add(int, int)`.
    pub fn in_java(&self, class: Option<ClassRef>) -> String {
        let parameters: Vec<String> = descriptor::parameters(self.descriptor).map(descriptor::java_type).collect();
        let class = class.map_or(String::new(), |class| format!("{class}."));
        let result = descriptor::java_type(descriptor::result(self.descriptor));
        format!("{result} {class}{}({})", text::display(self.name), parameters.join(", "))
    }
}

impl Method {
    pub const NOT_VIRTUAL: u32 = u32::MAX;

    pub fn name(&self) -> &[u8] {
        self.class.pool().utf8(self.name_index)
    }

    pub fn descriptor(&self) -> &[u8] {
        self.class.pool().utf8(self.descriptor_index)
    }

    pub fn signature(&self) -> Signature<'_> {
        Signature { name: self.name(), descriptor: self.descriptor(), key: self.key }
    }

    #[inline(always)]
    pub fn matches(&self, signature: &Signature<'_>) -> bool {
        self.key == signature.key && self.is_spelt(signature)
    }

    fn is_spelt(&self, signature: &Signature<'_>) -> bool {
        self.name() == signature.name && self.descriptor() == signature.descriptor
    }

    pub fn attributes(&self) -> Attributes<'_> {
        self.class.pool().attributes(self.attributes_offset)
    }

    /// Whether any of these access flags is set.
    #[inline]
    pub fn is(&self, flags: u16) -> bool {
        self.access & flags != 0
    }

    pub fn is_static(&self) -> bool {
        self.is(access::STATIC)
    }

    pub fn is_constructor(&self) -> bool {
        self.name() == b"<init>"
    }

    /// Whether a thread that gets the new object through a race must see what this method stored (JLS §17.5).
    pub fn freezes_fields(&self) -> bool {
        self.class.has_final_fields && self.is_constructor()
    }

    /// Whether compiled code keeps a local's object after its last use, as the interpreter does. Programs notice the
    /// difference, through weak references and finalizers. The JDK's core and generated code are written not to.
    pub fn keeps_dead_references(&self) -> bool {
        !self.class.loader.is_boot() && !self.class.hidden
    }

    /// Whether a call runs this very method, whatever the receiver.
    pub fn binds_directly(&self) -> bool {
        self.is(access::STATIC | access::PRIVATE | access::FINAL)
            || self.class.is(access::FINAL)
            || self.vtable_index == Self::NOT_VIRTUAL && !self.class.is_interface()
    }

    /// Whether the method runs as Rust or C code. A few of the JDK's Java methods do.
    #[inline]
    pub fn runs_natively(&self) -> bool {
        self.header.native.load(Acquire) != 0
    }

    /// What its descriptor says, without reading that more than once.
    #[inline]
    pub fn summary(&self) -> Summary {
        let [slots, result] = self.packed_summary.load(Relaxed).to_le_bytes();
        match usize::from(result).checked_sub(1) {
            Some(result) => Summary { parameter_slots: slots.into(), result: FieldType::ALL.get(result).copied() },
            None => self.summarize(),
        }
    }

    fn summarize(&self) -> Summary {
        let summary = descriptor::summary(self.descriptor());
        let result = summary.result.map_or(FieldType::ALL.len() as u8, |ty| ty as u8);
        self.packed_summary.store(u16::from_le_bytes([summary.parameter_slots as u8, result + 1]), Relaxed);
        summary
    }

    /// The slots that its arguments fill, the receiver included.
    pub fn argument_slots(&self) -> u16 {
        self.summary().parameter_slots + u16::from(!self.is_static())
    }

    /// The code as it runs: once prepared, without subroutines.
    pub fn code(&self) -> Option<Code<'_>> {
        match self.prepared_code.get() {
            Some(prepared) => Some(Code::parse(&prepared.0)),
            None => self.attributes().get(b"Code").map(Code::parse),
        }
    }

    pub fn body(&self) -> Option<Body<'_>> {
        Some(self.body_with(self.code()?))
    }

    pub fn body_with<'a>(&'a self, code: Code<'a>) -> Body<'a> {
        Body { pool: self.class.pool(), code, descriptor: self.descriptor(), is_static: self.is_static() }
    }

    pub fn frame_shape(&self) -> FrameShape {
        match self.code() {
            Some(code) if !self.runs_natively() => self.shape_with(code),
            _ => self.native_shape(),
        }
    }

    pub fn shape_with(&self, code: Code<'_>) -> FrameShape {
        FrameShape {
            max_locals: code.max_locals,
            max_stack: code.max_stack,
            synchronized: self.is(access::SYNCHRONIZED),
        }
    }

    /// A native method's frame holds only its arguments.
    pub fn native_shape(&self) -> FrameShape {
        FrameShape { max_locals: self.argument_slots(), max_stack: 0, synchronized: false }
    }

    /// Whether the method has any of these [`traits`].
    #[inline]
    pub fn has(&self, wanted: u8) -> bool {
        match self.traits.load(Relaxed) {
            0 => self.read_traits() & wanted != 0,
            known => known & wanted != 0,
        }
    }

    /// For a method that the VM has written, which has no annotations.
    pub fn add_traits(&self, added: u8) {
        self.traits.fetch_or(self.read_traits() | added, Relaxed);
    }

    fn read_traits(&self) -> u8 {
        let mut found = traits::KNOWN | if self.class.hidden { traits::HIDDEN } else { 0 };
        if self.class.is_trusted()
            && let Some(data) = self.attributes().get(b"RuntimeVisibleAnnotations")
        {
            found |=
                attribute::annotation_types(self.class.pool(), data).fold(0, |all, ty| all | traits::of_annotation(ty));
        }
        self.traits.fetch_or(found, Relaxed) | found
    }

    /// `int com.acme.Main.add(int, int)`.
    pub fn in_java(&self) -> String {
        self.signature().in_java(Some(self.class))
    }
}

impl MethodRef {
    /// The method's position in its class file.
    pub fn index(self) -> usize {
        self.class.methods.index_of(self)
    }
}

/// `com.acme.Main.add(II)I`.
impl fmt::Display for MethodRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}{}", self.class, text::display(self.name()), text::display(self.descriptor()))
    }
}
