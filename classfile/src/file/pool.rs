//! The constant pool (JVMS §4.4), decoded on demand from the class file's own bytes.

use std::ops::Range;

use super::bytes::{Reader, array_at, i32_at, u16_at};
use super::version;

pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    Utf8(&'a [u8]),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(&'a [u8]),
    String(&'a [u8]),
    Field(MemberRef<'a>),
    Method(MemberRef<'a>),
    NameAndType(&'a [u8], &'a [u8]),
    MethodHandle { kind: u8, member: u16 },
    MethodType(&'a [u8]),
    Dynamic { bootstrap: u16, name: &'a [u8], descriptor: &'a [u8] },
    InvokeDynamic { bootstrap: u16, name: &'a [u8], descriptor: &'a [u8] },
    Module(&'a [u8]),
    Package(&'a [u8]),
}

/// A symbolic reference to a field or a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    /// The index of the class constant.
    pub class: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    /// Whether this is an `InterfaceMethodref`.
    pub interface: bool,
}

/// A view of the constants of a class. Accessors that return no `Option` trust the index to have the right tag.
#[derive(Clone, Copy)]
pub struct ConstantPool<'a> {
    bytes: &'a [u8],
    offsets: &'a [u32],
}

impl<'a> ConstantPool<'a> {
    /// Rebuilds the view from the fields of the same names in [`ClassFile`](crate::ClassFile).
    #[inline]
    pub const fn new(bytes: &'a [u8], offsets: &'a [u32]) -> Self {
        ConstantPool { bytes, offsets }
    }

    /// One more than the highest index.
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    /// The whole class file.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The entries, as they lie in the file.
    pub fn entry_bytes(&self) -> &'a [u8] {
        let last = (1..self.len() as u16).rfind(|&index| self.tag(index).is_some()).expect("a class names itself");
        let size = match self.tag(last).expect("just found") {
            tag::UTF8 => 2 + usize::from(self.first(last)),
            tag::LONG | tag::DOUBLE => 8,
            tag::METHOD_HANDLE => 3,
            tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => 2,
            _ => 4,
        };
        &self.bytes[self.offset(1)..self.offset(last) + 1 + size]
    }

    /// The constant at `index`, unless it or a name it refers to is unusable. Never panics.
    pub fn get(&self, index: u16) -> Option<Constant<'a>> {
        let tag = self.tag(index)?;
        let at = self.offset(index) + 1;
        let text = || self.checked_utf8(self.first(index));
        let pair = |index| {
            if self.tag(index)? != tag::NAME_AND_TYPE {
                return None;
            }
            Some((self.checked_utf8(self.first(index))?, self.checked_utf8(self.second(index))?))
        };
        Some(match tag {
            tag::UTF8 => Constant::Utf8(self.utf8(index)),
            tag::INTEGER => Constant::Integer(i32_at(self.bytes, at)),
            tag::FLOAT => Constant::Float(f32::from_be_bytes(array_at(self.bytes, at))),
            tag::LONG => Constant::Long(i64::from_be_bytes(array_at(self.bytes, at))),
            tag::DOUBLE => Constant::Double(f64::from_be_bytes(array_at(self.bytes, at))),
            tag::CLASS => Constant::Class(text()?),
            tag::STRING => Constant::String(text()?),
            tag::METHOD_TYPE => Constant::MethodType(text()?),
            tag::MODULE => Constant::Module(text()?),
            tag::PACKAGE => Constant::Package(text()?),
            tag::METHOD_HANDLE => Constant::MethodHandle { kind: self.bytes[at], member: u16_at(self.bytes, at + 1) },
            tag::NAME_AND_TYPE => pair(index).map(|(name, descriptor)| Constant::NameAndType(name, descriptor))?,
            _ => {
                let first = self.first(index);
                let (name, descriptor) = pair(self.second(index))?;
                let member = MemberRef { class: first, name, descriptor, interface: tag == tag::INTERFACE_METHOD };
                match tag {
                    tag::FIELD => Constant::Field(member),
                    tag::DYNAMIC => Constant::Dynamic { bootstrap: first, name, descriptor },
                    tag::INVOKE_DYNAMIC => Constant::InvokeDynamic { bootstrap: first, name, descriptor },
                    tag::METHOD | tag::INTERFACE_METHOD => Constant::Method(member),
                    _ => return None,
                }
            }
        })
    }

    #[inline]
    pub fn utf8(&self, index: u16) -> &'a [u8] {
        &self.bytes[self.utf8_range(index)]
    }

    #[inline]
    pub fn class_name(&self, index: u16) -> &'a [u8] {
        self.utf8(self.first(index))
    }

    #[inline]
    pub fn name_and_type(&self, index: u16) -> (&'a [u8], &'a [u8]) {
        (self.utf8(self.first(index)), self.utf8(self.second(index)))
    }

    #[inline]
    pub fn member(&self, index: u16) -> MemberRef<'a> {
        let (name, descriptor) = self.name_and_type(self.second(index));
        let interface = self.bytes[self.offset(index)] == tag::INTERFACE_METHOD;
        MemberRef { class: self.first(index), name, descriptor, interface }
    }

    /// The descriptor of a field, method, call site or dynamic constant.
    #[inline]
    pub fn descriptor_of(&self, index: u16) -> &'a [u8] {
        self.utf8(self.descriptor_index(index))
    }

    /// The attribute table whose count is at `offset` in the class file.
    #[inline]
    pub fn attributes(&self, offset: u32) -> Attributes<'a> {
        Attributes::new(*self, &self.bytes[offset as usize..])
    }

    #[inline]
    pub(crate) fn major_version(&self) -> u16 {
        u16_at(self.bytes, 6)
    }

    /// The name of a field, method, call site or dynamic constant.
    #[inline]
    pub(crate) fn member_name(&self, index: u16) -> &'a [u8] {
        self.utf8(self.first(self.second(index)))
    }

    #[inline]
    pub(crate) fn descriptor_index(&self, index: u16) -> u16 {
        self.second(self.second(index))
    }

    /// The tag of the constant at `index`, unless the index is unusable.
    #[inline]
    pub fn tag(&self, index: u16) -> Option<u8> {
        let offset = *self.offsets.get(usize::from(index))?;
        (offset != 0).then(|| self.bytes[offset as usize])
    }

    #[inline]
    pub(crate) fn checked_utf8(&self, index: u16) -> Option<&'a [u8]> {
        (self.tag(index)? == tag::UTF8).then(|| self.utf8(index))
    }

    /// Where the name of a class constant lies, if `index` is one.
    pub(crate) fn class_name_range(&self, index: u16) -> Option<Range<usize>> {
        matches!(self.get(index)?, Constant::Class(_)).then(|| self.utf8_range(self.first(index)))
    }

    /// The first 16-bit field of a constant.
    #[inline]
    pub(crate) fn first(&self, index: u16) -> u16 {
        u16_at(self.bytes, self.offset(index) + 1)
    }

    /// The second 16-bit field of a constant.
    #[inline]
    pub fn second(&self, index: u16) -> u16 {
        u16_at(self.bytes, self.offset(index) + 3)
    }

    #[inline]
    fn utf8_range(&self, index: u16) -> Range<usize> {
        let start = self.offset(index) + 3;
        start..start + usize::from(self.first(index))
    }

    #[inline]
    fn offset(&self, index: u16) -> usize {
        self.offsets[usize::from(index)] as usize
    }
}

/// The names and data in an attribute table.
#[derive(Clone, Copy)]
pub struct Attributes<'a> {
    pool: ConstantPool<'a>,
    reader: Reader<'a>,
    remaining: u16,
}

impl<'a> Attributes<'a> {
    #[inline]
    pub(crate) fn new(pool: ConstantPool<'a>, table: &'a [u8]) -> Self {
        let mut reader = Reader::new(table);
        Attributes { pool, remaining: reader.u16().unwrap_or(0), reader }
    }

    /// The data of the first attribute called `name`. One that is newer than the class file's version means nothing
    /// and goes unchecked, so it is not found.
    #[inline]
    pub fn get(mut self, name: &[u8]) -> Option<&'a [u8]> {
        let (_, data) = self.find(|&(found, _)| found == name)?;
        (self.pool.major_version() >= version::of_attribute(name)).then_some(data)
    }

    /// The data of every attribute called `name`.
    #[inline]
    pub(crate) fn named(self, name: &'static [u8]) -> impl Iterator<Item = &'a [u8]> {
        self.filter_map(move |(found, data)| (found == name).then_some(data))
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = (&'a [u8], &'a [u8]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        let (name, data) = self.reader.attribute().ok()?;
        Some((self.pool.utf8(name), data))
    }
}
