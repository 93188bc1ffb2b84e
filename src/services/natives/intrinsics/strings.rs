//! Comparing, searching and recoding the contents of strings.

use rvm_classfile::FieldType;
use rvm_macros::native;

use super::search::{LANES, find_units, mismatch, mixed_mismatch, polynomial_hash, position};
use super::wide::widely;
use super::{Checked, part, slice};
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk;
use crate::objects::metadata::registry;
use crate::objects::thread::Thread;

fn index(found: Option<usize>, start: i32) -> i32 {
    found.map_or(-1, |index| start + index as i32)
}

#[native("java/lang/StringLatin1.equals([B[B)Z", "java/lang/StringUTF16.equals([B[B)Z" before 25)]
fn equals(first: Ref, second: Ref) -> bool {
    first.length() == second.length() && mismatch(&first.elements(), &second.elements()).is_none()
}

#[inline]
fn compare<T: Copy + Into<i32>>(first: &[T], second: &[T], difference: Option<usize>) -> i32 {
    difference.map_or(first.len() as i32 - second.len() as i32, |index| first[index].into() - second[index].into())
}

#[native("java/lang/StringLatin1.compareTo([B[B)I")]
fn compare_latin1(first: Ref, second: Ref) -> i32 {
    compare::<u8>(&first.elements(), &second.elements(), mismatch(&first.elements(), &second.elements()))
}

#[native("java/lang/StringUTF16.compareTo([B[B)I")]
fn compare_utf16(first: Ref, second: Ref) -> i32 {
    compare(
        &first.code_units(),
        &second.code_units(),
        mismatch(&first.elements(), &second.elements()).map(|index| index / 2),
    )
}

#[native("java/lang/StringLatin1.compareToUTF16([B[B)I")]
fn compare_mixed(first: Ref, second: Ref) -> i32 {
    let (first, second) = (first.elements::<u8>(), second.code_units());
    match mixed_mismatch(&first, &second) {
        Some(index) => i32::from(first[index]) - i32::from(second[index]),
        None => first.len() as i32 - second.len() as i32,
    }
}

#[native("java/lang/StringUTF16.compareToLatin1([B[B)I")]
fn compare_utf16_to_latin1(first: Ref, second: Ref) -> i32 {
    -compare_mixed(second, first)
}

#[native("java/lang/StringLatin1.hashCode([B)I")]
fn hash_latin1(text: Ref) -> i32 {
    polynomial_hash::<u8>(0, &text.elements())
}

#[native("java/lang/StringUTF16.hashCode([B)I")]
fn hash_utf16(text: Ref) -> i32 {
    polynomial_hash(0, &text.code_units())
}

#[inline(always)]
fn find_byte(text: &[u8], wanted: u8) -> Option<usize> {
    // The crate takes longer to choose its code than a loop takes over less than a vector.
    if text.len() < 16 { text.iter().position(|&byte| byte == wanted) } else { memchr::memchr(wanted, text) }
}

#[native("java/lang/StringLatin1.indexOf([BII)I" before 21)]
fn find_latin1_char(text: Ref, wanted: i32, from: i32) -> i32 {
    let Ok(wanted) = u8::try_from(wanted) else { return -1 };
    let from = from.max(0);
    let text = text.elements();
    let Some(rest) = text.get(from as usize..) else { return -1 };
    index(find_byte(rest, wanted), from)
}

/// The caller has checked that the character is in Latin-1.
#[native("java/lang/StringLatin1.indexOfChar([BIII)I" since 21)]
fn find_latin1_char_before(text: Ref, wanted: i32, from: i32, end: i32) -> Checked<i32> {
    if from >= end {
        return Ok(-1);
    }
    Ok(index(find_byte(&slice(text, from, end.wrapping_sub(from))?, wanted as u8), from))
}

#[native("java/lang/StringLatin1.lastIndexOf([BII)I")]
fn find_last_latin1_char(text: Ref, wanted: i32, from: i32) -> i32 {
    let Ok(wanted) = u8::try_from(wanted) else { return -1 };
    let Ok(last) = usize::try_from(from) else { return -1 };
    let end = text.length().min(last + 1);
    index(memchr::memrchr(wanted, &text.elements()[..end]), 0)
}

