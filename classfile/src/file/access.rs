//! Access and property flags of classes, fields and methods (JVMS §4.1, §4.5, §4.6).

use super::version;

pub const PUBLIC: u16 = 0x0001;
pub const PRIVATE: u16 = 0x0002;
pub const PROTECTED: u16 = 0x0004;
pub const STATIC: u16 = 0x0008;
pub const FINAL: u16 = 0x0010;
pub const SUPER: u16 = 0x0020;
pub const SYNCHRONIZED: u16 = 0x0020;
pub const VOLATILE: u16 = 0x0040;
pub const BRIDGE: u16 = 0x0040;
pub const TRANSIENT: u16 = 0x0080;
pub const VARARGS: u16 = 0x0080;
pub const NATIVE: u16 = 0x0100;
pub const INTERFACE: u16 = 0x0200;
pub const ABSTRACT: u16 = 0x0400;
pub const STRICT: u16 = 0x0800;
pub const SYNTHETIC: u16 = 0x1000;
pub const ANNOTATION: u16 = 0x2000;
pub const ENUM: u16 = 0x4000;
pub const MODULE: u16 = 0x8000;

pub(crate) const VISIBILITY: u16 = PUBLIC | PRIVATE | PROTECTED;
pub(super) const CLASS_FLAGS: u16 = PUBLIC | FINAL | SUPER | INTERFACE | ABSTRACT | SYNTHETIC | ANNOTATION | ENUM;
pub(super) const FIELD_FLAGS: u16 = VISIBILITY | STATIC | FINAL | VOLATILE | TRANSIENT | SYNTHETIC | ENUM;
pub(super) const METHOD_FLAGS: u16 =
    VISIBILITY | STATIC | FINAL | SYNCHRONIZED | BRIDGE | VARARGS | NATIVE | ABSTRACT | STRICT | SYNTHETIC;

/// What the flags of a class or an inner class mean in a file of the given version.
pub(crate) fn of_class(flags: u16, major_version: u16) -> u16 {
    let implied = if flags & INTERFACE != 0 && major_version < version::JAVA_6 { ABSTRACT } else { 0 };
    let ignored = if major_version < version::JAVA_9 { MODULE } else { 0 };
    flags & !ignored | implied
}
