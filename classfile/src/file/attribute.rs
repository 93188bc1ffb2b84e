//! Typed readers over the data of attributes (JVMS §4.7). Numbers in the results are constant-pool indices.
//!
//! The format check has validated every attribute here except annotations, which are read up to their first error.
//! classfile-parser decodes each attribute whose layout it has a parser for; the others are read by hand.

use classfile_parser::attribute_info::{
    bootstrap_methods_attribute_parser, constant_value_attribute_parser, exceptions_attribute_parser,
    method_parameters_attribute_parser,
};

use super::bytes::{Reader, Truncated, u16_at};
use super::{Attributes, ConstantPool};

const CHECKED: &str = "the attribute passed the format check";

/// The one index that `ConstantValue`, `NestHost`, `Signature` and `SourceFile` hold. All four have one layout.
#[inline]
pub fn index(data: &[u8]) -> u16 {
    let (_, attribute) = constant_value_attribute_parser(data).expect(CHECKED);
    attribute.constant_value_index
}

/// The classes in `NestMembers` or `PermittedSubclasses`, which have the layout of `Exceptions`.
pub fn class_list(data: &[u8]) -> Vec<u16> {
    exceptions(data)
}

/// The classes in `Exceptions`.
pub fn exceptions(data: &[u8]) -> Vec<u16> {
    let (_, attribute) = exceptions_attribute_parser(data).expect(CHECKED);
    attribute.exception_table
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BootstrapMethod {
    pub handle: u16,
    pub arguments: Vec<u16>,
}

/// One row of `BootstrapMethods`.
pub fn bootstrap_method(data: &[u8], index: u16) -> BootstrapMethod {
    // The parser decodes a whole table, and allocates for each row. It is given a table of just the wanted row, so
    // that linking a call site does not decode the rows of all the others.
    let mut reader = Reader::new(&data[2..]);
    for _ in 0..index {
        take_bootstrap_row(&mut reader).expect(CHECKED);
    }
    let row = take_bootstrap_row(&mut reader).expect(CHECKED);
    let table = [&1u16.to_be_bytes(), row].concat();
    let (_, mut attribute) = bootstrap_methods_attribute_parser(&table).expect(CHECKED);
    let method = attribute.bootstrap_methods.remove(0);
    BootstrapMethod { handle: method.bootstrap_method_ref, arguments: method.bootstrap_arguments }
}

/// The bytes of the next row: a method handle, then a counted list of arguments.
fn take_bootstrap_row<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8], Truncated> {
    let start = reader.rest();
    reader.u16()?;
    let arguments = reader.table::<2>()?;
    Ok(&start[..4 + 2 * arguments.len()])
}

/// A row of `MethodParameters`. Reflection, not the format check, validates `name`, which is 0 for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodParameter {
    pub name: u16,
    pub access: u16,
}

pub fn method_parameters(data: &[u8]) -> Vec<MethodParameter> {
    let rows = method_parameters_attribute_parser(data).expect(CHECKED).1.parameters;
    rows.iter().map(|row| MethodParameter { name: row.name_index, access: row.access_flags }).collect()
}

/// A row of `InnerClasses`. `outer` is 0 unless the class is a member, and `name` is 0 if it is anonymous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InnerClass {
    pub inner: u16,
    pub outer: u16,
    pub name: u16,
    pub access: u16,
}

pub fn inner_classes(data: &[u8]) -> impl ExactSizeIterator<Item = InnerClass> + Clone {
    Reader::new(data).table::<8>().expect(CHECKED).iter().map(|row| {
        let [inner, outer, name, access] = [0, 2, 4, 6].map(|at| u16_at(row, at));
        InnerClass { inner, outer, name, access }
    })
}

/// `method` is a name and type, or 0 for a class in an initialiser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnclosingMethod {
    pub class: u16,
    pub method: u16,
}

pub fn enclosing_method(data: &[u8]) -> EnclosingMethod {
    EnclosingMethod { class: u16_at(data, 0), method: u16_at(data, 2) }
}

#[derive(Clone, Copy)]
pub struct RecordComponent<'a> {
    pub name: u16,
    pub descriptor: u16,
    pub attributes: Attributes<'a>,
}

/// The components in `Record`.
pub fn record_components<'a>(pool: ConstantPool<'a>, data: &'a [u8]) -> Vec<RecordComponent<'a>> {
    let mut reader = Reader::new(data);
    let count = reader.u16().expect(CHECKED);
    let mut components = Vec::with_capacity(count.into());
    for _ in 0..count {
        let name = reader.u16().expect(CHECKED);
        let descriptor = reader.u16().expect(CHECKED);
        let attributes = Attributes::new(pool, reader.rest());
        super::skip_attributes(&mut reader).expect(CHECKED);
        components.push(RecordComponent { name, descriptor, attributes });
    }
    components
}

/// The descriptors of the top-level annotations in `RuntimeVisibleAnnotations`.
pub fn annotation_types<'a>(pool: ConstantPool<'a>, data: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    let mut reader = Reader::new(data);
    (0..reader.u16().unwrap_or(0)).map_while(move |_| {
        let descriptor = pool.checked_utf8(reader.u16().ok()?)?;
        skip_elements(&mut reader, true, 0)?;
        Some(descriptor)
    })
}

/// Steps over an annotation's `named` values, or an array's unnamed ones.
fn skip_elements(reader: &mut Reader, named: bool, depth: u8) -> Option<()> {
    // Giving up at 255 levels of nesting bounds the recursion.
    let depth = depth.checked_add(1)?;
    for _ in 0..reader.u16().ok()? {
        reader.take(if named { 2 } else { 0 }).ok()?;
        let tag = reader.u8().ok()?;
        let size = match tag {
            b'[' => 0,
            b'e' => 4,
            _ => 2,
        };
        reader.take(size).ok()?;
        if matches!(tag, b'@' | b'[') {
            skip_elements(reader, tag == b'@', depth)?;
        }
    }
    Some(())
}
