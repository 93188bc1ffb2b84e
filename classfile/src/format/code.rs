//! The tables of a `Code` attribute (JVMS §4.7.3). The bytecode and its stack maps are left to the verifier.

use super::names::Role;
use super::{Checked, Checker};
use crate::code::LocalVariable;
use crate::file::bytes::{Reader, u16_at};
use crate::file::pool::tag;
use crate::file::{malformed, version};
use crate::{Code, Kind};

impl<'a> Checker<'a> {
    pub(super) fn code(&mut self, data: &mut Reader<'a>, argument_slots: u16) -> Checked {
        let code = Code::try_parse(data.rest())?;
        let length = code.bytecode.len();
        let Ok(length @ 1..) = u16::try_from(length) else { malformed!("Invalid method Code length {length}") };
        if argument_slots > code.max_locals {
            malformed!("Arguments can't fit into locals");
        }
        for row in code.handlers() {
            if row.start >= row.end || row.end > length || row.handler >= length {
                malformed!("Illegal exception table range or handler");
            }
            self.expect_optional(row.catch_type, tag::CLASS, "catch type")?;
        }

        *data = Reader::new(code.attributes);
        let (mut variables, mut generic_variables) = (Vec::new(), Vec::new());
        let mut has_stack_maps = false;
        self.each_attribute(data, |checker, name, data| {
            match name {
                b"LineNumberTable" => {
                    if data.table::<4>()?.iter().any(|row| u16_at(row, 0) >= length) {
                        malformed!("Invalid pc in LineNumberTable");
                    }
                }
                b"LocalVariableTable" => checker.variables(&code, data, false, &mut variables)?,
                b"LocalVariableTypeTable" => checker.variables(&code, data, true, &mut generic_variables)?,
                b"StackMapTable" if has_stack_maps => malformed!("Multiple StackMapTable attributes"),
                b"StackMapTable" => {
                    has_stack_maps = true;
                    data.skip_rest();
                }
                _ => data.skip_rest(),
            }
            Ok(())
        })?;

        if self.version >= version::JAVA_5 && !variables.is_empty() {
            for keys in [&mut variables, &mut generic_variables] {
                keys.sort_unstable();
                if !keys.is_sorted_by(|a, b| a < b) {
                    malformed!("Duplicated local variable entry");
                }
            }
            if generic_variables.iter().any(|key| variables.binary_search(key).is_err()) {
                malformed!("LocalVariableTypeTable entry does not match any LocalVariableTable entry");
            }
        }
        Ok(())
    }

    /// Checks a table of local variables, and adds what identifies each to `keys`.
    fn variables(&mut self, code: &Code, data: &mut Reader, is_generic: bool, keys: &mut Vec<u64>) -> Checked {
        let rows = data.table()?;
        keys.reserve(rows.len());
        for LocalVariable { start, length, name, descriptor, slot } in rows.iter().map(LocalVariable::new) {
            if usize::from(start) + usize::from(length.max(1)) > code.bytecode.len() {
                malformed!("Invalid range at pc {start} in a local variable table");
            }
            self.name(name, Role::FieldName)?;
            let slots = if is_generic {
                self.expect(descriptor, tag::UTF8, "generic signature")?;
                1
            } else {
                Kind::of(self.name(descriptor, Role::FieldDescriptor)?).map_or(1, Kind::slots)
            };
            if code.max_locals.saturating_sub(slot) < slots {
                malformed!("Invalid index {slot} in a local variable table");
            }
            keys.push(u64::from(start) << 48 | u64::from(length) << 32 | u64::from(name) << 16 | u64::from(slot));
        }
        Ok(())
    }
}
