//! Scans over slices, shaped so that the compiler vectorises them.

use rvm_macros::native;

use super::pacer::Pacer;
use super::wide::widely;
use super::{Checked, Elements, part, raw_bytes};
use crate::execution::runtime::{Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::thread::Thread;

pub const LANES: usize = 32;
const WORD: usize = size_of::<u64>();
/// 31 to the eighth, and each lower power, modulo 2³².
const POWERS: [i32; 9] = [-1_807_454_463, 1_742_810_335, 887_503_681, 28_629_151, 923_521, 29_791, 961, 31, 1];

/// The index of the first element that passes `test`.
#[inline(always)]
pub fn position<T: Copy>(elements: &[T], test: impl Fn(T) -> bool) -> Option<usize> {
    pair_position(elements, elements, |element, _| test(element))
}

/// The index of the first byte that differs, as far as the shorter slice goes.
#[inline(always)]
pub fn mismatch(first: &[u8], second: &[u8]) -> Option<usize> {
    let length = first.len().min(second.len());
    let (first, second) = (&first[..length], &second[..length]);
    if length < WORD {
        return first.iter().zip(second).position(|(first, second)| first != second);
    }
    let mut start = clear_prefix::<64, _, _>(first, second, |first, second| first != second);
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

/// The length of the leading chunks of `N` pairs in which none passes `test`.
#[inline(always)]
fn clear_prefix<const N: usize, A: Copy, B: Copy>(first: &[A], second: &[B], test: impl Fn(A, B) -> bool) -> usize {
    if first.len() < N { 0 } else { scan_chunks::<N, A, B>(first, second, test) }
}

/// Kept apart, so that a short input does not pay for its registers.
#[inline(never)]
fn scan_chunks<const N: usize, A: Copy, B: Copy>(first: &[A], second: &[B], test: impl Fn(A, B) -> bool) -> usize {
    widely(
        size_of_val(first),
        #[inline(always)]
        || {
            let mut length = 0;
            for (first, second) in first.as_chunks::<N>().0.iter().zip(second.as_chunks::<N>().0) {
                let mut any = false;
                for index in 0..N {
                    any |= test(first[index], second[index]);
                }
                if any {
                    break;
                }
                length += N;
            }
            length
        },
    )
}

/// The index of the first pair of elements that passes `test`, as far as the shorter slice goes.
#[inline(always)]
fn pair_position<A: Copy, B: Copy>(first: &[A], second: &[B], test: impl Fn(A, B) -> bool) -> Option<usize> {
    let skipped = clear_prefix::<LANES, A, B>(first, second, &test);
    (skipped..first.len().min(second.len())).find(|&index| test(first[index], second[index]))
}

/// The index of the first character that differs, as far as the shorter slice goes.
#[inline(always)]
pub fn mixed_mismatch<A: Copy + Into<u16>, B: Copy + Into<u16>>(first: &[A], second: &[B]) -> Option<usize> {
    pair_position(first, second, |first, second| first.into() != second.into())
}

/// Where `wanted` first occurs.
#[inline(always)]
pub fn find_units<U: Copy + Into<u16>, T: Copy + Into<u16>>(text: &[U], wanted: &[T]) -> Option<usize> {
    if text.len() >= LANES {
        return find_by_ends(text, wanted);
    }
    let Some((&first, rest)) = wanted.split_first() else { return Some(0) };
    let starts = &text[..text.len().checked_sub(rest.len())?];
    let mut start = 0;
    loop {
        start += starts[start..].iter().position(|&unit| unit.into() == first.into())?;
        if rest.iter().zip(&text[start + 1..]).all(|(&wanted, &unit)| wanted.into() == unit.into()) {
            return Some(start);
        }
        start += 1;
    }
}

/// Only places where both ends of `wanted` match are compared in full.
#[inline(never)]
fn find_by_ends<U: Copy + Into<u16>, T: Copy + Into<u16>>(text: &[U], wanted: &[T]) -> Option<usize> {
    let (Some(&first), Some(&last)) = (wanted.first(), wanted.last()) else { return Some(0) };
    let ends_match = |start: U, end: U| (start.into() == first.into()) & (end.into() == last.into());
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
fn polynomial_hash<T: Copy + Into<i32>>(seed: i32, elements: &[T]) -> i32 {
    let step = |hash: i32, &element: &T| hash.wrapping_mul(31).wrapping_add(element.into());
    let (chunks, tail) = elements.as_chunks::<8>();
    let leap = |hash: i32, chunk: &[T; 8]| {
        let terms = chunk.iter().zip(&POWERS[1..]).map(|(&element, &power)| element.into().wrapping_mul(power));
        terms.fold(0, i32::wrapping_add).wrapping_add(hash.wrapping_mul(POWERS[0]))
    };
    tail.iter().fold(chunks.iter().fold(seed, leap), step)
}

/// Hashes `length` of what `view` finds in the array, from `from`.
#[inline(always)]
pub(super) fn hash_range<T: Copy + Into<i32>>(
    pacer: Pacer,
    seed: i32,
    (array, from, length): (Ref, i32, i32),
    view: impl Fn(Ref) -> Elements<T>,
) -> Checked<i32> {
    pacer.fold(
        [array],
        length,
        seed,
        #[inline(always)]
        move |hash, [array], piece| Ok(polynomial_hash(hash, &part(view(array), from + piece.start, piece.length)?)),
    )
}

/// A negative result is the complement of the number of elements left unchecked.
#[native("jdk/internal/util/ArraysSupport.vectorizedMismatch(Ljava/lang/Object;JLjava/lang/Object;JII)I")]
fn vectorized_mismatch(
    pacer: Pacer,
    a: Option<Ref>,
    a_at: i64,
    b: Option<Ref>,
    b_at: i64,
    length: i32,
    shift: i32,
) -> Checked<i32> {
    let found = pacer.find(
        [a, b],
        length.max(0),
        #[inline(always)]
        move |[a, b], piece| {
            let (skipped, size) = (i64::from(piece.start) << shift, (piece.length as usize) << shift);
            // SAFETY: only the JDK calls this method, and it checks the ranges.
            let (first, second) = unsafe { (raw_bytes(a, a_at + skipped, size), raw_bytes(b, b_at + skipped, size)) };
            Ok(mismatch(first, second).map(|index| piece.start + (index >> shift) as i32))
        },
    );
    Ok(found?.unwrap_or(!0))
}

/// `kind` is an operand of `newarray`. That for `boolean` means unsigned bytes, and characters may be in a `byte[]`.
#[native("jdk/internal/util/ArraysSupport.vectorizedHashCode(Ljava/lang/Object;IIII)I" since 21)]
fn vectorized_hash(thread: &Thread, array: Ref, from: i32, length: i32, seed: i32, kind: i32) -> Throws<i32> {
    if length <= 0 {
        return Ok(seed);
    }
    let (pacer, range) = (Pacer::new(Some(thread)), (array, from, length));
    let hash = match kind {
        4 => hash_range(pacer, seed, range, Ref::elements::<u8>),
        5 => hash_range(pacer, seed, range, Ref::code_units),
        8 => hash_range(pacer, seed, range, Ref::elements::<i8>),
        9 => hash_range(pacer, seed, range, Ref::elements::<i16>),
        10 => hash_range(pacer, seed, range, Ref::elements::<i32>),
        _ => throw!(thread, ILLEGAL_ARGUMENT, "unrecognized basic type: {kind}"),
    };
    Ok(hash?)
}

#[native("java/util/Arrays.hashCode([B)I")]
fn hash_bytes(pacer: Pacer, array: Option<Ref>) -> Checked<i32> {
    array.map_or(Ok(0), |array| hash_range(pacer, 1, (array, 0, array.length() as i32), Ref::elements::<i8>))
}

#[native("java/util/Arrays.hashCode([C)I")]
fn hash_chars(pacer: Pacer, array: Option<Ref>) -> Checked<i32> {
    array.map_or(Ok(0), |array| hash_range(pacer, 1, (array, 0, array.length() as i32), Ref::elements::<u16>))
}

#[native("java/util/Arrays.hashCode([I)I")]
fn hash_ints(pacer: Pacer, array: Option<Ref>) -> Checked<i32> {
    array.map_or(Ok(0), |array| hash_range(pacer, 1, (array, 0, array.length() as i32), Ref::elements::<i32>))
}
