//! The one class of the JDK that is not loaded as its file has it.

use rvm_classfile::{ClassFile, access};

/// A method's flags, name and descriptor come before its attributes.
const METHOD_HEAD: usize = 6;

/// The file of `jdk.jfr.Event`, without `final` on its methods. The JDK generates subclasses that override them, and
/// relies on HotSpot to do the same.
pub fn amend(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut amended = bytes.to_vec();
    for method in ClassFile::parse(bytes).ok()?.methods {
        let start = method.attributes as usize - METHOD_HEAD;
        amended[start..start + 2].copy_from_slice(&(method.access & !access::FINAL).to_be_bytes());
    }
    Some(amended)
}
