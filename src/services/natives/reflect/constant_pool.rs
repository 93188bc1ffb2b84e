//! `jdk.internal.reflect.ConstantPool`, through which the JDK reads the constants that annotations name.

use rvm_classfile::{Constant, MemberRef};
use rvm_macros::native;

use super::annotations::added_constant;
use super::{new_executable, new_field};
use crate::execution::loading::{lookup, resolve};
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::jdk::reflect::{CONSTANT_POOL, constant_pool};
use crate::objects::metadata::{AddedConstant, ClassRef, Signature};
use crate::objects::thread::Thread;

#[native("java/lang/Class.getConstantPool()Ljdk/internal/reflect/ConstantPool;")]
fn pool_of(thread: &Thread, class: ClassRef) -> Throws<Option<Ref>> {
    if class.pool().is_empty() {
        return Ok(None);
    }
    let pool = runtime::new_instance(thread, CONSTANT_POOL.initialized(thread)?)?;
    pool.set(&constant_pool::OWNER, class.mirror());
    Ok(Some(pool))
}

fn checked_index(thread: &Thread, owner: ClassRef, index: i32) -> Throws<u16> {
    if !(1..owner.pool().len()).contains(&(index as usize)) {
        throw!(thread, ILLEGAL_ARGUMENT, "Constant pool index out of bounds");
    }
    Ok(index as u16)
}

fn wrong_type<T>(thread: &Thread) -> Throws<T> {
    throw!(thread, ILLEGAL_ARGUMENT, "Wrong type at constant pool index")
}

/// Declares natives that each take the pool's class and an index, and accept the constants that match a pattern.
macro_rules! readers {
    ($thread:ident, $owner:ident, $index:ident; $($name:literal: $pattern:pat => $result:ty { $body:expr })*) => {$(
        const _: () = {
            #[native($name)]
            fn read($thread: &Thread, _this: Ref, $owner: ClassRef, index: i32) -> Throws<$result> {
                let added = added_constant($owner, index);
                let $index = if added.is_some() { index as u16 } else { checked_index($thread, $owner, index)? };
                let constant = added.as_ref().map(AddedConstant::get).or_else(|| $owner.pool().get($index));
                let Some($pattern) = constant else { return wrong_type($thread) };
                $body
            }
        };
    )*};
}

readers! {
    thread, owner, index;
    "jdk/internal/reflect/ConstantPool.getIntAt0(Ljava/lang/Object;I)I":
        Constant::Integer(value) => i32 { Ok(value) }
    "jdk/internal/reflect/ConstantPool.getLongAt0(Ljava/lang/Object;I)J":
        Constant::Long(value) => i64 { Ok(value) }
    "jdk/internal/reflect/ConstantPool.getFloatAt0(Ljava/lang/Object;I)F":
        Constant::Float(value) => f32 { Ok(value) }
    "jdk/internal/reflect/ConstantPool.getDoubleAt0(Ljava/lang/Object;I)D":
        Constant::Double(value) => f64 { Ok(value) }
    "jdk/internal/reflect/ConstantPool.getUTF8At0(Ljava/lang/Object;I)Ljava/lang/String;":
        Constant::Utf8(text) => Ref { runtime::new_string_from_utf8(thread, text) }
    "jdk/internal/reflect/ConstantPool.getStringAt0(Ljava/lang/Object;I)Ljava/lang/String;":
        Constant::String(text) => Ref { Ok(runtime::intern_literal(text)) }
    "jdk/internal/reflect/ConstantPool.getClassAt0(Ljava/lang/Object;I)Ljava/lang/Class;":
        Constant::Class(_) => ClassRef { resolve::class(thread, owner, index) }
    "jdk/internal/reflect/ConstantPool.getClassAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/Class;":
        Constant::Class(name) => Option<ClassRef> { Ok(owner.loader.find(name)) }
    "jdk/internal/reflect/ConstantPool.getClassRefIndexAt0(Ljava/lang/Object;I)I":
        Constant::Field(member) | Constant::Method(member) => i32 { Ok(member.class.into()) }
    "jdk/internal/reflect/ConstantPool.getNameAndTypeRefIndexAt0(Ljava/lang/Object;I)I":
        Constant::Field(_) | Constant::Method(_) | Constant::InvokeDynamic { .. } => i32 {
            Ok(owner.pool().second(index).into())
        }
    "jdk/internal/reflect/ConstantPool.getNameAndTypeRefInfoAt0(Ljava/lang/Object;I)[Ljava/lang/String;":
        Constant::NameAndType(name, descriptor) => Ref { strings(thread, &[name, descriptor]) }
    "jdk/internal/reflect/ConstantPool.getMemberRefInfoAt0(Ljava/lang/Object;I)[Ljava/lang/String;":
        Constant::Field(member) | Constant::Method(member) => Ref {
            strings(thread, &[owner.pool().class_name(member.class), member.name, member.descriptor])
        }
    "jdk/internal/reflect/ConstantPool.getMethodAt0(Ljava/lang/Object;I)Ljava/lang/reflect/Member;":
        Constant::Method(member) => Ref { method(thread, resolve::class(thread, owner, member.class)?, member) }
    "jdk/internal/reflect/ConstantPool.getMethodAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/reflect/Member;":
        Constant::Method(member) => Option<Ref> {
            loaded(owner, member).map(|class| method(thread, class, member)).transpose()
        }
    "jdk/internal/reflect/ConstantPool.getFieldAt0(Ljava/lang/Object;I)Ljava/lang/reflect/Field;":
        Constant::Field(member) => Ref { field(thread, resolve::class(thread, owner, member.class)?, member) }
    "jdk/internal/reflect/ConstantPool.getFieldAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/reflect/Field;":
        Constant::Field(member) => Option<Ref> {
            loaded(owner, member).map(|class| field(thread, class, member)).transpose()
        }
}

#[native("jdk/internal/reflect/ConstantPool.getSize0(Ljava/lang/Object;)I")]
fn size(_: &Thread, _this: Ref, owner: ClassRef) -> i32 {
    owner.pool().len() as i32
}

/// Zero for the second half of a `long` or `double`.
#[native("jdk/internal/reflect/ConstantPool.getTagAt0(Ljava/lang/Object;I)B")]
fn tag(thread: &Thread, _this: Ref, owner: ClassRef, index: i32) -> Throws<i8> {
    Ok(owner.pool().tag(checked_index(thread, owner, index)?).unwrap_or(0) as i8)
}

fn strings(thread: &Thread, texts: &[&[u8]]) -> Throws<Ref> {
    runtime::new_array_with(thread, jdk::STRING.get(), texts, |text| runtime::new_string_from_utf8(thread, text))
}

fn loaded(owner: ClassRef, member: MemberRef<'_>) -> Option<ClassRef> {
    owner.loader.find(owner.pool().class_name(member.class))
}

fn method(thread: &Thread, class: ClassRef, member: MemberRef<'_>) -> Throws<Ref> {
    let signature = Signature::new(member.name, member.descriptor);
    let Some(found) = lookup::method(class, &signature) else {
        throw!(thread, NO_SUCH_METHOD, "{}", signature.in_java(Some(class)))
    };
    new_executable(thread, found)
}

fn field(thread: &Thread, class: ClassRef, member: MemberRef<'_>) -> Throws<Ref> {
    new_field(thread, resolve::field_in(thread, None, class, member.name, member.descriptor)?)
}
