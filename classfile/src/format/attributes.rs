//! Attributes (JVMS §4.7). One that is unknown, misplaced or newer than the class file is ignored.

use super::names::Role;
use super::{Checked, Checker, bad_index};
use crate::file::bytes::Reader;
use crate::file::pool::tag;
use crate::file::{malformed, version};
use crate::text::display;
use crate::{FormatError, access, attribute};

/// What an attribute table belongs to.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Class,
    Field,
    /// With its descriptor.
    StaticField(&'a [u8]),
    Method {
        argument_slots: u16,
        has_code: bool,
    },
    RecordComponent,
}

/// The attributes that a table may hold only once.
#[derive(Clone, Copy)]
enum Unique {
    Code,
    BootstrapMethods,
    Nest,
    ConstantValue,
    Signature,
    SourceFile,
    SourceDebugExtension,
    InnerClasses,
    EnclosingMethod,
    Record,
    PermittedSubclasses,
    MethodParameters,
    AnnotationDefault,
    Annotations,
    InvisibleAnnotations,
    TypeAnnotations,
    InvisibleTypeAnnotations,
    ParameterAnnotations,
    InvisibleParameterAnnotations,
}

impl Unique {
    fn bit(self) -> u32 {
        1 << self as u32
    }
}

impl<'a> Checker<'a> {
    pub(super) fn attributes_at(&mut self, offset: u32, owner: Owner) -> Checked {
        self.attributes(&mut Reader::new(&self.class.bytes[offset as usize..]), owner)
    }

    fn attributes(&mut self, table: &mut Reader<'a>, owner: Owner) -> Checked {
        let mut seen = 0;
        self.each_attribute(table, |checker, name, data| {
            let bit = checker.attribute(owner, name, data)?.map_or(0, Unique::bit);
            if seen & bit != 0 {
                malformed!("Repeated or conflicting {} attribute", display(name));
            }
            seen |= bit;
            Ok(())
        })?;
        match owner {
            Owner::Method { has_code: true, .. } if seen & Unique::Code.bit() == 0 => {
                malformed!("Absent Code attribute in method that is not native or abstract")
            }
            Owner::Class if self.bootstraps_needed > 0 && seen & Unique::BootstrapMethods.bit() == 0 => {
                malformed!("Missing BootstrapMethods attribute")
            }
            _ => Ok(()),
        }
    }

