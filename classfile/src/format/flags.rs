//! The legal combinations of access flags (JVMS §4.1, §4.5, §4.6).

use super::{Checked, Checker};
use crate::FormatError;
use crate::access::*;
use crate::file::{malformed, version};
use crate::text::display;

impl Checker<'_> {
    /// `flags` if the class file is at least of version `first`, else none.
    fn since(&self, first: u16, flags: u16) -> u16 {
        if self.version >= first { flags } else { 0 }
    }

    pub(super) fn class_flags(&self, flags: u16) -> Checked {
        if flags & MODULE != 0 {
            return Err(FormatError::Module(self.class.title()));
        }
        let legal = if flags & INTERFACE != 0 {
            has_exactly(flags, ABSTRACT, FINAL | self.since(version::JAVA_5, SUPER | ENUM))
        } else {
            at_most_one(flags, ABSTRACT | FINAL) && flags & self.since(version::JAVA_5, ANNOTATION) == 0
        };
        if !legal {
            malformed!("Illegal class modifiers 0x{flags:X}");
        }
        Ok(())
    }

    pub(super) fn field_flags(&self, flags: u16) -> Checked {
        let legal = if self.is_interface() {
            let forbidden = PRIVATE | PROTECTED | VOLATILE | TRANSIENT | self.since(version::JAVA_5, ENUM);
            has_exactly(flags, PUBLIC | STATIC | FINAL, forbidden)
        } else {
            at_most_one(flags, VISIBILITY) && at_most_one(flags, FINAL | VOLATILE)
        };
        if !legal {
            malformed!("Illegal field modifiers 0x{flags:X}");
        }
        Ok(())
    }

    pub(super) fn method_flags(&self, name: &[u8], flags: u16) -> Checked {
        let strict = if self.version < version::JAVA_17 { STRICT } else { 0 };
        let not_with_abstract = FINAL | NATIVE | PRIVATE | STATIC | self.since(version::JAVA_5, SYNCHRONIZED | strict);
        let abstract_is_legal = flags & ABSTRACT == 0 || flags & not_with_abstract == 0;
        let legal = match (name, self.is_interface()) {
            (b"<clinit>", _) => flags & STATIC != 0,
            (b"<init>", true) => malformed!("Interface cannot have a method named <init>"),
            (b"<init>", false) => {
                let forbidden = STATIC | FINAL | SYNCHRONIZED | NATIVE | ABSTRACT | self.since(version::JAVA_5, BRIDGE);
                at_most_one(flags, VISIBILITY) && flags & forbidden == 0
            }
            (_, false) => at_most_one(flags, VISIBILITY) && abstract_is_legal,
            (_, true) if self.version >= version::JAVA_8 => {
                let forbidden = PROTECTED | FINAL | SYNCHRONIZED | NATIVE;
                (flags & (PUBLIC | PRIVATE)).count_ones() == 1 && flags & forbidden == 0 && abstract_is_legal
            }
            (_, true) => {
                let newly_forbidden = self.since(version::JAVA_5, PRIVATE | PROTECTED | SYNCHRONIZED | STRICT);
                has_exactly(flags, PUBLIC | ABSTRACT, STATIC | FINAL | NATIVE | newly_forbidden)
            }
        };
        if !legal {
            malformed!("Method {} has illegal modifiers 0x{flags:X}", display(name));
        }
        Ok(())
    }
}

fn has_exactly(flags: u16, required: u16, forbidden: u16) -> bool {
    flags & (required | forbidden) == required
}

fn at_most_one(flags: u16, among: u16) -> bool {
    (flags & among).count_ones() <= 1
}
