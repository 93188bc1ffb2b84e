//! Scans over slices, shaped so that the compiler vectorises them.

use rvm_macros::native;

use super::{part, raw_bytes, slice};
use crate::execution::runtime::{Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::thread::Thread;

const LANES: usize = 16;
const WORD: usize = size_of::<u64>();
/// 31 to the eighth, and each lower power, modulo 2³².
const POWERS: [i32; 9] = [-1_807_454_463, 1_742_810_335, 887_503_681, 28_629_151, 923_521, 29_791, 961, 31, 1];

/// The index of the first element that passes `test`.
#[inline]
pub fn position<T: Copy>(elements: &[T], test: impl Fn(T) -> bool) -> Option<usize> {
    let is_clear = |chunk: &&[T; LANES]| !chunk.iter().fold(false, |any, &element| any | test(element));
    let skipped = elements.as_chunks().0.iter().take_while(is_clear).count() * LANES;
    elements[skipped..].iter().position(|&element| test(element)).map(|index| skipped + index)
}

/// The index of the first byte that differs, as far as the shorter slice goes.
#[inline(always)]
pub fn mismatch(first: &[u8], second: &[u8]) -> Option<usize> {
    let length = first.len().min(second.len());
    let (first, second) = (&first[..length], &second[..length]);
    if length < WORD {
        return first.iter().zip(second).position(|(first, second)| first != second);
    }
    let blocks = first.as_chunks::<32>().0.iter().zip(second.as_chunks::<32>().0);
    let mut start = blocks.take_while(|(first, second)| first == second).count() * 32;
    while start < length {
        // The last word may overlap the one before.
        start = start.min(length - WORD);
        let word = |bytes: &[u8]| bytes[start..].first_chunk().copied().map_or(0, u64::from_le_bytes);
        match word(first) ^ word(second) {
            0 => start += WORD,
            difference => return Some(start + difference.trailing_zeros() as usize / 8),
        }
    }
    None
}

/// The index of the first pair of elements that passes `test`, as far as the shorter slice goes.
#[inline]
fn pair_position<A: Copy, B: Copy>(first: &[A], second: &[B], test: impl Fn(A, B) -> bool) -> Option<usize> {
    let is_clear = |(first, second): &(&[A; LANES], &[B; LANES])| {
        !first.iter().zip(*second).fold(false, |any, (&first, &second)| any | test(first, second))
    };
    let skipped = first.as_chunks().0.iter().zip(second.as_chunks().0).take_while(is_clear).count() * LANES;
    let mut rest = first[skipped..].iter().zip(&second[skipped..]);
    rest.position(|(&first, &second)| test(first, second)).map(|index| skipped + index)
}

/// The index of the first character that differs, as far as the shorter slice goes.
#[inline]
pub fn mixed_mismatch<T: Copy + Into<u16>>(first: &[T], second: &[u16]) -> Option<usize> {
    pair_position(first, second, |first, second| first.into() != second)
}

/// Where `wanted` first occurs in UTF-16 text. Only places where both of its ends match are compared in full.
#[inline]
pub fn find_units<T: Copy + Into<u16>>(text: &[u16], wanted: &[T]) -> Option<usize> {
    let (Some(&first), Some(&last)) = (wanted.first(), wanted.last()) else { return Some(0) };
    let ends_match = |start: u16, end: u16| (start == first.into()) & (end == last.into());
    let mut start = 0;
    loop {
        start += pair_position(text.get(start..)?, text.get(start + wanted.len() - 1..)?, ends_match)?;
        if mixed_mismatch(wanted, &text[start..]).is_none() {
            return Some(start);
        }
        start += 1;
    }
}

/// `31 * hash + element` over the elements, with eight at a time to shorten the chain of multiplications.
#[inline]
pub fn polynomial_hash<T: Copy + Into<i32>>(seed: i32, elements: &[T]) -> i32 {
    let step = |hash: i32, &element: &T| hash.wrapping_mul(31).wrapping_add(element.into());
    let (chunks, tail) = elements.as_chunks::<8>();
    let leap = |hash: i32, chunk: &[T; 8]| {
        let terms = chunk.iter().zip(&POWERS[1..]).map(|(&element, &power)| element.into().wrapping_mul(power));
        terms.fold(0, i32::wrapping_add).wrapping_add(hash.wrapping_mul(POWERS[0]))
    };
    tail.iter().fold(chunks.iter().fold(seed, leap), step)
}

/// A negative result is the complement of the number of elements left unchecked.
#[native("jdk/internal/util/ArraysSupport.vectorizedMismatch(Ljava/lang/Object;JLjava/lang/Object;JII)I")]
fn vectorized_mismatch(
    _: &Thread,
    a: Option<Ref>,
    a_at: i64,
    b: Option<Ref>,
    b_at: i64,
    length: i32,
    shift: i32,
) -> i32 {
    let size = (length.max(0) as usize) << shift;
    // SAFETY: only the JDK calls this method, and it checks the ranges.
    let (first, second) = unsafe { (raw_bytes(a, a_at, size), raw_bytes(b, b_at, size)) };
    mismatch(first, second).map_or(!0, |index| (index >> shift) as i32)
}

/// `kind` is an operand of `newarray`. That for `boolean` means unsigned bytes, and characters may be in a `byte[]`.
#[native("jdk/internal/util/ArraysSupport.vectorizedHashCode(Ljava/lang/Object;IIII)I" since 21)]
fn vectorized_hash(thread: &Thread, array: Ref, from: i32, length: i32, seed: i32, kind: i32) -> Throws<i32> {
    if length <= 0 {
        return Ok(seed);
    }
    let hash = match kind {
        4 => slice::<u8>(array, from, length).map(|elements| polynomial_hash(seed, &elements)),
        5 => part(array.code_units(), from, length).map(|elements| polynomial_hash(seed, &elements)),
        8 => slice::<i8>(array, from, length).map(|elements| polynomial_hash(seed, &elements)),
        9 => slice::<i16>(array, from, length).map(|elements| polynomial_hash(seed, &elements)),
        10 => slice::<i32>(array, from, length).map(|elements| polynomial_hash(seed, &elements)),
        _ => throw!(thread, ILLEGAL_ARGUMENT, "unrecognized basic type: {kind}"),
    };
    Ok(hash?)
}

#[native("java/util/Arrays.hashCode([B)I")]
fn hash_bytes(_: &Thread, array: Option<Ref>) -> i32 {
    array.map_or(0, |array| polynomial_hash::<i8>(1, &array.elements()))
}

#[native("java/util/Arrays.hashCode([C)I")]
fn hash_chars(_: &Thread, array: Option<Ref>) -> i32 {
    array.map_or(0, |array| polynomial_hash::<u16>(1, &array.elements()))
}

#[native("java/util/Arrays.hashCode([I)I")]
fn hash_ints(_: &Thread, array: Option<Ref>) -> i32 {
    array.map_or(0, |array| polynomial_hash::<i32>(1, &array.elements()))
}
