//! No bytes may make the reader or the verifier panic, and whatever they accept must be safe to analyse.
#![no_main]

#[path = "../../classfile/tests/common/analyses.rs"]
mod analyses;

use rvm_classfile::{ClassFile, Hierarchy, Unloadable, verify};

/// Says yes wherever that lets more code through.
struct Lenient;

impl Hierarchy for Lenient {
    fn superclass(&mut self, _: &[u8]) -> Result<Option<Vec<u8>>, Unloadable> {
        Ok(None)
    }

    fn is_interface(&mut self, name: &[u8]) -> Result<bool, Unloadable> {
        Ok(name.ends_with(b"able"))
    }

    fn is_subclass(&mut self, _: &[u8], _: &[u8]) -> Result<bool, Unloadable> {
        Ok(true)
    }

    fn is_protected_elsewhere(&mut self, _: &[u8], name: &[u8], _: &[u8], _: bool) -> Result<bool, Unloadable> {
        Ok(name == b"clone")
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(class) = ClassFile::parse(bytes)
        && class.check_format(rvm_classfile::Accepted { preview: true, ..rvm_classfile::Accepted::ALL }).is_ok()
        && verify(bytes, &mut Lenient).is_ok()
    {
        analyses::check(&class);
    }
});