#[native("java/lang/StringUTF16.indexOfCharUnsafe([BIII)I" before 25, "java/lang/StringUTF16.indexOfChar([BIII)I" since 25)]
fn find_utf16_char(text: Ref, wanted: i32, from: i32, end: i32) -> Checked<i32> {
    if from >= end {
        return Ok(-1);
    }
    let rest = part(text.code_units(), from, end.wrapping_sub(from))?;
    let Ok(wanted) = u16::try_from(wanted) else { return Ok(-1) };
    Ok(index(position(&rest, |unit| unit == wanted), from))
}

#[native("java/lang/StringLatin1.indexOf([BI[BII)I")]
fn find_latin1(text: Ref, length: i32, wanted: Ref, wanted_length: i32, from: i32) -> Checked<i32> {
    let wanted = slice(wanted, 0, wanted_length)?;
    let text = slice(text, 0, length)?;
    let rest = text.get(from as usize..);
    // Preparing a search costs more than it can save on a short text.
    let find = |rest: &[u8]| if rest.len() < LANES { find_units(rest, &wanted) } else { find_in_long(rest, &wanted) };
    Ok(index(rest.and_then(find), from))
}

/// Kept apart, so that a short input does not pay for its registers.
#[inline(never)]
fn find_in_long(text: &[u8], wanted: &[u8]) -> Option<usize> {
    memchr::memmem::find(text, wanted)
}

#[native("java/lang/StringUTF16.indexOfUnsafe([BI[BII)I")]
fn find_utf16(text: Ref, length: i32, wanted: Ref, wanted_length: i32, from: i32) -> Checked<i32> {
    let rest = part(text.code_units(), 0, length)?;
    let wanted = part(wanted.code_units(), 0, wanted_length)?;
    Ok(index(rest.get(from as usize..).and_then(|rest| find_units(rest, &wanted)), from))
}

#[native("java/lang/StringUTF16.indexOfLatin1Unsafe([BI[BII)I")]
fn find_latin1_in_utf16(text: Ref, length: i32, wanted: Ref, wanted_length: i32, from: i32) -> Checked<i32> {
    let rest = part(text.code_units(), 0, length)?;
    let wanted = slice::<u8>(wanted, 0, wanted_length)?;
    Ok(index(rest.get(from as usize..).and_then(|rest| find_units(rest, &wanted)), from))
}

#[native("java/lang/StringCoding.hasNegatives([BII)Z")]
fn has_negatives(bytes: Ref, start: i32, length: i32) -> Checked<bool> {
    Ok(length > 0 && !slice::<u8>(bytes, start, length)?.is_ascii())
}

#[native("java/lang/StringCoding.countPositives([BII)I" since 21)]
fn count_positives(bytes: Ref, start: i32, length: i32) -> Checked<i32> {
    if length <= 0 {
        return Ok(length);
    }
    Ok(position(&slice::<i8>(bytes, start, length)?, |byte| byte < 0).map_or(length, |count| count as i32))
}

