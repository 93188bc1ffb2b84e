//! The numeric natives that are one machine instruction. The rest of `StrictMath` is the JDK's fdlibm.

use rvm_macros::native;

use crate::objects::thread::Thread;

#[native("java/lang/Float.floatToRawIntBits(F)I")]
fn float_to_bits(_: &Thread, value: f32) -> i32 {
    value.to_bits() as i32
}

#[native("java/lang/Float.intBitsToFloat(I)F")]
fn float_from_bits(_: &Thread, bits: i32) -> f32 {
    f32::from_bits(bits as u32)
}

#[native("java/lang/Double.doubleToRawLongBits(D)J")]
fn double_to_bits(_: &Thread, value: f64) -> i64 {
    value.to_bits() as i64
}

#[native("java/lang/Double.longBitsToDouble(J)D")]
fn double_from_bits(_: &Thread, bits: i64) -> f64 {
    f64::from_bits(bits as u64)
}

#[native("java/util/concurrent/atomic/AtomicLong.VMSupportsCS8()Z" before 25)]
fn has_atomic_longs(_: &Thread) -> bool {
    cfg!(target_has_atomic = "64")
}
