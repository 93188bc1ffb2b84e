//! Annotations, as the JDK takes them: the bytes of an attribute, and later the class's constants.
//!
//! The class may be redefined in between. So the JDK always reads the original's constants, and a version's annotations
//! are renumbered to fit. Those that the original lacks are added after its own.

use rvm_classfile::{Attributes, Constant, annotations};

use crate::execution::runtime::{self, Throws};
use crate::objects::heap::Ref;
use crate::objects::metadata::{AddedConstant, ClassRef};
use crate::objects::thread::Thread;

/// The data of one of `owner`'s attributes, as a `byte[]`. It may be a version.
pub(super) fn raw<'a>(
    thread: &Thread,
    owner: ClassRef,
    attributes: impl Into<Option<Attributes<'a>>>,
    name: &[u8],
) -> Throws<Option<Ref>> {
    let Some(data) = attributes.into().and_then(|attributes| attributes.get(name)) else { return Ok(None) };
    if !owner.is_version() {
        return runtime::new_array_from(thread, data).map(Some);
    }
    let mut data = data.to_vec();
    for offset in annotations::constant_offsets(name, &data) {
        let index = u16::from_be_bytes([data[offset], data[offset + 1]]);
        data[offset..offset + 2].copy_from_slice(&renumber(owner, index).unwrap_or(0).to_be_bytes());
    }
    runtime::new_array_from(thread, &data).map(Some)
}

/// `None` if no annotation can name the constant, or the numbers have run out.
fn renumber(version: ClassRef, index: u16) -> Option<u16> {
    let (original, constant) = (version.original(), version.pool().get(index)?);
    if original.pool().get(index) == Some(constant) {
        return Some(index);
    }
    let (revision, arena) = (original.revision.load()?, &original.storage.arena);
    let mut added = revision.added_constants.lock();
    let position = match added.iter().position(|other| other.get() == constant) {
        Some(position) => position,
        None => {
            let copy = match constant {
                Constant::Utf8(text) => AddedConstant::Text(arena.copy(text)),
                Constant::Integer(value) => AddedConstant::Number(Constant::Integer(value)),
                Constant::Long(value) => AddedConstant::Number(Constant::Long(value)),
                Constant::Float(value) => AddedConstant::Number(Constant::Float(value)),
                Constant::Double(value) => AddedConstant::Number(Constant::Double(value)),
                _ => return None,
            };
            added.push(arena, copy);
            added.iter().count() - 1
        }
    };
    u16::try_from(original.pool().len() + position).ok()
}

pub(super) fn added_constant(class: ClassRef, index: i32) -> Option<AddedConstant> {
    let position = usize::try_from(index).ok()?.checked_sub(class.pool().len())?;
    class.revision.load()?.added_constants.lock().iter().nth(position)
}
