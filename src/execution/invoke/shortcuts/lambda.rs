//! `LambdaMetafactory`: writes the hidden class that implements a lambda or a method reference.
//!
//! The class has the members that the JDK would give it, and a factory whose name hides it from reflection.

use rvm_classfile::Instruction::{self, Dup, GetField, Invoke, Load, New, PutField, Return};
use rvm_classfile::{ClassWriter, FieldType, InvokeKind, Kind, access, descriptor};

use super::Site;
use super::convert::{converts, converts_safely, is_assignable, is_void};
use crate::execution::invoke::constants::Prototype;
use crate::execution::invoke::generator::{self, Generator};
use crate::execution::runtime::call_site::Linkage;
use crate::execution::runtime::{self, Throws};
use crate::objects::jdk;
use crate::objects::jdk::invoke::reference_kind::*;
use crate::objects::jdk::invoke::{lambda_metafactory, serialized_lambda};
use crate::objects::metadata::{ClassRef, MethodRef, registry};

const FACTORY: &[u8] = b"<new>";
/// With no more markers or bridges than this, the class cannot run out of constants.
const MAX_EXTRAS: i32 = 8;

struct Lambda<'a> {
    site: &'a Site<'a>,
    /// From the captured values to the interface.
    factory: Prototype,
    /// The interface's method, then its bridges.
    methods: Vec<Prototype>,
    /// The interface's method, with the types that it has at this site.
    instantiated: Prototype,
    body: Body,
    interfaces: Vec<ClassRef>,
    serializable: bool,
}

/// The method that a lambda calls.
struct Body {
    kind: u8,
    named: ClassRef,
    method: MethodRef,
    /// With any receiver as the first parameter, and a new object as the result.
    prototype: Prototype,
}

pub(super) fn link(site: &mut Site<'_>, has_flags: bool) -> Option<Throws<Linkage>> {
    Some(Lambda::read(site, has_flags).filter(Lambda::is_ordinary)?.link())
}

impl Body {
    fn read(site: &mut Site<'_>) -> Option<Self> {
        let (kind, index) = site.next_handle().filter(|(kind, _)| *kind > PUT_STATIC)?;
        let from = site.from.original();
        let named = site.class(site.pool.member(index).class)?;
        let method = site.method(index)?;
        let mut prototype = site.prototype(method.descriptor())?;
        match kind {
            INVOKE_STATIC => {}
            NEW_INVOKE_SPECIAL => prototype.result = named,
            _ => prototype.parameters.insert(0, named),
        }
        let is_plain_call = method.is_static() == (kind == INVOKE_STATIC)
            && (kind != INVOKE_SPECIAL || named == from && method.class == from && method.is(access::PRIVATE))
            && (!method.is(access::PROTECTED) || method.class.package == from.package)
            && !method.is_polymorphic()
            && !named.is_array()
            && site.link(named).is_some();
        is_plain_call.then_some(Self { kind, named, method, prototype })
    }

    fn invoke_kind(&self) -> InvokeKind {
        match self.kind {
            INVOKE_STATIC => InvokeKind::Static,
            NEW_INVOKE_SPECIAL => InvokeKind::Special,
            _ if self.named.is_interface() => InvokeKind::Interface,
            _ => InvokeKind::Virtual,
        }
    }
}

