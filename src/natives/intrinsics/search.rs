//! Scans over slices, shaped so that the compiler vectorises them.

use rvm_macros::native;

use super::raw_bytes;
use crate::heap::Ref;
use crate::thread::Thread;

const LANES: usize = 16;

/// The index of the first element that passes `test`.
#[inline]
pub fn position<T: Copy>(elements: &[T], test: impl Fn(T) -> bool) -> Option<usize> {
    let is_clear = |chunk: &&[T; LANES]| !chunk.iter().fold(false, |any, &element| any | test(element));
    let skipped = elements.as_chunks().0.iter().take_while(is_clear).count() * LANES;
    elements[skipped..].iter().position(|&element| test(element)).map(|index| skipped + index)
}

/// The index of the first byte that differs, as far as the shorter slice goes.
#[inline]
pub fn mismatch(first: &[u8], second: &[u8]) -> Option<usize> {
    fn equal_chunks<const SIZE: usize>(first: &[u8], second: &[u8]) -> usize {
        let pairs = first.as_chunks::<SIZE>().0.iter().zip(second.as_chunks::<SIZE>().0);
        pairs.take_while(|(first, second)| first == second).count() * SIZE
    }
    let mut start = equal_chunks::<32>(first, second);
    start += equal_chunks::<8>(&first[start..], &second[start..]);
    first[start..].iter().zip(&second[start..]).position(|(first, second)| first != second).map(|index| start + index)
}

/// `31 * hash + element` over the elements, with eight at a time to shorten the chain of multiplications.
#[inline]
pub fn polynomial_hash<T: Copy + Into<i32>>(seed: i32, elements: &[T]) -> i32 {
    let step = |hash: i32, &element: &T| hash.wrapping_mul(31).wrapping_add(element.into());
    let (chunks, tail) = elements.as_chunks::<8>();
    let leap = |hash: i32, chunk: &[T; 8]| {
        let terms = chunk
            .iter()
            .zip((0..8).rev())
            .map(|(&element, power)| element.into().wrapping_mul(31i32.wrapping_pow(power)));
        terms.fold(0, i32::wrapping_add).wrapping_add(hash.wrapping_mul(31i32.wrapping_pow(8)))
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
    mismatch(raw_bytes(a, a_at, size), raw_bytes(b, b_at, size)).map_or(!0, |index| (index >> shift) as i32)
}

#[native("java/util/Arrays.hashCode([B)I")]
fn hash_bytes(_: &Thread, array: Option<Ref>) -> i32 {
    array.map_or(0, |array| polynomial_hash::<i8>(1, array.elements()))
}

#[native("java/util/Arrays.hashCode([C)I")]
fn hash_chars(_: &Thread, array: Option<Ref>) -> i32 {
    array.map_or(0, |array| polynomial_hash::<u16>(1, array.elements()))
}

#[native("java/util/Arrays.hashCode([I)I")]
fn hash_ints(_: &Thread, array: Option<Ref>) -> i32 {
    array.map_or(0, |array| polynomial_hash::<i32>(1, array.elements()))
}
