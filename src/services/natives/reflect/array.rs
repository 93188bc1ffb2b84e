//! `java.lang.reflect.Array`.

use rvm_classfile::FieldType;
use rvm_macros::native;

use super::calls::{refuse_type, unbox_as};
use crate::execution::runtime::{self, Throws, throw, widen};
use crate::objects::heap::{Place, Ref, Stored};
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

#[native("java/lang/reflect/Array.newArray(Ljava/lang/Class;I)Ljava/lang/Object;")]
fn new_array(thread: &Thread, element: ClassRef, length: i32) -> Throws<Ref> {
    refuse_negative(thread, &[length])?;
    runtime::new_array(thread, element.array_class(thread)?, length)
}

#[native("java/lang/reflect/Array.multiNewArray(Ljava/lang/Class;[I)Ljava/lang/Object;")]
fn new_multi_array(thread: &Thread, element: ClassRef, lengths: Ref) -> Throws<Ref> {
    if !(1..=usize::from(u8::MAX)).contains(&lengths.length()) {
        throw!(thread, ILLEGAL_ARGUMENT);
    }
    let lengths = lengths.elements::<i32>().to_vec();
    refuse_negative(thread, &lengths)?;
    let mut class = element;
    for _ in &lengths {
        class = class.array_class(thread)?;
    }
    runtime::new_multi_array(thread, class, &lengths)
}

/// This comes before any fault in the element type.
fn refuse_negative(thread: &Thread, lengths: &[i32]) -> Throws<()> {
    if let Some(length) = lengths.iter().find(|&&length| length < 0) {
        throw!(thread, NEGATIVE_ARRAY_SIZE, "{length}");
    }
    Ok(())
}

fn element_type(thread: &Thread, array: Ref) -> Throws<FieldType> {
    let Some(ty) = array.element_type() else { throw!(thread, ILLEGAL_ARGUMENT, "Argument is not an array") };
    Ok(ty)
}

fn primitive_type(thread: &Thread, array: Ref) -> Throws<FieldType> {
    match element_type(thread, array)? {
        FieldType::Reference => throw!(thread, ILLEGAL_ARGUMENT, "Argument is not an array of primitive type"),
        ty => Ok(ty),
    }
}

fn element(thread: &Thread, array: Ref, index: i32) -> Throws<Place> {
    let Some(place) = array.element(index as usize) else { throw!(thread, ARRAY_INDEX_OUT_OF_BOUNDS) };
    Ok(place)
}

#[native("java/lang/reflect/Array.getLength(Ljava/lang/Object;)I")]
fn length(thread: &Thread, array: Ref) -> Throws<i32> {
    // Throws unless it is an array.
    element_type(thread, array)?;
    Ok(array.length() as i32)
}

#[native("java/lang/reflect/Array.get(Ljava/lang/Object;I)Ljava/lang/Object;")]
fn get(thread: &Thread, array: Ref, index: i32) -> Throws<Option<Ref>> {
    let ty = element_type(thread, array)?;
    runtime::boxed(thread, ty, element(thread, array, index)?.read(false))
}

#[native("java/lang/reflect/Array.set(Ljava/lang/Object;ILjava/lang/Object;)V")]
fn set(thread: &Thread, array: Ref, index: i32, value: Option<Ref>) -> Throws<()> {
    let ty = element_type(thread, array)?;
    let place = element(thread, array, index)?;
    let fits = |value: Ref| array.class().element().is_some_and(|element| value.is_instance_of(element));
    match ty {
        FieldType::Reference if value.is_none_or(fits) => place.store(value),
        FieldType::Reference => throw!(thread, ILLEGAL_ARGUMENT, "array element type mismatch"),
        _ => place.write(false, unbox_as(thread, value, ty)?),
    }
    Ok(())
}

fn get_as<T: Stored>(thread: &Thread, array: Ref, index: i32) -> Throws<T> {
    let ty = primitive_type(thread, array)?;
    let value = element(thread, array, index)?.read(false);
    let Some(value) = widen(ty, value, T::TYPE) else { return refuse_type(thread) };
    Ok(value.get())
}

fn set_from<T: Stored>(thread: &Thread, array: Ref, index: i32, value: T) -> Throws<()> {
    let ty = primitive_type(thread, array)?;
    let place = element(thread, array, index)?;
    let Some(value) = widen(T::TYPE, value.into(), ty) else { return refuse_type(thread) };
    place.write(false, value);
    Ok(())
}

macro_rules! accessors {
    ($($ty:ty: $getter:literal, $setter:literal;)*) => {$(
        const _: () = {
            #[native($getter)]
            fn get(thread: &Thread, array: Ref, index: i32) -> Throws<$ty> {
                get_as(thread, array, index)
            }

            #[native($setter)]
            fn set(thread: &Thread, array: Ref, index: i32, value: $ty) -> Throws<()> {
                set_from(thread, array, index, value)
            }
        };
    )*};
}

accessors! {
    bool: "java/lang/reflect/Array.getBoolean(Ljava/lang/Object;I)Z",
        "java/lang/reflect/Array.setBoolean(Ljava/lang/Object;IZ)V";
    i8: "java/lang/reflect/Array.getByte(Ljava/lang/Object;I)B",
        "java/lang/reflect/Array.setByte(Ljava/lang/Object;IB)V";
    u16: "java/lang/reflect/Array.getChar(Ljava/lang/Object;I)C",
        "java/lang/reflect/Array.setChar(Ljava/lang/Object;IC)V";
    i16: "java/lang/reflect/Array.getShort(Ljava/lang/Object;I)S",
        "java/lang/reflect/Array.setShort(Ljava/lang/Object;IS)V";
    i32: "java/lang/reflect/Array.getInt(Ljava/lang/Object;I)I",
        "java/lang/reflect/Array.setInt(Ljava/lang/Object;II)V";
    i64: "java/lang/reflect/Array.getLong(Ljava/lang/Object;I)J",
        "java/lang/reflect/Array.setLong(Ljava/lang/Object;IJ)V";
    f32: "java/lang/reflect/Array.getFloat(Ljava/lang/Object;I)F",
        "java/lang/reflect/Array.setFloat(Ljava/lang/Object;IF)V";
    f64: "java/lang/reflect/Array.getDouble(Ljava/lang/Object;I)D",
        "java/lang/reflect/Array.setDouble(Ljava/lang/Object;ID)V";
}
