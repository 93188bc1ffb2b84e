//! CRC-32, CRC-32C and Adler-32.

use crc_fast::{CrcAlgorithm, Digest};
use rvm_macros::native;

use super::pacer::Pacer;
use super::{Checked, raw_bytes, slice};
use crate::objects::heap::Ref;

/// The crate takes longer to align fewer bytes than this than the CPU takes to sum them.
#[cfg(target_arch = "x86_64")]
const SHORT: usize = 256;

static CRC32_TABLE: [u32; 256] = table(0xEDB8_8320);

/// The remainder of each byte, for a polynomial whose bits are reversed.
const fn table(polynomial: u32) -> [u32; 256] {
    let mut table = [0; 256];
    let mut step = 0;
    while step < 256 * 8 {
        let byte = step / 8;
        let remainder = if step % 8 == 0 { byte as u32 } else { table[byte] };
        table[byte] = remainder >> 1 ^ if remainder & 1 == 0 { 0 } else { polynomial };
        step += 1;
    }
    table
}

fn crc32(crc: i32, bytes: &[u8]) -> i32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(crc as u32);
    hasher.update(bytes);
    hasher.finalize() as i32
}

/// The JDK keeps this checksum inverted between calls.
#[inline(always)]
fn crc32c(crc: i32, bytes: &[u8]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if bytes.len() < SHORT && is_x86_feature_detected!("sse4.2") {
        // SAFETY: the CPU has the instruction.
        return unsafe { short_crc32c(crc as u32, bytes) } as i32;
    }
    long_crc32c(crc, bytes)
}

#[inline(never)]
fn long_crc32c(crc: i32, bytes: &[u8]) -> i32 {
    let mut digest = Digest::new_with_init_state(CrcAlgorithm::Crc32Iscsi, (crc as u32).into());
    digest.update(bytes);
    digest.get_state() as i32
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "sse4.2")]
fn short_crc32c(mut crc: u32, bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks();
    for &word in words {
        crc = std::arch::x86_64::_mm_crc32_u64(crc.into(), u64::from_le_bytes(word)) as u32;
    }
    for &byte in rest {
        crc = std::arch::x86_64::_mm_crc32_u8(crc, byte);
    }
    crc
}

fn adler32(sum: i32, bytes: &[u8]) -> i32 {
    let mut hasher = simd_adler32::Adler32::from_checksum(sum as u32);
    hasher.write(bytes);
    hasher.finish() as i32
}

type Update = fn(i32, &[u8]) -> i32;

#[inline(always)]
fn of_array(pacer: Pacer, update: Update, sum: i32, array: Ref, start: i32, length: i32) -> Checked<i32> {
    pacer.fold(
        [array],
        length,
        sum,
        #[inline(always)]
        move |sum, [array], piece| Ok(update(sum, &slice(array, start + piece.start, piece.length)?)),
    )
}

/// # Safety
/// The range must lie in a direct buffer that outlives the call.
#[inline(always)]
unsafe fn of_buffer(pacer: Pacer, update: Update, sum: i32, address: i64, start: i32, length: i32) -> Checked<i32> {
    pacer.fold([None], length, sum, move |sum, [base], piece| {
        // SAFETY: the caller vouches for it.
        Ok(update(sum, unsafe { raw_bytes(base, address + i64::from(start + piece.start), piece.length as usize) }))
    })
}

#[native("java/util/zip/CRC32.update(II)I")]
fn crc32_of_byte(crc: i32, byte: i32) -> i32 {
    let remainder = !crc as u32;
    !(CRC32_TABLE[usize::from(remainder as u8 ^ byte as u8)] ^ remainder >> 8) as i32
}

#[native("java/util/zip/CRC32.updateBytes0(I[BII)I")]
fn crc32_of_array(pacer: Pacer, crc: i32, array: Ref, start: i32, length: i32) -> Checked<i32> {
    of_array(pacer, crc32, crc, array, start, length)
}

#[native("java/util/zip/CRC32.updateByteBuffer0(IJII)I")]
fn crc32_of_buffer(pacer: Pacer, crc: i32, address: i64, start: i32, length: i32) -> Checked<i32> {
    // SAFETY: the JDK has checked the range, and keeps the buffer reachable.
    unsafe { of_buffer(pacer, crc32, crc, address, start, length) }
}

#[native("java/util/zip/CRC32C.updateBytes(I[BII)I")]
fn crc32c_of_array(pacer: Pacer, crc: i32, array: Ref, start: i32, end: i32) -> Checked<i32> {
    of_array(pacer, crc32c, crc, array, start, end - start)
}

#[native("java/util/zip/CRC32C.updateDirectByteBuffer(IJII)I")]
fn crc32c_of_buffer(pacer: Pacer, crc: i32, address: i64, start: i32, end: i32) -> Checked<i32> {
    // SAFETY: the JDK has checked the range, and keeps the buffer reachable.
    unsafe { of_buffer(pacer, crc32c, crc, address, start, end - start) }
}

#[native("java/util/zip/Adler32.updateBytes(I[BII)I")]
fn adler32_of_array(pacer: Pacer, sum: i32, array: Ref, start: i32, length: i32) -> Checked<i32> {
    of_array(pacer, adler32, sum, array, start, length)
}

#[native("java/util/zip/Adler32.updateByteBuffer(IJII)I")]
fn adler32_of_buffer(pacer: Pacer, sum: i32, address: i64, start: i32, length: i32) -> Checked<i32> {
    // SAFETY: the JDK has checked the range, and keeps the buffer reachable.
    unsafe { of_buffer(pacer, adler32, sum, address, start, length) }
}
