//! `BigInteger`'s multiplication loops. Java has 32-bit digits, most significant first; pairing them into 64-bit
//! limbs, least significant first, leaves a quarter of the products.

use rvm_classfile::FieldType;
use rvm_macros::native;
use smallvec::{SmallVec, smallvec};

use super::slice;
use crate::heap::Ref;
use crate::metadata::registry;
use crate::runtime::Throws;
use crate::thread::Thread;

type Limbs = SmallVec<[u64; 64]>;

fn read(thread: &Thread, array: Ref, length: i32) -> Throws<Limbs> {
    let limb = |pair: &[i32]| pair.iter().fold(0, |high, &digit| high << 32 | u64::from(digit as u32));
    Ok(slice(thread, array, 0, length)?.rchunks(2).map(limb).collect())
}

/// Puts the low `length` digits at the start of `target`, or of a new array if that has no room.
fn write(thread: &Thread, limbs: &[u64], target: Option<Ref>, length: i32) -> Throws<Ref> {
    let target = match target.filter(|target| target.length() >= length as usize) {
        Some(target) => target,
        None => thread.new_array_of(registry().primitive(Some(FieldType::Int)), length as usize)?,
    };
    for (index, digit) in slice::<i32>(thread, target, 0, length)?.iter_mut().rev().enumerate() {
        *digit = (limbs[index / 2] >> (index % 2 * 32)) as i32;
    }
    Ok(target)
}

/// Adds `limbs * factor` to the start of `sum`, and returns the carry.
#[inline]
fn add_multiple(sum: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    sum.iter_mut().zip(limbs).fold(0, |carry, (sum, &limb)| {
        let (low, high) = limb.carrying_mul_add(factor, *sum, carry);
        *sum = low;
        high
    })
}

fn product(first: &[u64], second: &[u64]) -> Limbs {
    let mut product = smallvec![0; first.len() + second.len()];
    for (index, &factor) in second.iter().enumerate() {
        product[index + first.len()] = add_multiple(&mut product[index..], first, factor);
    }
    product
}

/// Each product of two different limbs is worked out once, and doubled.
fn square(limbs: &[u64]) -> Limbs {
    let mut square: Limbs = smallvec![0; 2 * limbs.len()];
    for (index, &factor) in limbs.iter().enumerate() {
        square[index + limbs.len()] = add_multiple(&mut square[2 * index + 1..], &limbs[index + 1..], factor);
    }
    let (mut shifted_out, mut carry) = (0, false);
    for (pair, &limb) in square.as_chunks_mut::<2>().0.iter_mut().zip(limbs) {
        let mut sum = u128::from(pair[1]) << 64 | u128::from(pair[0]);
        (sum, shifted_out) = (sum << 1 | shifted_out, sum >> 127);
        (sum, carry) = sum.carrying_add(u128::from(limb) * u128::from(limb), carry);
        *pair = [sum as u64, (sum >> 64) as u64];
    }
    square
}

/// Montgomery reduction. `inverse` is `-1 / modulus`, modulo a limb.
fn reduce<'a>(product: &'a mut [u64], modulus: &[u64], inverse: u64) -> &'a [u64] {
    let (size, mut overflow) = (modulus.len(), false);
    for index in 0..size {
        let factor = product[index].wrapping_mul(inverse);
        let carry = add_multiple(&mut product[index..], modulus, factor);
        (product[index + size], overflow) = product[index + size].carrying_add(carry, overflow);
    }
    let result = &mut product[size..];
    if overflow || result.iter().rev().ge(modulus.iter().rev()) {
        let mut borrow = false;
        result.iter_mut().zip(modulus).for_each(|(limb, &other)| (*limb, borrow) = limb.borrowing_sub(other, borrow));
    }
    result
}

#[native("java/math/BigInteger.implMultiplyToLen([II[II[I)[I")]
fn multiply_to_length(
    thread: &Thread,
    x: Ref,
    x_length: i32,
    y: Ref,
    y_length: i32,
    target: Option<Ref>,
) -> Throws<Ref> {
    let product = product(&read(thread, x, x_length)?, &read(thread, y, y_length)?);
    write(thread, &product, target, x_length + y_length)
}

#[native("java/math/BigInteger.implSquareToLen([II[II)[I")]
fn square_to_length(thread: &Thread, x: Ref, length: i32, target: Option<Ref>, _target_length: i32) -> Throws<Ref> {
    write(thread, &square(&read(thread, x, length)?), target, 2 * length)
}

/// The JDK has checked that the length is even.
#[native("java/math/BigInteger.implMontgomeryMultiply([I[I[IIJ[I)[I")]
fn montgomery_multiply(
    thread: &Thread,
    a: Ref,
    b: Ref,
    modulus: Ref,
    length: i32,
    inverse: i64,
    target: Option<Ref>,
) -> Throws<Ref> {
    let mut product = product(&read(thread, a, length)?, &read(thread, b, length)?);
    write(thread, reduce(&mut product, &read(thread, modulus, length)?, inverse as u64), target, length)
}

#[native("java/math/BigInteger.implMontgomerySquare([I[IIJ[I)[I")]
fn montgomery_square(
    thread: &Thread,
    a: Ref,
    modulus: Ref,
    length: i32,
    inverse: i64,
    target: Option<Ref>,
) -> Throws<Ref> {
    let mut square = square(&read(thread, a, length)?);
    write(thread, reduce(&mut square, &read(thread, modulus, length)?, inverse as u64), target, length)
}
