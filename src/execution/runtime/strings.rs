//! `java.lang.String`, from and to Rust. A string is Latin-1 if it can be, and otherwise UTF-16.

use std::borrow::Cow;

use rvm_classfile::{FieldType, text};

use super::{Throws, new_array, new_instance, new_tenured};
use crate::base::memory::hash;
use crate::objects::heap::Ref;
use crate::objects::heap::interned::INTERNED;
use crate::objects::jdk::{self, string};
use crate::objects::metadata::{ClassRef, registry};
use crate::objects::thread::Thread;

/// A string's contents, as its `value` and `coder` hold them.
struct Encoded<'a> {
    bytes: Cow<'a, [u8]>,
    coder: i8,
}

impl<'a> Encoded<'a> {
    fn from_utf16(units: &[u16]) -> Self {
        match units.iter().map(|&unit| u8::try_from(unit)).collect() {
            Ok(latin1) => Self { bytes: Cow::Owned(latin1), coder: string::LATIN1 },
            Err(_) => Self { bytes: units.iter().flat_map(|unit| unit.to_ne_bytes()).collect(), coder: string::UTF16 },
        }
    }

    /// ASCII is the same in every encoding; `decode` deals with the rest.
    fn new(bytes: &'a [u8], decode: impl FnOnce() -> Vec<u16>) -> Self {
        if bytes.is_ascii() { Self { bytes: bytes.into(), coder: string::LATIN1 } } else { Self::from_utf16(&decode()) }
    }

    fn from_str(text: &'a str) -> Self {
        Self::new(text.as_bytes(), || text.encode_utf16().collect())
    }

    fn from_modified_utf8(bytes: &'a [u8]) -> Self {
        Self::new(bytes, || text::to_utf16(bytes))
    }

    /// Lends the contents of a string to `action`, which must not collect garbage.
    fn with<R>(string: Ref, action: impl FnOnce(Encoded<'_>) -> R) -> R {
        let value = string.get(&string::VALUE).map(Ref::elements::<u8>);
        action(Encoded { bytes: value.as_deref().unwrap_or_default().into(), coder: string.get(&string::CODER) })
    }

    fn fill(&self, string: Ref, value: Ref) -> Ref {
        value.write_elements(0, &self.bytes);
        string.set(&string::VALUE, value);
        string.set(&string::CODER, self.coder);
        std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
        string
    }

    fn intern(&self, is_programs: bool, make: impl FnOnce() -> Ref) -> Ref {
        let hash = hash(&self.bytes);
        let mut table = INTERNED.lock();
        let found =
            table.find(hash, |other| Self::with(other, |other| other.coder == self.coder && other.bytes == self.bytes));
        found.unwrap_or_else(|| {
            let string = make();
            table.insert(hash, string, is_programs);
            string
        })
    }
}

fn byte_array() -> ClassRef {
    registry().primitive(Some(FieldType::Byte)).array_class.load().expect("made at boot")
}

pub fn new_string(thread: &Thread, text: &str) -> Throws<Ref> {
    allocate_string(thread, &Encoded::from_str(text))
}

pub fn new_string_from_utf16(thread: &Thread, units: &[u16]) -> Throws<Ref> {
    allocate_string(thread, &Encoded::from_utf16(units))
}

/// From the modified UTF-8 of class files and JNI.
pub fn new_string_from_utf8(thread: &Thread, bytes: &[u8]) -> Throws<Ref> {
    allocate_string(thread, &Encoded::from_modified_utf8(bytes))
}

/// The interned string for some modified UTF-8. Never collects garbage.
pub fn intern_literal(bytes: &[u8]) -> Ref {
    let encoded = Encoded::from_modified_utf8(bytes);
    encoded.intern(false, || tenure(&encoded))
}

pub(super) fn new_tenured_string(text: &str) -> Ref {
    tenure(&Encoded::from_str(text))
}

fn tenure(encoded: &Encoded<'_>) -> Ref {
    encoded.fill(new_tenured(jdk::STRING.get(), None), new_tenured(byte_array(), Some(encoded.bytes.len())))
}

fn allocate_string(thread: &Thread, encoded: &Encoded<'_>) -> Throws<Ref> {
    let value = thread.root(new_array(thread, byte_array(), i32::try_from(encoded.bytes.len()).unwrap_or(i32::MAX))?);
    let string = new_instance(thread, jdk::STRING.get())?;
    Ok(encoded.fill(string, value.load()))
}

/// These take a `java.lang.String`.
impl Ref {
    pub fn intern(self) -> Self {
        Encoded::with(self, |encoded| encoded.intern(true, || self))
    }

    pub fn to_utf16(self) -> Vec<u16> {
        Encoded::with(self, |Encoded { bytes, coder }| match coder {
            string::LATIN1 => bytes.iter().map(|&byte| byte.into()).collect(),
            _ => bytes.as_chunks().0.iter().map(|&pair| u16::from_ne_bytes(pair)).collect(),
        })
    }

    /// With lone surrogates replaced.
    pub fn to_text(self) -> String {
        String::from_utf16_lossy(&self.to_utf16())
    }

    /// In the modified UTF-8 of class files and JNI.
    pub fn to_utf8(self) -> Vec<u8> {
        Encoded::with(self, |encoded| match encoded {
            Encoded { bytes, coder: string::LATIN1 } if bytes.iter().all(|byte| matches!(byte, 1..0x80)) => {
                bytes.into_owned()
            }
            _ => text::from_utf16(&self.to_utf16()),
        })
    }

    /// A dotted class or package name, in internal form.
    pub fn to_internal_name(self) -> Vec<u8> {
        let mut name = self.to_utf8();
        for byte in name.iter_mut().filter(|byte| **byte == b'.') {
            *byte = b'/';
        }
        name
    }
}
