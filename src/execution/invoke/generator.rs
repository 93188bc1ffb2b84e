//! Classes that the VM writes for itself.
//!
//! A constant made from a class or member that is already in hand is resolved from the start. It then needs no
//! lookup, and passes no access check: whoever generates the code has made those.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::Release;

use rvm_classfile::{ClassWriter, FieldType, Instruction, InvokeKind, Kind, access, descriptor};

use crate::execution::hooks;
use crate::execution::loading::{self, Definition, Hidden, Origin};
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::jdk::{self, KnownMethod, exceptions};
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef, StorageRef, registry, traits};
use crate::objects::thread::Thread;

pub const OBJECT: &[u8] = b"Ljava/lang/Object;";

pub struct Generator {
    writer: ClassWriter,
    /// Constants, with the address and storage of what each resolves to.
    resolved: Vec<(u16, u32, StorageRef)>,
}

impl Generator {
    pub fn new(name: &[u8]) -> Self {
        Self { writer: ClassWriter::new(access::FINAL | access::SUPER | access::SYNTHETIC, name), resolved: Vec::new() }
    }

    pub fn class_constant(&mut self, class: ClassRef) -> u16 {
        let (class, index) = (class.original(), self.writer.class(class.name()));
        self.resolved.push((index, class.address(), class.storage));
        index
    }

    pub fn field_constant(&mut self, field: FieldRef) -> u16 {
        let class = self.class_constant(field.class);
        let index = self.field_ref(class, field.name(), field.descriptor());
        self.resolved.push((index, field.address(), field.class.storage));
        index
    }

    /// Calls `method` through a reference that names `named`.
    pub fn call(&mut self, kind: InvokeKind, named: ClassRef, method: MethodRef) {
        self.call_as(kind, named, method, method.descriptor());
    }

    /// As `call`, for a polymorphic method.
    pub fn call_as(&mut self, kind: InvokeKind, named: ClassRef, method: MethodRef, descriptor: &[u8]) {
        let class = self.class_constant(named);
        let index = self.method_ref(class, method.name(), descriptor, named.is_interface());
        self.resolved.push((index, method.address(), method.class.storage));
        self.emit(Instruction::Invoke(kind, index));
    }

    /// Calls a method of a class that need not be loaded yet.
    pub fn call_named(&mut self, kind: InvokeKind, class: &str, name: &str, descriptor: &str) {
        let class = self.class(class.as_bytes());
        let index = self.method_ref(class, name.as_bytes(), descriptor.as_bytes(), false);
        self.emit(Instruction::Invoke(kind, index));
    }

    pub fn call_known(&mut self, kind: InvokeKind, method: &KnownMethod) {
        self.call_named(kind, method.class.name, method.name, method.descriptor);
    }

    pub fn push_string(&mut self, text: &[u8]) {
        let index = self.string(text);
        self.emit(Instruction::Ldc(index));
    }

    /// Pushes the parameters of a descriptor, which start at local `first`.
    pub fn load_arguments(&mut self, descriptor: &[u8], first: u16) {
        for (kind, slot) in locals(descriptor, first) {
            self.emit(Instruction::Load(kind, slot));
        }
    }

    /// Replaces a `float`, or any other primitive, with its `String.valueOf`.
    pub fn stringify(&mut self, ty: FieldType) {
        let ty = if matches!(ty, FieldType::Byte | FieldType::Short) { FieldType::Int } else { ty };
        let descriptor = format!("({})L{};", char::from(jdk::primitive(Some(ty)).descriptor), jdk::STRING.name);
        self.call_named(InvokeKind::Static, jdk::STRING.name, "valueOf", &descriptor);
    }

    /// Defines a hidden class in the nest of `host`, which lives as long as its loader does. It is initialised, unless
    /// it must wait to be adopted along with `host`.
    pub fn define_beside(self, thread: &Thread, host: ClassRef) -> Throws<ClassRef> {
        let host = host.original();
        let hidden = Some(Hidden { nest_host: Some(host.nest_host(thread)?), strong: true, class_data: None });
        let protection_domain = host.mirror().get(&jdk::class::PROTECTION_DOMAIN);
        let bytes = self.writer.finish();
        let definition = Definition { hidden, protection_domain, ..Definition::new(host.loader, &bytes, Origin::Vm) };
        let is_predicted = host.loader.is_stand_in();
        let class = if is_predicted {
            loading::define_ahead(thread, &definition)?
        } else {
            loading::define(thread, definition)?
        };
        bind(class, &self.resolved);
        if !is_predicted && !class.initialize_without_code() {
            if hooks::cache().links_ahead() {
                throw!(thread, INTERNAL, "only a run may initialise the interfaces of {class}");
            }
            class.initialize(thread)?;
        }
        Ok(class)
    }
}

fn bind(class: ClassRef, resolved: &[(u16, u32, StorageRef)]) {
    for &(index, address, storage) in resolved {
        class.storage.depend_on(storage);
        class.resolved[usize::from(index)].store(address, Release);
    }
}

/// The initialised class of the boot loader called `name`, which `write` fills in if there is none yet. Its frames are
/// left out of stack traces.
pub fn shared(thread: &Thread, name: &[u8], write: impl FnOnce(&mut Generator)) -> Throws<ClassRef> {
    let boot = registry().boot_loader();
    let class = match boot.find(name) {
        Some(class) if class.is_initialized() => return Ok(class),
        // Racing threads write the same constants, and each binds them before it lets the class be used.
        _ => {
            let mut generator = Generator::new(name);
            write(&mut generator);
            let defined = loading::define(thread, Definition::new(boot, &generator.writer.finish(), Origin::Vm));
            let class = defined.or_else(|thrown| {
                let winner =
                    boot.find(name).filter(|_| runtime::exception_is(thread, &exceptions::LINKAGE)).ok_or(thrown)?;
                thread.take_exception();
                Throws::Ok(winner)
            })?;
            bind(class, &generator.resolved);
            class
        }
    };
    for method in class.methods.iter() {
        method.add_traits(traits::HIDDEN | traits::LAMBDA_FORM);
    }
    class.initialize(thread).map(|()| class)
}

/// Whether [`shared`] made the class. Its constants are resolved from the start, so its file does not stand alone.
pub fn is_shared_code(class: ClassRef) -> bool {
    class.loader.is_boot() && class.is(access::SYNTHETIC) && class.methods.iter().any(|it| it.has(traits::LAMBDA_FORM))
}

/// The kind and local of each parameter of a descriptor, starting at local `first`.
pub fn locals(descriptor: &[u8], first: u16) -> impl Iterator<Item = (Kind, u16)> {
    let kinds = descriptor::parameters(descriptor).filter_map(Kind::of);
    kinds.scan(first, |next, kind| Some((kind, std::mem::replace(next, *next + kind.slots()))))
}

/// The letter of the kind that a type computes with, or `V`.
pub fn basic_letter(descriptor: &[u8]) -> u8 {
    Kind::of(descriptor).map_or(b'V', |kind| b"IJFDL"[kind as usize])
}

/// A method descriptor from single letters, with `L` for `Object`.
pub fn erased_descriptor(parameters: &[u8], result: u8) -> Vec<u8> {
    let letters = [b"(", parameters, b")", &[result]].concat();
    letters.chunks(1).flat_map(|letter| if letter == b"L" { OBJECT } else { letter }).copied().collect()
}

impl Deref for Generator {
    type Target = ClassWriter;

    fn deref(&self) -> &ClassWriter {
        &self.writer
    }
}

impl DerefMut for Generator {
    fn deref_mut(&mut self) -> &mut ClassWriter {
        &mut self.writer
    }
}