    /// Runs `check` on each attribute that the class's version defines. It must read the data to the end.
    pub(super) fn each_attribute(
        &mut self,
        table: &mut Reader<'a>,
        mut check: impl FnMut(&mut Self, &'a [u8], &mut Reader<'a>) -> Checked,
    ) -> Checked {
        for _ in 0..table.u16()? {
            let (index, data) = table.attribute()?;
            let name = self.pool.checked_utf8(index).ok_or_else(|| bad_index(index, "attribute name"))?;
            if self.version < version::of_attribute(name) {
                continue;
            }
            let mut data = Reader::new(data);
            match check(self, name, &mut data) {
                Ok(()) if data.rest().is_empty() => {}
                Ok(()) | Err(FormatError::Truncated) => malformed!("Wrong {} attribute length", display(name)),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn attribute(&mut self, owner: Owner, name: &[u8], data: &mut Reader<'a>) -> Checked<Option<Unique>> {
        let checked = |result: Checked, unique| result.map(|()| Some(unique));
        let opaque = |data: &mut Reader, unique| {
            data.skip_rest();
            Ok(unique)
        };
        match (name, owner) {
            (b"Code", Owner::Method { has_code: false, .. }) => {
                malformed!("Code attribute in native or abstract method")
            }
            (b"Code", Owner::Method { argument_slots, .. }) => checked(self.code(data, argument_slots), Unique::Code),
            (b"Exceptions", Owner::Method { .. }) => self.classes(data, "thrown exception").map(|()| None),
            (b"MethodParameters", Owner::Method { .. }) => {
                let count = data.u8()?;
                data.take(4 * usize::from(count))?;
                Ok(Some(Unique::MethodParameters))
            }
            (b"ConstantValue", Owner::StaticField(descriptor)) => {
                checked(self.constant_value(data.u16()?, descriptor), Unique::ConstantValue)
            }
            (b"Signature", _) => checked(self.expect(data.u16()?, tag::UTF8, "generic signature"), Unique::Signature),
            (b"Synthetic" | b"Deprecated", _) if !matches!(owner, Owner::RecordComponent) => Ok(None),
            (b"SourceFile", Owner::Class) => {
                checked(self.expect(data.u16()?, tag::UTF8, "source file"), Unique::SourceFile)
            }
            (b"InnerClasses", Owner::Class) => checked(self.inner_classes(data), Unique::InnerClasses),
            (b"EnclosingMethod", Owner::Class) => {
                self.expect(data.u16()?, tag::CLASS, "enclosing class")?;
                checked(
                    self.expect_optional(data.u16()?, tag::NAME_AND_TYPE, "enclosing method"),
                    Unique::EnclosingMethod,
                )
            }
            (b"BootstrapMethods", Owner::Class) => checked(self.bootstrap_methods(data), Unique::BootstrapMethods),
            (b"NestHost", Owner::Class) => checked(self.expect(data.u16()?, tag::CLASS, "nest host"), Unique::Nest),
            (b"NestMembers", Owner::Class) => checked(self.classes(data, "nest member"), Unique::Nest),
            (b"PermittedSubclasses", Owner::Class) if self.class.access & access::FINAL != 0 => {
                malformed!("PermittedSubclasses attribute of a final class")
            }
            (b"PermittedSubclasses", Owner::Class) => {
                checked(self.classes(data, "permitted subclass"), Unique::PermittedSubclasses)
            }
            (b"Record", Owner::Class) => checked(self.record(data), Unique::Record),
            (b"SourceDebugExtension", Owner::Class) => opaque(data, Some(Unique::SourceDebugExtension)),
            (b"AnnotationDefault", Owner::Method { .. }) => opaque(data, Some(Unique::AnnotationDefault)),
            (b"RuntimeVisibleAnnotations", _) => opaque(data, Some(Unique::Annotations)),
            (b"RuntimeInvisibleAnnotations", _) => opaque(data, Some(Unique::InvisibleAnnotations)),
            (b"RuntimeVisibleTypeAnnotations", _) => opaque(data, Some(Unique::TypeAnnotations)),
            (b"RuntimeInvisibleTypeAnnotations", _) => opaque(data, Some(Unique::InvisibleTypeAnnotations)),
            (b"RuntimeVisibleParameterAnnotations", Owner::Method { .. }) => {
                opaque(data, Some(Unique::ParameterAnnotations))
            }
            (b"RuntimeInvisibleParameterAnnotations", Owner::Method { .. }) => {
                opaque(data, Some(Unique::InvisibleParameterAnnotations))
            }
            _ => opaque(data, None),
        }
    }

    fn classes(&self, data: &mut Reader, purpose: &str) -> Checked {
        for index in data.indices()? {
            self.expect(index, tag::CLASS, purpose)?;
        }
        Ok(())
    }

    fn constant_value(&self, index: u16, descriptor: &[u8]) -> Checked {
        let tag = match descriptor {
            b"J" => tag::LONG,
            b"F" => tag::FLOAT,
            b"D" => tag::DOUBLE,
            b"Ljava/lang/String;" => tag::STRING,
            [_] => tag::INTEGER,
            _ => malformed!("Unable to set initial value of a field of type {}", display(descriptor)),
        };
        self.expect(index, tag, "constant value")
    }

    fn inner_classes(&self, data: &mut Reader) -> Checked {
        let table = data.rest();
        data.table::<8>()?;
        let mut rows: Vec<_> = attribute::inner_classes(table).collect();
        for row in &mut rows {
            self.expect(row.inner, tag::CLASS, "inner class")?;
            self.expect_optional(row.name, tag::UTF8, "inner class name")?;
            if row.outer != 0 {
                self.plain_class(row.outer, "outer class")?;
            }
            if row.inner == row.outer {
                malformed!("Class is both outer and inner class");
            }
            row.access = access::of_class(row.access, self.version);
            self.class_flags(row.access)?;
        }
        if self.version < version::JAVA_5 {
            data.skip_rest();
            return Ok(());
        }
        rows.sort_unstable();
        if !rows.is_sorted_by(|a, b| a < b) {
            malformed!("Duplicate entry in InnerClasses attribute");
        }
        Ok(())
    }

    fn bootstrap_methods(&self, data: &mut Reader) -> Checked {
        let count = data.u16()?;
        if u32::from(count) < self.bootstraps_needed {
            malformed!("Short length on BootstrapMethods");
        }
        for _ in 0..count {
            self.expect(data.u16()?, tag::METHOD_HANDLE, "bootstrap method")?;
            for argument in data.indices()? {
                let tag = self.pool.tag(argument);
                if !matches!(tag, Some(tag::INTEGER..=tag::STRING | tag::METHOD_HANDLE..=tag::DYNAMIC)) {
                    return Err(bad_index(argument, "bootstrap argument"));
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, data: &mut Reader<'a>) -> Checked {
        for _ in 0..data.u16()? {
            self.name(data.u16()?, Role::FieldName)?;
            self.name(data.u16()?, Role::FieldDescriptor)?;
            self.attributes(data, Owner::RecordComponent)?;
        }
        Ok(())
    }
}
