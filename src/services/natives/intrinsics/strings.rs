//! Comparing, hashing and searching the contents of strings.

use rvm_macros::native;

use super::pacer::Pacer;
use super::search::{LANES, find_units, hash_range, mismatch, mixed_mismatch, position};
use super::{Checked, Elements, part, slice};
use crate::objects::heap::Ref;

/// The index of the first element of `from..end` that `find` picks from what `view` sees in the array, or -1.
#[inline(always)]
fn index_in<T>(
    pacer: Pacer,
    (text, from, end): (Ref, i32, i32),
    view: impl Fn(Ref) -> Elements<T>,
    find: impl Fn(&[T]) -> Option<usize>,
) -> Checked<i32> {
    if from >= end {
        return Ok(-1);
    }
    let found = pacer.find(
        [text],
        end.wrapping_sub(from),
        #[inline(always)]
        move |[text], piece| {
            let start = from + piece.start;
            Ok(find(&part(view(text), start, piece.length)?).map(|index| start + index as i32))
        },
    );
    Ok(found?.unwrap_or(-1))
}

/// The difference of the first characters that `differ` finds, or else of the lengths.
#[inline(always)]
fn compare<A: Copy + Into<i32>, B: Copy + Into<i32>>(
    pacer: Pacer,
    texts: [Ref; 2],
    view: impl Fn([Ref; 2]) -> (Elements<A>, Elements<B>),
    differ: impl Fn(&[A], &[B]) -> Option<usize>,
) -> Checked<i32> {
    let lengths = |(first, second): (Elements<A>, Elements<B>)| (first.len() as i32, second.len() as i32);
    let (first_length, second_length) = lengths(view(texts));
    let found = pacer.find(
        texts,
        first_length.min(second_length),
        #[inline(always)]
        move |texts, piece| {
            let (first, second) = view(texts);
            let (first, second) = (part(first, piece.start, piece.length)?, part(second, piece.start, piece.length)?);
            Ok(differ(&first, &second).map(|index| first[index].into() - second[index].into()))
        },
    );
    Ok(found?.unwrap_or(first_length - second_length))
}

#[native("java/lang/StringLatin1.equals([B[B)Z", "java/lang/StringUTF16.equals([B[B)Z" before 25)]
fn equals(pacer: Pacer, first: Ref, second: Ref) -> Checked<bool> {
    Ok(first.length() == second.length() && compare_latin1(pacer, first, second)? == 0)
}

#[native("java/lang/StringLatin1.compareTo([B[B)I")]
fn compare_latin1(pacer: Pacer, first: Ref, second: Ref) -> Checked<i32> {
    compare(pacer, [first, second], |[first, second]| (first.elements(), second.elements()), mismatch)
}

#[native("java/lang/StringUTF16.compareTo([B[B)I")]
fn compare_utf16(pacer: Pacer, first: Ref, second: Ref) -> Checked<i32> {
    let differ = |first: &[u16], second: &[u16]| {
        mismatch(bytemuck::cast_slice(first), bytemuck::cast_slice(second)).map(|index| index / 2)
    };
    compare(pacer, [first, second], |[first, second]| (first.code_units(), second.code_units()), differ)
}

#[native("java/lang/StringLatin1.compareToUTF16([B[B)I")]
fn compare_mixed(pacer: Pacer, first: Ref, second: Ref) -> Checked<i32> {
    compare(pacer, [first, second], |[first, second]| (first.elements::<u8>(), second.code_units()), mixed_mismatch)
}

#[native("java/lang/StringUTF16.compareToLatin1([B[B)I")]
fn compare_utf16_to_latin1(pacer: Pacer, first: Ref, second: Ref) -> Checked<i32> {
    Ok(-compare_mixed(pacer, second, first)?)
}

#[native("java/lang/StringLatin1.hashCode([B)I")]
fn hash_latin1(pacer: Pacer, text: Ref) -> Checked<i32> {
    hash_range(pacer, 0, (text, 0, text.length() as i32), Ref::elements::<u8>)
}

#[native("java/lang/StringUTF16.hashCode([B)I")]
fn hash_utf16(pacer: Pacer, text: Ref) -> Checked<i32> {
    hash_range(pacer, 0, (text, 0, text.length() as i32 / 2), Ref::code_units)
}

#[inline(always)]
fn find_byte(text: &[u8], wanted: u8) -> Option<usize> {
    // The crate takes longer to choose its code than a loop takes over less than a vector.
    if text.len() < 16 { text.iter().position(|&byte| byte == wanted) } else { memchr::memchr(wanted, text) }
}

#[native("java/lang/StringLatin1.indexOf([BII)I" before 21)]
fn find_latin1_char(pacer: Pacer, text: Ref, wanted: i32, from: i32) -> Checked<i32> {
    if u8::try_from(wanted).is_err() {
        return Ok(-1);
    }
    find_latin1_char_before(pacer, text, wanted, from.max(0), text.length() as i32)
}

/// The caller has checked that the character is in Latin-1.
#[native("java/lang/StringLatin1.indexOfChar([BIII)I" since 21)]
fn find_latin1_char_before(pacer: Pacer, text: Ref, wanted: i32, from: i32, end: i32) -> Checked<i32> {
    index_in(pacer, (text, from, end), Ref::elements, move |bytes| find_byte(bytes, wanted as u8))
}

