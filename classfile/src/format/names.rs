//! Names and descriptors (JVMS §4.2, §4.3). Before Java 5, names had to be Java identifiers.

use super::{Checked, Checker};
use crate::descriptor;
use crate::file::pool::tag;
use crate::file::{malformed, version};
use crate::text::display;

/// What a Utf8 constant is used as.
#[derive(Clone, Copy)]
pub(super) enum Role {
    ClassName,
    FieldName,
    MethodName,
    FieldDescriptor,
    MethodDescriptor,
}

impl Role {
    fn title(self) -> &'static str {
        match self {
            Self::ClassName => "class name",
            Self::FieldName => "field name",
            Self::MethodName => "method name",
            Self::FieldDescriptor => "field signature",
            Self::MethodDescriptor => "method signature",
        }
    }
}

impl<'a> Checker<'a> {
    /// The text at `index`, which must fit `role`.
    #[inline]
    pub(super) fn name(&mut self, index: u16, role: Role) -> Checked<&'a [u8]> {
        self.expect(index, tag::UTF8, role.title())?;
        let (text, bit) = (self.pool.utf8(index), 1 << role as u8);
        if self.roles[usize::from(index)] & bit == 0 {
            if !self.fits(text, role) {
                malformed!("Illegal {} \"{}\"", role.title(), display(text));
            }
            self.roles[usize::from(index)] |= bit;
        }
        Ok(text)
    }

    pub(super) fn method_signature(&mut self, name: u16, descriptor: u16) -> Checked<(&'a [u8], &'a [u8])> {
        let name = self.name(name, Role::MethodName)?;
        let descriptor = self.name(descriptor, Role::MethodDescriptor)?;
        let legal = match name {
            b"<clinit>" if self.version >= version::JAVA_7 => descriptor == b"()V",
            [b'<', ..] => descriptor.ends_with(b"V"),
            _ => true,
        };
        if !legal {
            malformed!("Method \"{}\" has illegal signature \"{}\"", display(name), display(descriptor));
        }
        Ok((name, descriptor))
    }

    fn fits(&self, text: &[u8], role: Role) -> bool {
        let is_old = self.version < version::JAVA_5;
        let is_class = |name: &[u8]| if is_old { is_identifier(name, true) } else { descriptor::is_class_name(name) };
        match role {
            Role::ClassName if !text.starts_with(b"[") => is_class(text),
            Role::ClassName | Role::FieldDescriptor => descriptor::is_field_with(text, is_class),
            Role::MethodDescriptor => descriptor::is_method_with(text, is_class),
            Role::MethodName if matches!(text, b"<init>" | b"<clinit>") => true,
            Role::FieldName | Role::MethodName if is_old => is_identifier(text, false),
            Role::FieldName => lacks(text, |byte| matches!(byte, b'.' | b';' | b'[' | b'/')),
            Role::MethodName => lacks(text, |byte| matches!(byte, b'.' | b';' | b'[' | b'/' | b'<' | b'>')),
        }
    }
}

/// Whether `name` is not empty and has no reserved byte. Folding without an early exit lets the scan vectorise.
fn lacks(name: &[u8], is_reserved: impl Fn(u8) -> bool) -> bool {
    !name.is_empty() && !name.iter().fold(false, |found, &byte| found | is_reserved(byte))
}

/// Any character outside ASCII passes for a letter: telling them apart would take the JDK's Unicode tables.
fn is_identifier(name: &[u8], qualified: bool) -> bool {
    let is_part = |&byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|byte| is_part(byte) || qualified && *byte == b'/')
        && !name.windows(2).any(|pair| pair == b"//")
}
