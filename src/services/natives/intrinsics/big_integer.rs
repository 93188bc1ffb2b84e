//! `BigInteger`'s multiplication loops. Java has 32-bit digits, most significant first; pairing them into 64-bit
//! limbs, least significant first, leaves a quarter of the products.

use rvm_classfile::FieldType;
use rvm_macros::native;

use super::{Checked, Elements, slice};
use crate::execution::runtime::{self, Throws, bulk};
use crate::objects::heap::{Handle, Ref};
use crate::objects::metadata::registry;
use crate::objects::thread::Thread;

/// Runs `work` on zeroed limbs, enough for numbers with these many digits.
#[inline]
fn with_limbs<const N: usize, R>(digits: [usize; N], work: impl FnOnce([&mut [u64]; N]) -> R) -> R {
    let sizes = digits.map(|digits| digits.div_ceil(2));
    let mut small = [0; 24];
    let mut large = Vec::new();
    let total: usize = sizes.iter().sum();
    let mut rest = if total <= small.len() {
        &mut small[..total]
    } else {
        large.resize(total, 0);
        &mut large[..]
    };
    work(sizes.map(|size| rest.split_off_mut(..size).expect("the sizes add up")))
}

/// The digits that a product gains when each factor is rounded up to whole limbs.
const SLACK: usize = 2;

#[inline]
fn read(limbs: &mut [u64], digits: Elements<i32>) -> &[u64] {
    let (odd, pairs) = digits.as_rchunks();
    let join = |&[high, low]: &[i32; 2]| u64::from(high as u32) << 32 | u64::from(low as u32);
    for (limb, pair) in limbs.iter_mut().zip(pairs.iter().rev()) {
        *limb = join(pair);
    }
    if let &[digit] = odd {
        limbs[pairs.len()] = join(&[0, digit]);
    }
    limbs
}

/// Puts the low `length` digits at the start of `target`, or of a new array if that has no room.
#[inline(always)]
fn write(thread: &Thread, limbs: &[u64], target: Option<Ref>, length: i32) -> Throws<Ref> {
    let target = match target.filter(|target| target.length() >= length as usize) {
        Some(target) => target,
        None => runtime::new_array_of(thread, registry().primitive(Some(FieldType::Int)), length as usize)?,
    };
    // SAFETY: the operands have been copied, so nothing else borrows an array.
    let mut digits = unsafe { slice::<i32>(target, 0, length)?.into_mut() };
    let (odd, pairs) = digits.as_rchunks_mut();
    for (pair, &limb) in pairs.iter_mut().rev().zip(limbs) {
        *pair = [(limb >> 32) as i32, limb as i32];
    }
    if let [digit] = odd {
        *digit = limbs[pairs.len()] as i32;
    }
    Ok(target)
}

/// Adds `limbs * factor` to the start of `sum`, and returns the carry.
#[inline]
fn add_multiple(sum: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (sum, &limb) in sum.iter_mut().zip(limbs) {
        (*sum, carry) = limb.carrying_mul_add(factor, *sum, carry);
    }
    carry
}

#[inline]
fn multiply(product: &mut [u64], first: &[u64], second: &[u64]) {
    for (index, &factor) in second.iter().enumerate() {
        product[index + first.len()] = add_multiple(&mut product[index..], first, factor);
    }
}

/// Each product of two different limbs is worked out once, and doubled.
fn square(square: &mut [u64], limbs: &[u64]) {
    for (index, &factor) in limbs.iter().enumerate() {
        square[index + limbs.len()] = add_multiple(&mut square[2 * index + 1..], &limbs[index + 1..], factor);
    }
    let mut shifted_out = 0;
    let mut carry = false;
    for (pair, &limb) in square.as_chunks_mut::<2>().0.iter_mut().zip(limbs) {
        let mut sum = u128::from(pair[1]) << 64 | u128::from(pair[0]);
        (sum, shifted_out) = (sum << 1 | shifted_out, sum >> 127);
        (sum, carry) = sum.carrying_add(u128::from(limb) * u128::from(limb), carry);
        *pair = [sum as u64, (sum >> 64) as u64];
    }
}

/// Montgomery reduction. `inverse` is `-1 / modulus`, modulo a limb.
fn reduce<'a>(product: &'a mut [u64], modulus: &[u64], inverse: u64) -> &'a [u64] {
    let size = modulus.len();
    let mut overflow = false;
    for index in 0..size {
        let factor = product[index].wrapping_mul(inverse);
        let carry = add_multiple(&mut product[index..], modulus, factor);
        (product[index + size], overflow) = product[index + size].carrying_add(carry, overflow);
    }
    let result = &mut product[size..2 * size];
    if overflow || result.iter().rev().ge(modulus.iter().rev()) {
        let mut borrow = false;
        for (limb, &other) in result.iter_mut().zip(modulus) {
            (*limb, borrow) = limb.borrowing_sub(other, borrow);
        }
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
    target: Option<Handle>,
) -> Throws<Ref> {
    // Both are checked before the `?`, so that no `Elements` is live when it throws.
    let (x, y) = slice(x, 0, x_length).and_then(|x| Ok((x, slice(y, 0, y_length)?)))?;
    with_limbs([x.len(), y.len(), x.len() + y.len() + SLACK], |[first, second, product]| {
        let (first, second) = (read(first, x), read(second, y));
        // The JDK splits the factors only if both are long. The limbs are copies, so a collection need not wait.
        if first.len() * second.len() > bulk::PIECE {
            thread.blocking(|| multiply(product, first, second));
        } else {
            multiply(product, first, second);
        }
        write(thread, product, target.map(Handle::load), x_length + y_length)
    })
}

#[native("java/math/BigInteger.implSquareToLen([II[II)[I")]
fn square_to_length(thread: &Thread, x: Ref, length: i32, target: Option<Ref>, _target_length: i32) -> Throws<Ref> {
    let x = slice(x, 0, length)?;
    with_limbs([x.len(), 2 * x.len() + SLACK], |[limbs, product]| {
        square(product, read(limbs, x));
        write(thread, product, target, 2 * length)
    })
}

/// The JDK has checked that the length is even.
#[native("java/math/BigInteger.implMontgomeryMultiply([I[I[IIJ[I)[I")]
fn montgomery_multiply(
    thread: &Thread,
    x: Ref,
    y: Ref,
    modulus: Ref,
    length: i32,
    inverse: i64,
    target: Option<Ref>,
) -> Throws<Ref> {
    let is_square = x == y;
    // All are checked before the outer `?`, so that no `Elements` is live when it throws.
    let operands = || -> Checked<_> { Ok((slice(x, 0, length)?, slice(y, 0, length)?, slice(modulus, 0, length)?)) };
    let (x, y, modulus) = operands()?;
    with_limbs([x.len(), x.len(), x.len(), 2 * x.len()], |[first, second, divisor, product]| {
        if is_square {
            drop(y);
            square(product, read(first, x))
        } else {
            multiply(product, read(first, x), read(second, y))
        }
        write(thread, reduce(product, read(divisor, modulus), inverse as u64), target, length)
    })
}

#[native("java/math/BigInteger.implMontgomerySquare([I[IIJ[I)[I")]
fn montgomery_square(
    thread: &Thread,
    x: Ref,
    modulus: Ref,
    length: i32,
    inverse: i64,
    target: Option<Ref>,
) -> Throws<Ref> {
    montgomery_multiply(thread, x, x, modulus, length, inverse, target)
}
