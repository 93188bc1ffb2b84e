//! The changes that HotSpot makes to classes of flight events as it loads them, as far as the JDK relies on them when
//! nothing is recording. rvm makes them once, to their common superclass.

use rvm_classfile::{ClassFile, access};

use crate::objects::jdk;

/// A member's flags, name and descriptor come before its attributes.
const MEMBER_HEAD: usize = 6;
const POOL_COUNT: usize = 8;

/// The file of `jdk.jfr.Event`. Generated subclasses override its final methods, and JDK 17 looks for two fields.
pub fn amend(bytes: &[u8]) -> Option<Vec<u8>> {
    let (file, mut amended) = (ClassFile::parse(bytes).ok()?, bytes.to_vec());
    for method in &file.methods {
        let start = method.attributes as usize - MEMBER_HEAD;
        amended[start..start + 2].copy_from_slice(&(method.access & !access::FINAL).to_be_bytes());
    }
    if jdk::release().number >= 21 || !file.fields.is_empty() {
        return Some(amended);
    }
    // Going back from the first method: two counts, the interfaces with theirs, two classes and the flags.
    let field_count = file.methods.first()?.attributes as usize - MEMBER_HEAD - 4;
    let pool_end = field_count - 2 * file.interfaces.len() - 8;
    let (first, flags) = (file.pool().len() as u16, access::PRIVATE | access::TRANSIENT | access::SYNTHETIC);
    let fields = [2, flags, first + 1, first, 0, flags, first + 2, first, 0].map(u16::to_be_bytes);
    let constants = ["J", "startTime", "duration"].map(|text| [&[1, 0, text.len() as u8], text.as_bytes()].concat());
    amended.splice(field_count..field_count + 2, fields.concat());
    amended.splice(pool_end..pool_end, constants.concat());
    amended[POOL_COUNT..POOL_COUNT + 2].copy_from_slice(&(first + 3).to_be_bytes());
    Some(amended)
}
