//! Comparing, searching and recoding the contents of strings.

use rvm_macros::native;

use super::search::{mismatch, polynomial_hash, position};
use super::{part, slice};
use crate::execution::runtime::Throws;
use crate::objects::heap::Ref;
use crate::objects::thread::Thread;

const SHORT: usize = 64;

/// The UTF-16 in a `char[]`, or in a string's `byte[]`.
#[inline]
fn units<'a>(array: Ref) -> &'a mut [u16] {
    match array.element_type() {
        Some(rvm_classfile::FieldType::Char) => array.elements(),
        // SAFETY: any two bytes are a `u16`. Elements start aligned, so only an odd last byte is left out.
        _ => unsafe { array.elements::<u8>().align_to_mut().1 },
    }
}

fn index(found: Option<usize>, start: i32) -> i32 {
    found.map_or(-1, |index| start + index as i32)
}

#[native("java/lang/StringLatin1.equals([B[B)Z", "java/lang/StringUTF16.equals([B[B)Z")]
fn equals(_: &Thread, first: Ref, second: Ref) -> bool {
    first.length() == second.length() && mismatch(first.elements(), second.elements()).is_none()
}

#[inline]
fn compare<T: Copy + Into<i32>>(first: &[T], second: &[T], difference: Option<usize>) -> i32 {
    difference.map_or(first.len() as i32 - second.len() as i32, |index| first[index].into() - second[index].into())
}

#[native("java/lang/StringLatin1.compareTo([B[B)I")]
fn compare_latin1(_: &Thread, first: Ref, second: Ref) -> i32 {
    compare::<u8>(first.elements(), second.elements(), mismatch(first.elements(), second.elements()))
}

#[native("java/lang/StringUTF16.compareTo([B[B)I")]
fn compare_utf16(_: &Thread, first: Ref, second: Ref) -> i32 {
    compare(units(first), units(second), mismatch(first.elements(), second.elements()).map(|index| index / 2))
}

#[native("java/lang/StringLatin1.hashCode([B)I")]
fn hash_latin1(_: &Thread, text: Ref) -> i32 {
    polynomial_hash::<u8>(0, text.elements())
}

#[native("java/lang/StringUTF16.hashCode([B)I")]
fn hash_utf16(_: &Thread, text: Ref) -> i32 {
    polynomial_hash(0, units(text))
}

#[native("java/lang/StringLatin1.indexOf([BII)I")]
fn find_latin1_char(_: &Thread, text: Ref, wanted: i32, from: i32) -> i32 {
    let (wanted, from) = (u8::try_from(wanted).ok(), from.max(0));
    let rest = text.elements().get(from as usize..);
    index(wanted.zip(rest).and_then(|(wanted, rest)| memchr::memchr(wanted, rest)), from)
}

#[native("java/lang/StringLatin1.lastIndexOf([BII)I")]
fn find_last_latin1_char(_: &Thread, text: Ref, wanted: i32, from: i32) -> i32 {
    let head = &text.elements()[..usize::try_from(from).map_or(0, |last| text.length().min(last + 1))];
    index(u8::try_from(wanted).ok().and_then(|wanted| memchr::memrchr(wanted, head)), 0)
}

#[native("java/lang/StringUTF16.indexOfCharUnsafe([BIII)I")]
fn find_utf16_char(thread: &Thread, text: Ref, wanted: i32, from: i32, end: i32) -> Throws<i32> {
    let (rest, wanted) = (part(thread, units(text), from, (end - from).max(0))?, u16::try_from(wanted).ok());
    Ok(index(wanted.and_then(|wanted| position(rest, |unit| unit == wanted)), from))
}

#[native("java/lang/StringLatin1.indexOf([BI[BII)I")]
fn find_latin1(thread: &Thread, text: Ref, length: i32, wanted: Ref, wanted_length: i32, from: i32) -> Throws<i32> {
    let wanted = slice(thread, wanted, 0, wanted_length)?;
    let rest = slice(thread, text, 0, length)?.get_mut(from as usize..);
    let find = |rest: &mut [u8]| match (rest.len(), wanted.first()) {
        // Preparing a search costs more than it can save on a short text.
        (..SHORT, Some(&first)) => {
            rest.windows(wanted.len()).position(|window| window[0] == first && mismatch(window, wanted).is_none())
        }
        _ => memchr::memmem::find(rest, wanted),
    };
    Ok(index(rest.and_then(find), from))
}

#[native("java/lang/StringCoding.hasNegatives([BII)Z")]
fn has_negatives(thread: &Thread, bytes: Ref, start: i32, length: i32) -> Throws<bool> {
    Ok(length > 0 && !slice::<u8>(thread, bytes, start, length)?.is_ascii())
}

#[native("java/lang/StringLatin1.inflate([BI[CII)V", "java/lang/StringLatin1.inflate([BI[BII)V")]
fn inflate(thread: &Thread, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Throws<()> {
    if length > 0 {
        let source = slice::<u8>(thread, source, from, length)?;
        part(thread, units(target), to, length)?.iter_mut().zip(source).for_each(|(unit, byte)| *unit = (*byte).into());
    }
    Ok(())
}

#[native("java/lang/StringUTF16.getChars([BII[CI)V")]
fn copy_utf16(thread: &Thread, source: Ref, from: i32, end: i32, target: Ref, to: i32) -> Throws<()> {
    if from < end {
        let length = end.wrapping_sub(from);
        slice(thread, target, to, length)?.copy_from_slice(part(thread, units(source), from, length)?);
    }
    Ok(())
}

/// Copies characters as bytes until one is above `MAX`, and returns how many there were.
#[inline]
fn narrow<const MAX: u16>(thread: &Thread, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Throws<i32> {
    if length <= 0 {
        return Ok(0);
    }
    let source = part(thread, units(source), from, length)?;
    let count = position(source, |unit| unit > MAX).map_or(length, |count| count as i32);
    slice::<u8>(thread, target, to, count)?.iter_mut().zip(source).for_each(|(byte, unit)| *byte = *unit as u8);
    Ok(count)
}

#[native(
    "java/lang/StringCoding.implEncodeISOArray([BI[BII)I",
    "sun/nio/cs/ISO_8859_1$Encoder.implEncodeISOArray([CI[BII)I"
)]
fn encode_latin1(thread: &Thread, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Throws<i32> {
    narrow::<0xFF>(thread, source, from, target, to, length)
}

#[native("java/lang/StringCoding.implEncodeAsciiArray([CI[BII)I")]
fn encode_ascii(thread: &Thread, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Throws<i32> {
    narrow::<0x7F>(thread, source, from, target, to, length)
}

/// Returns zero unless every character fits.
#[native("java/lang/StringUTF16.compress([CI[BII)I", "java/lang/StringUTF16.compress([BI[BII)I")]
fn compress(thread: &Thread, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Throws<i32> {
    encode_latin1(thread, source, from, target, to, length).map(|count| if count == length { count } else { 0 })
}