#[native("java/lang/StringLatin1.lastIndexOf([BII)I")]
fn find_last_latin1_char(pacer: Pacer, text: Ref, wanted: i32, from: i32) -> Checked<i32> {
    let (Ok(wanted), Ok(last)) = (u8::try_from(wanted), usize::try_from(from)) else { return Ok(-1) };
    let end = text.length().min(last + 1) as i32;
    let found = pacer.find([text], end, move |[text], piece| {
        let start = end - piece.start - piece.length;
        Ok(memchr::memrchr(wanted, &slice(text, start, piece.length)?).map(|index| start + index as i32))
    });
    Ok(found?.unwrap_or(-1))
}

#[native("java/lang/StringUTF16.indexOfCharUnsafe([BIII)I" before 25, "java/lang/StringUTF16.indexOfChar([BIII)I" since 25)]
fn find_utf16_char(pacer: Pacer, text: Ref, wanted: i32, from: i32, end: i32) -> Checked<i32> {
    let Ok(wanted) = u16::try_from(wanted) else { return Ok(-1) };
    index_in(pacer, (text, from, end), Ref::code_units, move |units| position(units, |unit| unit == wanted))
}

/// The index of one text in another, or -1. Each comes with its length, and a piece is of places where a match may start.
#[inline(always)]
fn index_of<A, B>(
    pacer: Pacer,
    (text, length): (Ref, i32),
    (wanted, wanted_length): (Ref, i32),
    from: i32,
    view: impl Fn([Ref; 2]) -> (Elements<A>, Elements<B>),
    find: impl Fn(&[A], &[B]) -> Option<usize>,
) -> Checked<i32> {
    let places = length.wrapping_sub(from).wrapping_sub(wanted_length).wrapping_add(1);
    if places <= 0 {
        return Ok(-1);
    }
    let found = pacer.find(
        [text, wanted],
        places,
        #[inline(always)]
        move |texts, piece| {
            let ((text, wanted), start) = (view(texts), from + piece.start);
            let (text, wanted) =
                (part(text, start, piece.length - 1 + wanted_length)?, part(wanted, 0, wanted_length)?);
            Ok(find(&text, &wanted).map(|index| start + index as i32))
        },
    );
    Ok(found?.unwrap_or(-1))
}

#[native("java/lang/StringLatin1.indexOf([BI[BII)I")]
fn find_latin1(pacer: Pacer, text: Ref, length: i32, wanted: Ref, wanted_length: i32, from: i32) -> Checked<i32> {
    // Each piece prepares its search, which takes as long as `wanted` is.
    let pacer = pacer.with_step(Pacer::STEP.max(wanted_length));
    let view = |[text, wanted]: [Ref; 2]| (text.elements(), wanted.elements());
    index_of(pacer, (text, length), (wanted, wanted_length), from, view, find_bytes)
}

/// Preparing a search costs more than it can save on a short text.
#[inline(always)]
fn find_bytes(text: &[u8], wanted: &[u8]) -> Option<usize> {
    if text.len() < LANES { find_units(text, wanted) } else { find_in_long(text, wanted) }
}

/// Kept apart, so that a short input does not pay for its registers.
#[inline(never)]
fn find_in_long(text: &[u8], wanted: &[u8]) -> Option<usize> {
    memchr::memmem::find(text, wanted)
}

/// `find_units` may compare all of `wanted` at each place, so a long one makes the pieces short.
#[inline(always)]
fn paced_for(pacer: Pacer, wanted_length: i32) -> Pacer {
    pacer.with_step(Pacer::STEP >> (wanted_length as u32 / LANES as u32).max(1).ilog2())
}

#[native("java/lang/StringUTF16.indexOfUnsafe([BI[BII)I")]
fn find_utf16(pacer: Pacer, text: Ref, length: i32, wanted: Ref, wanted_length: i32, from: i32) -> Checked<i32> {
    let view = |[text, wanted]: [Ref; 2]| (text.code_units(), wanted.code_units());
    index_of(paced_for(pacer, wanted_length), (text, length), (wanted, wanted_length), from, view, find_units)
}

#[native("java/lang/StringUTF16.indexOfLatin1Unsafe([BI[BII)I")]
fn find_latin1_in_utf16(
    pacer: Pacer,
    text: Ref,
    length: i32,
    wanted: Ref,
    wanted_length: i32,
    from: i32,
) -> Checked<i32> {
    let view = |[text, wanted]: [Ref; 2]| (text.code_units(), wanted.elements::<u8>());
    index_of(paced_for(pacer, wanted_length), (text, length), (wanted, wanted_length), from, view, find_units)
}

#[native("java/lang/StringCoding.hasNegatives([BII)Z")]
fn has_negatives(pacer: Pacer, bytes: Ref, start: i32, length: i32) -> Checked<bool> {
    let any = |bytes: &[u8]| (!bytes.is_ascii()).then_some(0);
    Ok(index_in(pacer, (bytes, start, start.wrapping_add(length)), Ref::elements, any)? >= 0)
}

#[native("java/lang/StringCoding.countPositives([BII)I" since 21)]
fn count_positives(pacer: Pacer, bytes: Ref, start: i32, length: i32) -> Checked<i32> {
    let first = |bytes: &[i8]| position(bytes, |byte| byte < 0);
    let index = index_in(pacer, (bytes, start, start.wrapping_add(length)), Ref::elements, first)?;
    Ok(if index < 0 { length } else { index - start })
}
