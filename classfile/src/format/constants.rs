//! The constant pool (JVMS §4.4).

use super::names::Role;
use super::{Checked, Checker, bad_index};
use crate::Constant;
use crate::file::pool::tag;
use crate::file::{malformed, version};
use crate::text::{self, display};

const NEW_INVOKE_SPECIAL: u8 = 8;

impl<'a> Checker<'a> {
    pub(super) fn constants(&mut self) -> Checked {
        let pool = self.pool;
        for index in 1..pool.len() as u16 {
            let Some(tag) = pool.tag(index) else { continue };
            let since = match tag {
                tag::METHOD_HANDLE | tag::METHOD_TYPE | tag::INVOKE_DYNAMIC => version::JAVA_7,
                tag::DYNAMIC => version::JAVA_11,
                _ => 0,
            };
            if self.version < since {
                malformed!("Class file version does not support constant tag {tag}");
            }
            match tag {
                tag::UTF8 if !text::is_valid(pool.utf8(index), self.version < version::JAVA_1_4) => {
                    malformed!("Illegal UTF8 string in constant pool")
                }
                tag::LONG | tag::DOUBLE if usize::from(index) + 1 == pool.len() => {
                    malformed!("Invalid constant pool entry {index}")
                }
                tag::CLASS => _ = self.name(pool.first(index), Role::ClassName)?,
                tag::STRING => self.expect(pool.first(index), tag::UTF8, "string")?,
                tag::METHOD_TYPE => _ = self.name(pool.first(index), Role::MethodDescriptor)?,
                tag::NAME_AND_TYPE => self.name_and_type(pool.first(index), pool.second(index))?,
                tag::FIELD | tag::METHOD | tag::INTERFACE_METHOD => {
                    self.expect(pool.first(index), tag::CLASS, "class of a member")?;
                    let name = self.signature_of(index, tag != tag::FIELD)?;
                    if tag == tag::METHOD && name == b"<clinit>" {
                        malformed!("Bad method name at constant pool index {index}");
                    }
                }
                tag::DYNAMIC | tag::INVOKE_DYNAMIC => {
                    self.signature_of(index, tag == tag::INVOKE_DYNAMIC)?;
                    self.bootstraps_needed = self.bootstraps_needed.max(u32::from(pool.first(index)) + 1);
                }
                tag::METHOD_HANDLE => self.method_handle(index)?,
                tag::MODULE | tag::PACKAGE => malformed!("Unknown constant tag {tag}"),
                _ => {}
            }
        }
        Ok(())
    }

    fn name_and_type(&mut self, name: u16, descriptor: u16) -> Checked {
        if self.pool.checked_utf8(descriptor).is_some_and(|text| text.starts_with(b"(")) {
            self.method_signature(name, descriptor)?;
        } else {
            self.name(name, Role::FieldName)?;
            self.name(descriptor, Role::FieldDescriptor)?;
        }
        Ok(())
    }

    /// Checks that a reference names the right sort of member, and returns the name.
    fn signature_of(&self, index: u16, is_method: bool) -> Checked<&'a [u8]> {
        let (pool, pair) = (self.pool, self.pool.second(index));
        self.expect(pair, tag::NAME_AND_TYPE, "name and type")?;
        let texts = pool.checked_utf8(pool.first(pair)).zip(pool.checked_utf8(pool.second(pair)));
        let (name, descriptor) = texts.ok_or_else(|| bad_index(pair, "name and type"))?;
        if descriptor.starts_with(b"(") != is_method {
            let sort = if is_method { "Method" } else { "Field" };
            malformed!("{sort} \"{}\" has illegal signature \"{}\"", display(name), display(descriptor));
        }
        Ok(name)
    }

    fn method_handle(&self, index: u16) -> Checked {
        let Some(Constant::MethodHandle { kind, member }) = self.pool.get(index) else { return Ok(()) };
        let legal = match (kind, self.pool.get(member)) {
            (1..=4, Some(Constant::Field(_))) => true,
            (5..=8, Some(Constant::Method(method))) => {
                let may_be_interface = matches!(kind, 6 | 7) && self.version >= version::JAVA_8;
                (may_be_interface || !method.interface) && (method.name == b"<init>") == (kind == NEW_INVOKE_SPECIAL)
            }
            (9, Some(Constant::Method(method))) => method.interface,
            _ => false,
        };
        if !legal {
            malformed!("Bad method handle of kind {kind} at constant pool index {index}");
        }
        Ok(())
    }
}
