//! Copying characters between Latin-1 and UTF-16.

use rvm_classfile::FieldType;
use rvm_macros::native;

use super::pacer::Pacer;
use super::search::LANES;
use super::wide::widely;
use super::{Checked, part, slice};
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk;
use crate::objects::metadata::registry;
use crate::objects::thread::Thread;

#[native("java/lang/StringLatin1.inflate([BI[CII)V", "java/lang/StringLatin1.inflate([BI[BII)V")]
fn inflate(pacer: Pacer, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<()> {
    if length <= 0 {
        return Ok(());
    }
    pacer.each(
        [source, target],
        length,
        #[inline(always)]
        move |[source, target], piece| {
            let source = slice::<u8>(source, from + piece.start, piece.length)?;
            // SAFETY: the JDK passes different arrays as the source and the target.
            let mut target = unsafe { part(target.code_units(), to + piece.start, piece.length)?.into_mut() };
            convert(&source, &mut target, u16::from);
            Ok(())
        },
    )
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
fn copy_utf16(pacer: Pacer, source: Ref, from: i32, end: i32, target: Ref, to: i32) -> Checked<()> {
    if from >= end {
        return Ok(());
    }
    pacer.each(
        [source, target],
        end.wrapping_sub(from),
        #[inline(always)]
        move |[source, target], piece| {
            // SAFETY: one array is a `byte[]`, and the other a `char[]`.
            let mut target = unsafe { part(target.code_units(), to + piece.start, piece.length)?.into_mut() };
            target.copy_from_slice(&part(source.code_units(), from + piece.start, piece.length)?);
            Ok(())
        },
    )
}

#[native("java/lang/StringUTF16.toBytes([CII)[B")]
fn new_utf16(thread: &Thread, source: Handle, from: i32, length: i32) -> Throws<Ref> {
    let target = if (0..i32::MAX / 2).contains(&length) {
        runtime::new_array_of(thread, registry().primitive(Some(FieldType::Byte)), 2 * length as usize)?
    } else {
        // The JDK words the error.
        runtime::non_null(thread, jdk::string_utf16::NEW_BYTES.call(thread, &[length.into()])?.get())?
    };
    let target = thread.root(target);
    copy_utf16(Pacer::new(Some(thread)), source.load(), from, from.saturating_add(length), target.load(), 0)?;
    Ok(target.load())
}

/// Copies characters as bytes until one is above `MAX`, and returns how many there were.
#[inline(always)]
fn narrow<const MAX: u16>(pacer: Pacer, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<i32> {
    if length <= 0 {
        return Ok(0);
    }
    let too_wide = pacer.find(
        [source, target],
        length,
        #[inline(always)]
        move |[source, target], piece| {
            let source = part(source.code_units(), from + piece.start, piece.length)?;
            // SAFETY: the JDK passes different arrays as the source and the target.
            let mut target = unsafe { slice::<u8>(target, to + piece.start, piece.length)?.into_mut() };
            let count = if source.len() < LANES {
                narrow_from::<MAX>(0, &source, &mut target)
            } else {
                narrow_long::<MAX>(&source, &mut target)
            };
            Ok((count < source.len()).then_some(piece.start + count as i32))
        },
    );
    Ok(too_wide?.unwrap_or(length))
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
fn encode_latin1(pacer: Pacer, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<i32> {
    narrow::<0xFF>(pacer, source, from, target, to, length)
}

#[native("java/lang/StringCoding.implEncodeAsciiArray([CI[BII)I")]
fn encode_ascii(pacer: Pacer, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<i32> {
    narrow::<0x7F>(pacer, source, from, target, to, length)
}

/// Returns zero unless every character fits.
#[native("java/lang/StringUTF16.compress([CI[BII)I" before 21, "java/lang/StringUTF16.compress([BI[BII)I" before 21)]
fn compress(pacer: Pacer, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Checked<i32> {
    encode_latin1(pacer, source, from, target, to, length).map(|count| if count == length { count } else { 0 })
}
