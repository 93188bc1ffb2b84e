//! What the methods of a class share while they are verified: names, decoded constants and the work limit.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::types::{KNOWN_CLASSES, Type};
use super::{Hierarchy, Rules, Verdict, reject};
use crate::text::display;
use crate::{ClassFile, ConstantPool, FieldType, Kind, descriptor};

/// The steps that one class may take. A step is about one slot compared or one byte kept for later.
const WORK_LIMIT: usize = 1 << 30;
/// Also keeps class numbers within a [`Type`].
const STEPS_PER_NAME: usize = 128;

/// The class being verified.
pub(super) struct Class<'a> {
    pub pool: ConstantPool<'a>,
    pub rules: Rules,
    pub this: Type,
    pub parent: Option<Type>,
    /// Absent when only control flow is wanted: every class is then `Object`, and `new` makes an initialised one.
    pub linkage: Option<Linkage<'a>>,
    /// The slots of every decoded method descriptor.
    pub parameters: Vec<Type>,
    /// Answers to "is the first class assignable to the second?".
    pub assignable: HashMap<(Type, Type), bool>,
    names: Vec<Cow<'a, [u8]>>,
    numbers: HashMap<Cow<'a, [u8]>, Type>,
    /// By constant-pool index.
    constants: Vec<Decoded>,
    work: usize,
}

pub(super) struct Linkage<'a> {
    pub file: &'a ClassFile<'a>,
    pub hierarchy: &'a mut dyn Hierarchy,
}

#[derive(Clone, Copy)]
enum Decoded {
    Nothing,
    /// A class constant, or a Utf8 constant as a field descriptor.
    Type(Type),
    Signature(Signature),
    /// Whether a member reference is protected and from another package.
    Protected(bool),
}

#[derive(Clone, Copy)]
pub(super) struct Signature {
    first: u32,
    end: u32,
    /// [`Type::TOP`] for `void`.
    pub result: Type,
}

impl Signature {
    /// Where the parameters are in [`Class::parameters`].
    pub fn slots(self) -> Range<usize> {
        self.first as usize..self.end as usize
    }
}

impl<'a> Class<'a> {
    pub fn new(file: &'a ClassFile<'a>, hierarchy: &'a mut dyn Hierarchy, rules: Rules) -> Self {
        let hidden_name = hierarchy.hidden_name();
        let mut class = Class { rules, linkage: Some(Linkage { file, hierarchy }), ..Class::erased(file.pool()) };
        class.names.reserve(class.pool.len() / 8);
        class.numbers.reserve(class.pool.len() / 8 + KNOWN_CLASSES.len());
        for name in KNOWN_CLASSES {
            class.named(name.into());
        }
        class.this = match hidden_name {
            Some(name) => class.type_at(file.this_class, |class| class.named(name.into())),
            None => class.class_at(file.this_class),
        };
        class.parent = (file.super_class != 0).then(|| class.class_at(file.super_class));
        class
    }

    pub fn erased(pool: ConstantPool<'a>) -> Self {
        Class {
            pool,
            rules: Rules::Inference,
            this: Type::OBJECT,
            parent: None,
            linkage: None,
            parameters: Vec::with_capacity(pool.len() / 4),
            assignable: HashMap::default(),
            names: Vec::new(),
            numbers: HashMap::default(),
            constants: vec![Decoded::Nothing; pool.len()],
            work: 0,
        }
    }

    #[inline]
    pub fn charge(&mut self, steps: usize) -> Verdict {
        self.work += steps;
        if self.work > WORK_LIMIT {
            reject!("Too complex to verify: the limit is {WORK_LIMIT} steps for a class");
        }
        Ok(())
    }

    pub fn named(&mut self, name: Cow<'a, [u8]>) -> Type {
        if self.linkage.is_none() {
            return Type::OBJECT;
        }
        *self.numbers.entry(name).or_insert_with_key(|name| {
            self.work += STEPS_PER_NAME;
            self.names.push(name.clone());
            Type::class(self.names.len() - 1)
        })
    }

