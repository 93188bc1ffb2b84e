//! Reading and writing fields from C. A `jfieldID` is the address of the field's metadata.

use rvm_classfile::{FieldType, access, text};

use super::env::{Env, Passed, Text};
use super::methods::Id;
use super::references::Object;
use crate::execution::loading::lookup;
use crate::execution::runtime::{Throws, throw};
use crate::objects::heap::Place;
use crate::objects::metadata::{Field, FieldRef};
use crate::objects::thread::Thread;

pub type FieldId = Id<Field>;

pub extern "C" fn id<const STATIC: bool>(env: Env, class: Object, name: Text, descriptor: Text) -> FieldId {
    env.attempt(|thread| {
        let class = class.class(thread)?;
        let (name, descriptor) = (name.bytes(), descriptor.bytes());
        class.initialize(thread)?;
        let wanted = |field: &FieldRef| field.is_static() == STATIC;
        let inherited = || class.lineage().find_map(|class| class.declared_field(name, descriptor).filter(wanted));
        match lookup::field(class, name, descriptor).filter(wanted).or_else(inherited) {
            Some(field) => Ok(Id::of(field)),
            None if STATIC => throw!(thread, NO_SUCH_FIELD, "{}", text::display(name)),
            None => throw!(thread, NO_SUCH_FIELD, "{class}.{} {}", text::display(name), text::display(descriptor)),
        }
    })
}

/// Where the field is, and whether it is volatile. `holder` is the object, or any class for a static field.
#[inline]
fn locate(thread: &Thread, holder: Object, id: &FieldId, ty: FieldType) -> Throws<(Place, bool)> {
    let field = id.get(thread)?;
    let holder = if field.is_static() { field.class.mirror() } else { holder.non_null(thread)? };
    // SAFETY: JNI requires C code to pass an object that has the field, and to use the function for its type.
    let place = unsafe { holder.place(field.offset, ty) };
    Ok((place, field.is(access::VOLATILE)))
}

pub extern "C" fn get<T: Passed>(env: Env, holder: Object, field: FieldId) -> T {
    env.attempt(|thread| {
        let (place, volatile) = locate(thread, holder, &field, T::TYPE)?;
        Ok(T::from_java(thread, place.read(volatile)))
    })
}

pub extern "C" fn set<T: Passed>(env: Env, holder: Object, field: FieldId, value: T) {
    env.attempt(|thread| {
        let (place, volatile) = locate(thread, holder, &field, T::TYPE)?;
        place.write(volatile, value.to_java());
        Ok(())
    });
}
