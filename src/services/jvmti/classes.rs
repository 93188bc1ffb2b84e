//! Loaded classes, and what their class files say.

use hashbrown::HashSet;
use rvm_classfile::{Attributes, ConstantPool, access, attribute};

use super::abi::{CText, Error, Out, Status, c_array, c_text, give_array, local_references, optional_text, require};
use super::capabilities::can;
use super::environment::Env;
use super::members::{FieldId, MethodId};
use crate::execution::loading::{self, loaded_classes};
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, InitState, Shape};
use crate::objects::thread::Thread;
use crate::services::jni::references::Object;

const VERIFIED_AND_PREPARED: i32 = 3;
const INITIALIZED: i32 = 4;
const ERROR: i32 = 8;
const ARRAY: i32 = 16;
const PRIMITIVE: i32 = 32;

pub fn class_of(given: Object) -> Result<ClassRef, Error> {
    given
        .get()
        .filter(|object| object.class().shape == Shape::Mirror)
        .map(ClassRef::from_mirror)
        .ok_or(Error::INVALID_CLASS)
}

fn give_classes(
    thread: &Thread,
    classes: impl Iterator<Item = ClassRef>,
    count: &Out<i32>,
    array: &Out<*mut Object>,
) -> Status {
    give_array(local_references(thread, classes.map(|class| class.mirror())), count, array)
}

pub extern "C" fn get_loaded(env: Env, count: Out<i32>, array: Out<*mut Object>) -> Status {
    env.run(|thread| give_classes(thread, loaded_classes(), &count, &array))
}

pub extern "C" fn get_initiated(env: Env, loader: Object, count: Out<i32>, array: Out<*mut Object>) -> Status {
    env.run(|thread| {
        let is_loader = loader.get().is_none_or(|object| jdk::CLASS_LOADER.is_supertype_of(object.class()));
        require(is_loader, Error::INVALID_OBJECT)?;
        let known: HashSet<ClassRef> = loading::loader_of(loader.get()).known_classes().into_iter().collect();
        let is_known = |class: &ClassRef| class.innermost().is_primitive() || known.contains(&class.innermost());
        give_classes(thread, loaded_classes().filter(is_known), &count, &array)
    })
}

/// The text that an attribute such as `Signature` names.
pub fn text_attribute<'a>(pool: ConstantPool<'a>, attributes: Attributes<'a>, name: &[u8]) -> Option<&'a [u8]> {
    attributes.get(name).map(|data| pool.utf8(attribute::index(data)))
}

pub extern "C" fn get_signature(env: Env, class: Object, signature: Out<CText>, generic: Out<CText>) -> Status {
    env.run(|_| {
        let class = class_of(class)?.current();
        let mut descriptor = class.descriptor();
        if class.innermost().hidden
            && let Some(plus) = descriptor.iter().rposition(|&byte| byte == b'+')
        {
            descriptor[plus] = b'.';
        }
        signature.offer(|| c_text(&descriptor))?;
        generic
            .offer(|| optional_text(class.attributes().and_then(|all| text_attribute(class.pool(), all, b"Signature"))))
    })
}

pub extern "C" fn get_status(env: Env, class: Object, result: Out<i32>) -> Status {
    env.run(|_| {
        let class = class_of(class)?;
        result.set(match class.state() {
            _ if class.is_array() => ARRAY,
            _ if class.is_primitive() => PRIMITIVE,
            InitState::Loaded => 0,
            InitState::Linked | InitState::Initializing => VERIFIED_AND_PREPARED,
            InitState::Failed => VERIFIED_AND_PREPARED | ERROR,
            InitState::Initialized => VERIFIED_AND_PREPARED | INITIALIZED,
        })
    })
}

pub extern "C" fn get_source_file(env: Env, class: Object, result: Out<CText>) -> Status {
    env.with(can::GET_SOURCE_FILE)?.run(|_| {
        let class = class_of(class)?.current();
        let name = class.attributes().and_then(|all| text_attribute(class.pool(), all, b"SourceFile"));
        result.set(c_text(name.ok_or(Error::ABSENT_INFORMATION)?)?)
    })
}

pub extern "C" fn get_debug_extension(env: Env, class: Object, result: Out<CText>) -> Status {
    env.with(can::GET_DEBUG_EXTENSION)?.run(|_| {
        let class = class_of(class)?.current();
        result.set(c_text(class.attribute(b"SourceDebugExtension").ok_or(Error::ABSENT_INFORMATION)?)?)
    })
}

pub extern "C" fn get_modifiers(env: Env, class: Object, result: Out<i32>) -> Status {
    env.run(|_| {
        let class = class_of(class)?;
        result.set((class.modifiers() | class.innermost().access & access::SUPER).into())
    })
}

fn prepared_class(given: Object) -> Result<ClassRef, Error> {
    let class = class_of(given)?;
    let is_prepared = class.state() != InitState::Loaded || class.is_array() || class.is_primitive();
    require(is_prepared, Error::CLASS_NOT_PREPARED).map(|()| class)
}

pub extern "C" fn get_methods(env: Env, class: Object, count: Out<i32>, array: Out<*mut MethodId>) -> Status {
    env.run(|_| {
        let methods = prepared_class(class)?.methods.pointers().map(|method| MethodId::of(method.current()));
        give_array(methods.collect(), &count, &array)
    })
}

pub extern "C" fn get_fields(env: Env, class: Object, count: Out<i32>, array: Out<*mut FieldId>) -> Status {
    env.run(|_| give_array(prepared_class(class)?.fields.pointers().map(FieldId::of).collect(), &count, &array))
}

pub extern "C" fn get_interfaces(env: Env, class: Object, count: Out<i32>, array: Out<*mut Object>) -> Status {
    env.run(|thread| {
        let class = prepared_class(class)?;
        give_classes(thread, class.interfaces.values().filter(|_| !class.is_array()), &count, &array)
    })
}

pub extern "C" fn is_interface(env: Env, class: Object, result: Out<bool>) -> Status {
    env.run(|_| result.set(class_of(class)?.is_interface()))
}

pub extern "C" fn is_array(env: Env, class: Object, result: Out<bool>) -> Status {
    env.run(|_| result.set(class_of(class)?.is_array()))
}

pub extern "C" fn get_loader(env: Env, class: Object, result: Out<Object>) -> Status {
    env.run(|thread| result.set(Object::local(thread, class_of(class)?.loader.object())))
}

/// Of a class that has a file.
fn file_of(given: Object) -> Result<ClassRef, Error> {
    Some(class_of(given)?.current()).filter(|class| !class.source.bytes.is_empty()).ok_or(Error::ABSENT_INFORMATION)
}

fn number_at(bytes: &[u8], offset: usize) -> u16 {
    u16::from_be_bytes([bytes[offset], bytes[offset + 1]])
}

pub extern "C" fn get_version(env: Env, class: Object, minor: Out<i32>, major: Out<i32>) -> Status {
    env.run(|_| {
        let class = file_of(class)?;
        minor.set(number_at(&class.source.bytes, 4).into())?;
        major.set(class.source.major_version.into())
    })
}

pub extern "C" fn get_pool(env: Env, class: Object, count: Out<i32>, size: Out<i32>, bytes: Out<*mut u8>) -> Status {
    env.with(can::GET_CONSTANT_POOL)?.run(|_| {
        let class = file_of(class)?;
        let entries = class.pool().entry_bytes();
        count.set(class.pool().len() as i32)?;
        size.set(entries.len() as i32)?;
        bytes.set(c_array(entries.to_vec())?)
    })
}
