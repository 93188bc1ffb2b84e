//! CRC-32, CRC-32C and Adler-32.

use rvm_macros::native;

use super::{Checked, raw_bytes, slice};
use crate::objects::heap::Ref;

fn crc32(crc: i32, bytes: &[u8]) -> i32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(crc as u32);
    hasher.update(bytes);
    hasher.finalize() as i32
}

/// The JDK keeps this checksum inverted between calls.
fn crc32c(crc: i32, bytes: &[u8]) -> i32 {
    !crc32c::crc32c_append(!crc as u32, bytes) as i32
}

fn adler32(sum: i32, bytes: &[u8]) -> i32 {
    let mut hasher = simd_adler32::Adler32::from_checksum(sum as u32);
    hasher.write(bytes);
    hasher.finish() as i32
}

/// # Safety
/// The range must lie in a direct buffer that outlives the slice.
unsafe fn direct<'a>(address: i64, start: i32, length: i32) -> &'a [u8] {
    // SAFETY: the caller vouches for it.
    unsafe { raw_bytes(None, address + i64::from(start), length as usize) }
}

#[native("java/util/zip/CRC32.update(II)I")]
fn crc32_of_byte(crc: i32, byte: i32) -> i32 {
    crc32(crc, &[byte as u8])
}

#[native("java/util/zip/CRC32.updateBytes0(I[BII)I")]
fn crc32_of_array(crc: i32, array: Ref, start: i32, length: i32) -> Checked<i32> {
    Ok(crc32(crc, &slice(array, start, length)?))
}

#[native("java/util/zip/CRC32.updateByteBuffer0(IJII)I")]
fn crc32_of_buffer(crc: i32, address: i64, start: i32, length: i32) -> i32 {
    // SAFETY: the JDK has checked the range, and keeps the buffer reachable.
    crc32(crc, unsafe { direct(address, start, length) })
}

#[native("java/util/zip/CRC32C.updateBytes(I[BII)I")]
fn crc32c_of_array(crc: i32, array: Ref, start: i32, end: i32) -> Checked<i32> {
    Ok(crc32c(crc, &slice(array, start, end - start)?))
}

#[native("java/util/zip/CRC32C.updateDirectByteBuffer(IJII)I")]
fn crc32c_of_buffer(crc: i32, address: i64, start: i32, end: i32) -> i32 {
    // SAFETY: the JDK has checked the range, and keeps the buffer reachable.
    crc32c(crc, unsafe { direct(address, start, end - start) })
}

#[native("java/util/zip/Adler32.updateBytes(I[BII)I")]
fn adler32_of_array(sum: i32, array: Ref, start: i32, length: i32) -> Checked<i32> {
    Ok(adler32(sum, &slice(array, start, length)?))
}

#[native("java/util/zip/Adler32.updateByteBuffer(IJII)I")]
fn adler32_of_buffer(sum: i32, address: i64, start: i32, length: i32) -> i32 {
    // SAFETY: the JDK has checked the range, and keeps the buffer reachable.
    adler32(sum, unsafe { direct(address, start, length) })
}