#[native("java/lang/StringLatin1.inflate([BI[CII)V", "java/lang/StringLatin1.inflate([BI[BII)V")]
fn inflate(source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<()> {
    if length > 0 {
        let source = slice::<u8>(source, from, length)?;
        // SAFETY: the JDK passes different arrays as the source and the target.
        let mut target = unsafe { part(target.code_units(), to, length)?.into_mut() };
        convert(&source, &mut target, u16::from);
    }
    Ok(())
}

/// The slices have one length. The last chunk may overlap the one before, so that no scalar loop need follow.
#[inline(always)]
fn convert<A: Copy, B>(source: &[A], target: &mut [B], conversion: impl Fn(A) -> B) {
    let length = source.len();
    if length >= LANES {
        convert_long(source, target, conversion);
    } else if length >= 8 {
        convert_chunks::<8, A, B>(source, target, conversion);
    } else {
        convert_chunks::<1, A, B>(source, target, conversion);
    }
}

#[inline(never)]
fn convert_long<A: Copy, B>(source: &[A], target: &mut [B], conversion: impl Fn(A) -> B) {
    widely(
        2 * source.len(),
        #[inline(always)]
        || convert_chunks::<LANES, A, B>(source, target, conversion),
    );
}

#[inline(always)]
fn convert_chunks<const N: usize, A: Copy, B>(source: &[A], target: &mut [B], conversion: impl Fn(A) -> B) {
    #[inline(always)]
    fn convert_chunk<const N: usize, A: Copy, B>(source: &[A; N], target: &mut [B; N], conversion: impl Fn(A) -> B) {
        for index in 0..N {
            target[index] = conversion(source[index]);
        }
    }
    for (source, target) in source.as_chunks().0.iter().zip(target.as_chunks_mut().0) {
        convert_chunk::<N, A, B>(source, target, &conversion);
    }
    if let (Some(source), Some(target)) = (source.last_chunk(), target.last_chunk_mut()) {
        convert_chunk::<N, A, B>(source, target, &conversion);
    }
}

#[native("java/lang/StringUTF16.getChars([BII[CI)V")]
fn copy_utf16(source: Ref, from: i32, end: i32, target: Ref, to: i32) -> Checked<()> {
    if from < end {
        let length = end.wrapping_sub(from);
        // SAFETY: the source is a `byte[]`, and the target a `char[]`.
        let mut target = unsafe { slice(target, to, length)?.into_mut() };
        target.copy_from_slice(&part(source.code_units(), from, length)?);
    }
    Ok(())
}

#[native("java/lang/StringUTF16.toBytes([CII)[B")]
fn new_utf16(thread: &Thread, source: Handle, from: i32, length: i32) -> Throws<Ref> {
    let target = if (0..i32::MAX / 2).contains(&length) {
        runtime::new_array_of(thread, registry().primitive(Some(FieldType::Byte)), 2 * length as usize)?
    } else {
        // The JDK words the error.
        runtime::non_null(thread, jdk::string_utf16::NEW_BYTES.call(thread, &[length.into()])?.get())?
    };
    let source = slice::<u16>(source.load(), from, length)?;
    // SAFETY: the array is new.
    unsafe { target.code_units().into_mut() }.copy_from_slice(&source);
    Ok(target)
}

/// Copies characters as bytes until one is above `MAX`, and returns how many there were.
#[inline(always)]
fn narrow<const MAX: u16>(source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<i32> {
    if length <= 0 {
        return Ok(0);
    }
    let source = part(source.code_units(), from, length)?;
    // SAFETY: the JDK passes different arrays as the source and the target.
    let mut target = unsafe { slice::<u8>(target, to, length)?.into_mut() };
    let count = if source.len() < LANES {
        narrow_from::<MAX>(0, &source, &mut target)
    } else {
        narrow_long::<MAX>(&source, &mut target)
    };
    Ok(count as i32)
}

#[inline(never)]
fn narrow_long<const MAX: u16>(source: &[u16], target: &mut [u8]) -> usize {
    let done = widely(
        size_of_val(source),
        #[inline(always)]
        || narrow_chunks::<{ 2 * LANES }, MAX>(source, target),
    );
    narrow_from::<MAX>(done, source, target)
}

#[inline(always)]
fn narrow_from<const MAX: u16>(mut done: usize, source: &[u16], target: &mut [u8]) -> usize {
    done += narrow_chunks::<8, MAX>(&source[done..], &mut target[done..]);
    done + narrow_chunks::<1, MAX>(&source[done..], &mut target[done..])
}

/// Returns the length of the leading chunks that fit.
#[inline(always)]
fn narrow_chunks<const N: usize, const MAX: u16>(source: &[u16], target: &mut [u8]) -> usize {
    let mut done = 0;
    for (&units, bytes) in source.as_chunks::<N>().0.iter().zip(target.as_chunks_mut::<N>().0) {
        // `MAX` is all ones, and a test of those above it is the cheapest on vectors.
        if units.iter().fold(false, |any, unit| any | (unit & !MAX != 0)) {
            break;
        }
        for index in 0..N {
            bytes[index] = units[index] as u8;
        }
        done += N;
    }
    done
}

#[native(
    "java/lang/StringCoding.implEncodeISOArray([BI[BII)I",
    "sun/nio/cs/ISO_8859_1$Encoder.implEncodeISOArray([CI[BII)I",
    "java/lang/StringUTF16.compress([CI[BII)I" since 21,
    "java/lang/StringUTF16.compress([BI[BII)I" since 21
)]
fn encode_latin1(source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<i32> {
    narrow::<0xFF>(source, from, target, to, length)
}

#[native("java/lang/StringCoding.implEncodeAsciiArray([CI[BII)I")]
fn encode_ascii(source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<i32> {
    narrow::<0x7F>(source, from, target, to, length)
}

/// Returns zero unless every character fits.
#[native("java/lang/StringUTF16.compress([CI[BII)I" before 21, "java/lang/StringUTF16.compress([BI[BII)I" before 21)]
fn compress(source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<i32> {
    encode_latin1(source, from, target, to, length).map(|count| if count == length { count } else { 0 })
}
