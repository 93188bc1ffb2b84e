//! The structure of a class file (JVMS §4.1), indexed in place.

pub mod access;
pub mod annotations;
pub mod attribute;
pub(crate) mod bytes;
pub mod descriptor;
mod error;
pub(crate) mod pool;
pub mod text;
mod types;
pub(crate) mod version;

use bytes::{Reader, Truncated};
pub use error::FormatError;
pub(crate) use error::malformed;
use pool::tag;
pub use pool::{Attributes, Constant, ConstantPool, MemberRef};
pub use types::{FieldType, Kind};

use crate::{Body, Code};

const MAGIC: u32 = 0xCAFE_BABE;

/// An index over the bytes of a class file. Every table and attribute it points to lies within those bytes.
#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    pub bytes: &'a [u8],
    /// For each constant-pool index, the offset of its tag, or 0 if the index is unusable.
    pub offsets: Vec<u32>,
    pub minor_version: u16,
    pub major_version: u16,
    pub access: u16,
    pub this_class: u16,
    pub super_class: u16,
    pub interfaces: Vec<u16>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
    /// The offset of `attributes_count`.
    pub attributes: u32,
}

/// A field or a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub access: u16,
    pub name: u16,
    pub descriptor: u16,
    /// The offset of `attributes_count`.
    pub attributes: u32,
}

impl<'a> ClassFile<'a> {
    /// Indexes `bytes`, checking only the magic number, the constant tags and the length.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let (mut class, mut reader) = Self::parse_head(bytes)?;
        class.interfaces = reader.indices()?.collect();
        class.fields = index_members(&mut reader)?;
        class.methods = index_members(&mut reader)?;
        class.attributes = skip_attributes(&mut reader)?;
        if !reader.rest().is_empty() {
            malformed!("Extra bytes at the end of class file");
        }
        class.normalize_flags();
        Ok(class)
    }

    /// Indexes the file as far as `super_class`, and returns a reader for the rest.
    pub(crate) fn parse_head(bytes: &'a [u8]) -> Result<(Self, Reader<'a>), FormatError> {
        if i32::try_from(bytes.len()).is_err() {
            malformed!("Class file is larger than 2 GB");
        }
        let mut reader = Reader::new(bytes);
        let magic = reader.u32()?;
        if magic != MAGIC {
            malformed!("Incompatible magic value {magic}");
        }
        let class = ClassFile {
            bytes,
            minor_version: reader.u16()?,
            major_version: reader.u16()?,
            offsets: index_constants(&mut reader)?,
            access: reader.u16()?,
            this_class: reader.u16()?,
            super_class: reader.u16()?,
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            attributes: 0,
        };
        Ok((class, reader))
    }

    /// Drops the flags that the JVMS says to ignore, and sets those that old compilers could leave out.
    pub(crate) fn normalize_flags(&mut self) {
        let pool = ConstantPool::new(self.bytes, &self.offsets);
        self.access = access::of_class(self.access, self.major_version) & (access::CLASS_FLAGS | access::MODULE);
        for field in &mut self.fields {
            field.access &= access::FIELD_FLAGS;
        }
        for method in &mut self.methods {
            method.access &= access::METHOD_FLAGS;
            if pool.checked_utf8(method.name) == Some(b"<clinit>") {
                let is_old = self.major_version < version::JAVA_7;
                method.access = if is_old { access::STATIC } else { method.access & access::STATIC };
            }
        }
    }

    #[inline]
    pub fn pool(&self) -> ConstantPool<'_> {
        ConstantPool::new(self.bytes, &self.offsets)
    }

    /// The code of one of the methods of a checked class, unless it is abstract or native.
    pub fn body(&self, method: &Member) -> Option<Body<'_>> {
        let pool = self.pool();
        let code = Code::parse(pool.attributes(method.attributes).get(b"Code")?);
        Some(Body {
            pool,
            code,
            descriptor: pool.utf8(method.descriptor),
            is_static: method.access & access::STATIC != 0,
        })
    }

    /// The name that the class gives itself. Safe to call before the format check.
    pub fn name(&self) -> Result<&'a [u8], FormatError> {
        match self.pool().class_name_range(self.this_class) {
            Some(range) => Ok(&self.bytes[range]),
            None => malformed!("Invalid this class index {} in constant pool", self.this_class),
        }
    }
}

fn index_constants(reader: &mut Reader) -> Result<Vec<u32>, FormatError> {
    let count = usize::from(reader.u16()?);
    let mut offsets = vec![0; count];
    let mut index = 1;
    while index < count {
        offsets[index] = reader.offset();
        let size = match reader.u8()? {
            tag::UTF8 => reader.u16()?.into(),
            tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => 2,
            tag::METHOD_HANDLE => 3,
            tag::INTEGER | tag::FLOAT | tag::FIELD..=tag::NAME_AND_TYPE | tag::DYNAMIC | tag::INVOKE_DYNAMIC => 4,
            tag::LONG | tag::DOUBLE => {
                index += 1;
                8
            }
            unknown => malformed!("Unknown constant tag {unknown}"),
        };
        reader.take(size)?;
        index += 1;
    }
    Ok(offsets)
}

fn index_members(reader: &mut Reader) -> Result<Vec<Member>, FormatError> {
    let count = reader.u16()?;
    let mut members = Vec::with_capacity(count.into());
    for _ in 0..count {
        members.push(Member {
            access: reader.u16()?,
            name: reader.u16()?,
            descriptor: reader.u16()?,
            attributes: skip_attributes(reader)?,
        });
    }
    Ok(members)
}

/// Steps over an attribute table and returns where it began.
fn skip_attributes(reader: &mut Reader) -> Result<u32, Truncated> {
    let start = reader.offset();
    for _ in 0..reader.u16()? {
        reader.attribute()?;
    }
    Ok(start)
}