impl<'a> Lambda<'a> {
    fn read(site: &'a mut Site<'_>, has_flags: bool) -> Option<Self> {
        let factory = site.prototype(site.descriptor)?;
        let mut methods = vec![site.next_method_type()?];
        let (body, instantiated) = (Body::read(site)?, site.next_method_type()?);
        let flags = if has_flags { site.next_int()? } else { 0 };
        let count = |site: &mut Site<'_>, flag| {
            if flags & flag == 0 { Some(0) } else { site.next_int().filter(|count| (0..=MAX_EXTRAS).contains(count)) }
        };
        let mut interfaces = vec![factory.result];
        for _ in 0..count(site, lambda_metafactory::MARKERS)? {
            interfaces.push(site.next_class().filter(|marker| !interfaces.contains(marker))?);
        }
        for _ in 0..count(site, lambda_metafactory::BRIDGES)? {
            methods.push(site.next_method_type().filter(|bridge| !methods.contains(bridge))?);
        }
        let serializable = flags & lambda_metafactory::SERIALIZABLE != 0;
        match (serializable, interfaces.iter().any(|interface| jdk::SERIALIZABLE.is_supertype_of(*interface))) {
            (true, false) => interfaces.push(jdk::SERIALIZABLE.get()),
            (false, true) => return None,
            _ => {}
        }
        site.is_exhausted().then_some(Self { site, factory, methods, instantiated, body, interfaces, serializable })
    }

    /// Whether the metafactory would accept the site, and call the body with a plain instruction.
    fn is_ordinary(&self) -> bool {
        let (captured, passed, taken) =
            (&self.factory.parameters, &self.instantiated.parameters, &self.body.prototype.parameters);
        let has_receiver = self.body.invoke_kind().has_receiver() && self.body.kind != NEW_INVOKE_SPECIAL;
        let fits = |(index, (&given, &wanted)): (usize, (&ClassRef, &ClassRef))| match index {
            0 if has_receiver => is_assignable(given, wanted),
            _ if index < captured.len() => given == wanted,
            _ => converts_safely(given, wanted),
        };
        let (result, expected) = (self.body.prototype.result, self.instantiated.result);
        let erases = |method: &Prototype| {
            method.parameters.len() == passed.len()
                && passed.iter().zip(&method.parameters).all(|(&exact, &erased)| is_assignable(exact, erased))
                && is_assignable(expected, method.result)
                && (is_void(expected)
                    || !is_void(result) && converts(result, expected) && converts(result, method.result))
        };
        let is_open =
            |interface: &ClassRef| interface.is_interface() && interface.attribute(b"PermittedSubclasses").is_none();
        captured.len() + passed.len() == taken.len()
            && captured.iter().chain(passed).zip(taken).enumerate().all(fits)
            && self.methods.iter().all(erases)
            && self.interfaces.iter().all(is_open)
            && !self.site.from.hidden
            && !self.site.name.starts_with(b"<")
            && descriptor::parameter_slots(self.site.descriptor) < u16::from(u8::MAX) - 1
            && (!self.serializable || self.body.method.class == self.body.named && self.site.name != b"writeReplace")
    }

    fn link(&self) -> Throws<Linkage> {
        let Site { thread, from, .. } = *self.site;
        let release = jdk::release();
        let number = if release.numbers_lambdas { registry().fresh_id().to_string() } else { String::new() };
        let mut class = Generator::new(&[from.name(), release.lambda_suffix.as_bytes(), number.as_bytes()].concat());
        for &interface in &self.interfaces {
            let interface = class.class_constant(interface);
            class.implement(interface);
        }
        let captured = descriptor::parameters(self.site.descriptor).zip(1..);
        let declare =
            |(ty, number)| class.field(access::PRIVATE | access::FINAL, format!("arg${number}").as_bytes(), ty);
        let fields: Vec<u16> = captured.map(declare).collect();
        let constructor = self.write_constructor(&mut class, &fields);
        self.write_factory(&mut class, constructor);
        for method in self.methods.iter() {
            self.write_method(&mut class, &fields, method);
        }
        if self.serializable {
            self.write_serializer(&mut class, &fields);
        }
        // The metafactory wraps whatever defining, linking or initialising the class throws.
        let class = class
            .define_beside(thread, from)
            .map_err(|_| runtime::throw_wrapping(thread, &jdk::exceptions::INTERNAL))?;
        let instance = if fields.is_empty() { Some(runtime::new_instance(thread, class)?) } else { None };
        let appendix = instance.map(|instance| from.storage.new_cell(instance));
        Ok(Linkage::Adapter { target: class.methods.pointer(1), appendix })
    }

    /// `Object`'s constructor does nothing, so it is not called.
    fn write_constructor(&self, class: &mut Generator, fields: &[u16]) -> u16 {
        let Site { descriptor, .. } = *self.site;
        let parameters = &descriptor[..descriptor.len() - descriptor::result(descriptor).len()];
        let constructor = class.method(access::PRIVATE, b"<init>", &[parameters, b"V"].concat());
        for ((kind, slot), &field) in generator::locals(descriptor, 1).zip(fields) {
            class.emit_all([Load(Kind::Reference, 0), Load(kind, slot), PutField(field)]);
        }
        class.emit(Return(None));
        constructor
    }

    /// A lambda that captures nothing has one instance, which is the site's appendix.
    fn write_factory(&self, class: &mut Generator, constructor: u16) {
        if self.factory.parameters.is_empty() {
            class.method(access::PRIVATE | access::STATIC, FACTORY, &generator::erased_descriptor(b"L", b'L'));
            class.emit(Load(Kind::Reference, 0));
        } else {
            class.method(access::PRIVATE | access::STATIC, FACTORY, self.site.descriptor);
            class.emit_all([New(ClassWriter::THIS_CLASS), Dup]);
            class.load_arguments(self.site.descriptor, 0);
            class.emit(Invoke(InvokeKind::Special, constructor));
        }
        class.emit(Return(Some(Kind::Reference)));
    }

    fn write_method(&self, class: &mut Generator, fields: &[u16], method: &Prototype) {
        let (body, descriptor) = (&self.body, method.descriptor());
        class.method(access::PUBLIC, self.site.name, &descriptor);
        if body.kind == NEW_INVOKE_SPECIAL {
            let made = class.class_constant(body.named);
            class.emit_all([New(made), Dup]);
        }
        for &field in fields.iter() {
            class.emit_all([Load(Kind::Reference, 0), GetField(field)]);
        }
        for (index, (kind, slot)) in generator::locals(&descriptor, 1).enumerate() {
            let exact = self.instantiated.parameters[index];
            class.emit(Load(kind, slot));
            class.convert(method.parameters[index], exact);
            class.convert(exact, body.prototype.parameters[fields.len() + index]);
        }
        class.call(body.invoke_kind(), body.named, body.method);
        if !is_void(method.result) {
            class.convert(body.prototype.result, method.result);
        }
        class.emit(Return(method.result.field_type().map(FieldType::kind)));
    }

    fn write_serializer(&self, class: &mut Generator, fields: &[u16]) {
        let Body { kind, method, .. } = self.body;
        class.method(access::PRIVATE | access::FINAL, b"writeReplace", &generator::erased_descriptor(b"", b'L'));
        let form = class.class(jdk::invoke::SERIALIZED_LAMBDA.name.as_bytes());
        let (host, object) = (class.class_constant(self.site.from), class.class_constant(jdk::OBJECT.get()));
        class.emit_all([New(form), Dup, Instruction::Ldc(host)]);
        for text in [self.factory.result.name(), self.site.name, &self.methods[0].descriptor()] {
            class.push_string(text);
        }
        class.emit(Instruction::Int(kind.into()));
        for text in [method.class.name(), method.name(), method.descriptor(), &self.instantiated.descriptor()] {
            class.push_string(text);
        }
        class.emit_all([Instruction::Int(fields.len() as i32), Instruction::NewReferenceArray(object)]);
        for ((index, &field), &ty) in (0..).zip(fields).zip(&self.factory.parameters) {
            class.emit_all([Dup, Instruction::Int(index), Load(Kind::Reference, 0), GetField(field)]);
            class.convert(ty, jdk::OBJECT.get());
            class.emit(Instruction::ArrayStore(FieldType::Reference));
        }
        class.call_known(InvokeKind::Special, &serialized_lambda::NEW);
        class.emit(Return(Some(Kind::Reference)));
    }
}
