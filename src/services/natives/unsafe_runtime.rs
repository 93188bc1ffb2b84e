//! What `Unsafe` knows of object layout, classes and threads.

use std::time::{Duration, SystemTime};

use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_macros::native;

use crate::execution::loading::{self, Definition, Origin};
use crate::execution::runtime::reflection::field_of;
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, FieldRef, Shape};
use crate::objects::thread::Thread;

/// Natives are bound when their class is loaded.
#[native("jdk/internal/misc/Unsafe.registerNatives()V")]
fn register_natives(_: &Thread) {}

fn expect_field(thread: &Thread, reflected: Ref, is_static: bool) -> Throws<FieldRef> {
    let field = field_of(reflected);
    if field.is_static() != is_static {
        throw!(thread, ILLEGAL_ARGUMENT);
    }
    Ok(field)
}

#[native("jdk/internal/misc/Unsafe.objectFieldOffset0(Ljava/lang/reflect/Field;)J")]
fn object_field_offset(thread: &Thread, _this: Ref, field: Ref) -> Throws<i64> {
    expect_field(thread, field, false).map(|field| field.offset.into())
}

#[native("jdk/internal/misc/Unsafe.staticFieldOffset0(Ljava/lang/reflect/Field;)J")]
fn static_field_offset(thread: &Thread, _this: Ref, field: Ref) -> Throws<i64> {
    expect_field(thread, field, true).map(|field| field.offset.into())
}

#[native("jdk/internal/misc/Unsafe.staticFieldBase0(Ljava/lang/reflect/Field;)Ljava/lang/Object;")]
fn static_field_base(thread: &Thread, _this: Ref, field: Ref) -> Throws<ClassRef> {
    expect_field(thread, field, true).map(|field| field.class)
}

#[native("jdk/internal/misc/Unsafe.objectFieldOffset1(Ljava/lang/Class;Ljava/lang/String;)J")]
fn named_field_offset(thread: &Thread, _this: Ref, class: ClassRef, name: Ref) -> Throws<i64> {
    let wanted = name.to_utf8();
    let Some(field) = class.fields.iter().find(|field| field.name() == wanted) else { throw!(thread, INTERNAL) };
    Ok(field.offset.into())
}

#[native("jdk/internal/misc/Unsafe.arrayBaseOffset0(Ljava/lang/Class;)I")]
fn array_base_offset(thread: &Thread, this: Ref, class: ClassRef) -> Throws<i32> {
    // Throws unless it is an array class.
    array_index_scale(thread, this, class)?;
    Ok(ARRAY_ELEMENTS as i32)
}

#[native("jdk/internal/misc/Unsafe.arrayIndexScale0(Ljava/lang/Class;)I")]
fn array_index_scale(thread: &Thread, _this: Ref, class: ClassRef) -> Throws<i32> {
    let Shape::Array(element) = class.shape else { throw!(thread, ILLEGAL_ARGUMENT, "{class} is not an array class") };
    Ok(element.size() as i32)
}

#[native("jdk/internal/misc/Unsafe.shouldBeInitialized0(Ljava/lang/Class;)Z")]
fn should_be_initialized(_: &Thread, _this: Ref, class: ClassRef) -> bool {
    !class.is_initialized()
}

#[native("jdk/internal/misc/Unsafe.ensureClassInitialized0(Ljava/lang/Class;)V")]
fn ensure_class_initialized(thread: &Thread, _this: Ref, class: ClassRef) -> Throws<()> {
    class.initialize(thread)
}

#[native("jdk/internal/misc/Unsafe.allocateInstance(Ljava/lang/Class;)Ljava/lang/Object;")]
fn allocate_instance(thread: &Thread, _this: Ref, class: ClassRef) -> Throws<Ref> {
    runtime::instantiate(thread, class)
}

#[native(
    "jdk/internal/misc/Unsafe.defineClass0(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;"
)]
#[allow(clippy::too_many_arguments, reason = "the JDK's signature")]
fn define_class(
    thread: &Thread,
    _this: Ref,
    name: Option<Ref>,
    array: Ref,
    start: i32,
    length: i32,
    loader: Option<Ref>,
    protection_domain: Option<Ref>,
) -> Throws<ClassRef> {
    let bytes =
        array.elements::<u8>().get(start as usize..).and_then(|rest| rest.get(..length as usize)).map(<[u8]>::to_vec);
    let Some(bytes) = bytes else { throw!(thread, ARRAY_INDEX_OUT_OF_BOUNDS) };
    let name = name.map(Ref::to_internal_name);
    let definition = Definition::new(loading::loader_of(loader), &bytes, Origin::Generated);
    loading::define(thread, Definition { name: name.as_deref(), protection_domain, ..definition })
}

#[native("jdk/internal/misc/Unsafe.throwException(Ljava/lang/Throwable;)V")]
fn throw_exception(thread: &Thread, _this: Ref, exception: Ref) -> Throws<()> {
    Err(runtime::throw_object(thread, exception))
}

/// `time` is milliseconds since the epoch if absolute; otherwise nanoseconds from now, or zero for no limit.
#[native("jdk/internal/misc/Unsafe.park(ZJ)V")]
fn park(thread: &Thread, _this: Ref, is_absolute: bool, time: i64) {
    let amount = u64::try_from(time).unwrap_or(0);
    let timeout = if is_absolute {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Some(Duration::from_millis(amount).saturating_sub(now))
    } else if time != 0 {
        Some(Duration::from_nanos(amount))
    } else {
        None
    };
    thread.park(timeout);
}

#[native("jdk/internal/misc/Unsafe.unpark(Ljava/lang/Object;)V")]
fn unpark(_: &Thread, _this: Ref, target: Option<Ref>) {
    if let Some(object) = target
        && object.is_instance_of(jdk::THREAD.get())
        && let Some(target) = Thread::of_object(object)
    {
        target.parker.unpark();
    }
}

#[native("jdk/internal/misc/Unsafe.getLoadAverage0([DI)I")]
fn get_load_average(_: &Thread, _this: Ref, array: Ref, count: i32) -> i32 {
    let mut averages = vec![0.0; count as usize];
    // SAFETY: the slice has room for `count` values.
    let found = unsafe { libc::getloadavg(averages.as_mut_ptr(), count) };
    array.write_elements(0, &averages[..found.max(0) as usize]);
    found
}