    /// The name of a type that is a class.
    pub fn name(&self, class: Type) -> Cow<'a, [u8]> {
        class.class_number().and_then(|number| self.names.get(number)).cloned().unwrap_or_default()
    }

    pub fn describe(&self, value: Type) -> String {
        let element = match value.element().class_number() {
            Some(_) => display(&self.name(value.element())).into_owned(),
            None => value.element().title().to_owned(),
        };
        format!("'{element}{}'", "[]".repeat(value.dimensions().into()))
    }

    /// The type that the class constant at `index` names.
    #[inline]
    pub fn class_at(&mut self, index: u16) -> Type {
        self.type_at(index, |class| match class.pool.class_name(index) {
            array @ [b'[', ..] => class.value(array),
            name => class.named(name.into()),
        })
    }

    /// The type of the field or dynamic constant at `index`.
    #[inline]
    pub fn field_at(&mut self, index: u16) -> Type {
        let descriptor = self.pool.descriptor_index(index);
        self.type_at(descriptor, |class| class.value(class.pool.utf8(descriptor)))
    }

    #[inline]
    fn type_at(&mut self, index: u16, decode: impl FnOnce(&mut Self) -> Type) -> Type {
        if let Decoded::Type(known) = self.constants[usize::from(index)] {
            return known;
        }
        let decoded = decode(self);
        self.constants[usize::from(index)] = Decoded::Type(decoded);
        decoded
    }

    /// The signature of the method or call site at `index`.
    #[inline]
    pub fn method_at(&mut self, index: u16) -> Verdict<Signature> {
        let descriptor = self.pool.descriptor_index(index);
        if let Decoded::Signature(known) = self.constants[usize::from(descriptor)] {
            return Ok(known);
        }
        let decoded = self.signature(self.pool.utf8(descriptor))?;
        self.constants[usize::from(descriptor)] = Decoded::Signature(decoded);
        Ok(decoded)
    }

    pub fn signature(&mut self, method: &'a [u8]) -> Verdict<Signature> {
        self.charge(size_of::<Type>() * method.len())?;
        let first = self.parameters.len() as u32;
        let mut length = "()".len();
        for parameter in descriptor::parameters(method) {
            self.value(parameter).append_to(&mut self.parameters);
            length += parameter.len();
        }
        Ok(Signature { first, end: self.parameters.len() as u32, result: self.value(&method[length..]) })
    }

    /// The type of a value with the given field descriptor.
    fn value(&mut self, field: &'a [u8]) -> Type {
        let dimensions = descriptor::dimensions(field);
        let element = match descriptor::class_name(field) {
            Some(name) => self.named(name.into()),
            None if dimensions == 0 => Kind::of(field).map_or(Type::TOP, Type::of),
            None => FieldType::of(&field[dimensions..]).map_or(Type::TOP, Type::primitive),
        };
        element.with_dimensions(dimensions as u8)
    }

    /// Whether the member at `index` is protected, inherited and from another run-time package.
    pub fn is_protected(&mut self, index: u16) -> Verdict<bool> {
        if let Decoded::Protected(known) = self.constants[usize::from(index)] {
            return Ok(known);
        }
        let Some(Linkage { hierarchy, .. }) = &mut self.linkage else { return Ok(false) };
        let member = self.pool.member(index);
        let (owner, is_method) = (self.pool.class_name(member.class), member.descriptor.starts_with(b"("));
        let protected = !owner.starts_with(b"[")
            && hierarchy.is_protected_elsewhere(owner, member.name, member.descriptor, is_method)?;
        self.constants[usize::from(index)] = Decoded::Protected(protected);
        Ok(protected)
    }

    /// Whether the class itself declares the field at `index`.
    pub fn declares_field(&mut self, index: u16) -> Verdict<bool> {
        let (pool, wanted) = (self.pool, self.pool.member(index));
        let fields = self.linkage.as_ref().map_or(&[][..], |linkage| &linkage.file.fields);
        self.charge(fields.len())?;
        Ok(fields
            .iter()
            .any(|field| pool.utf8(field.name) == wanted.name && pool.utf8(field.descriptor) == wanted.descriptor))
    }

    /// Whether `candidate` is the class, its superclass or an interface that it lists.
    pub fn is_self_or_direct_supertype(&mut self, candidate: Type) -> Verdict<bool> {
        if candidate == self.this || Some(candidate) == self.parent {
            return Ok(true);
        }
        let interfaces = self.linkage.as_ref().map_or(&[][..], |linkage| &linkage.file.interfaces);
        self.charge(interfaces.len())?;
        Ok(interfaces.iter().any(|&interface| self.class_at(interface) == candidate))
    }
}
