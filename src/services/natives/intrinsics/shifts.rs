//! `BigInteger`'s shifts by less than a digit. Each digit of the result is cut from two neighbouring ones.

use rvm_macros::native;

use super::pacer::{Pacer, Piece};
use super::{Checked, slice};
use crate::objects::heap::Ref;

/// The digit that starts `bits` into `high`, for 1 to 31 bits.
#[inline]
fn funnel(high: i32, low: i32, bits: i32) -> i32 {
    high.wrapping_shl(bits as u32) | (low as u32).wrapping_shr(bits.wrapping_neg() as u32) as i32
}

/// Writes `count` digits from index `to`, out of the first `count + 1` of the source.
#[inline(always)]
fn shift(pacer: Pacer, target: Ref, source: Ref, to: i32, bits: i32, count: i32) -> Checked<()> {
    if count <= 0 {
        return Ok(());
    }
    pacer.each(
        [target, source],
        count,
        #[inline(always)]
        move |[target, source], piece| {
            if source == target {
                return shift_in_place(target, to, bits, count, piece);
            }
            let source = slice::<i32>(source, piece.start, piece.length + 1)?;
            // SAFETY: the source is another array.
            let mut target = unsafe { slice::<i32>(target, to + piece.start, piece.length)?.into_mut() };
            for ((digit, &high), &low) in target.iter_mut().zip(source.iter()).zip(&source[1..]) {
                *digit = funnel(high, low, bits);
            }
            Ok(())
        },
    )
}

fn shift_in_place(array: Ref, to: i32, bits: i32, count: i32, piece: Piece) -> Checked<()> {
    slice::<i32>(array, to, count)?;
    // SAFETY: nothing else borrows an array.
    let mut digits = unsafe { slice::<i32>(array, 0, count.saturating_add(to.max(1)))?.into_mut() };
    let (to, last) = (to as usize, count as usize - 1);
    let steps = piece.start as usize..(piece.start + piece.length) as usize;
    // Each digit must be read before it is overwritten.
    if to == 0 {
        for index in steps {
            digits[index] = funnel(digits[index], digits[index + 1], bits);
        }
    } else {
        for index in steps.map(|step| last - step) {
            digits[to + index] = funnel(digits[index], digits[index + 1], bits);
        }
    }
    Ok(())
}

#[native("java/math/BigInteger.shiftLeftImplWorker([I[IIII)V")]
fn shift_left(pacer: Pacer, target: Ref, source: Ref, to: i32, bits: i32, count: i32) -> Checked<()> {
    shift(pacer, target, source, to, bits, count)
}

#[native("java/math/BigInteger.shiftRightImplWorker([I[IIII)V")]
fn shift_right(pacer: Pacer, target: Ref, source: Ref, to: i32, bits: i32, count: i32) -> Checked<()> {
    shift(pacer, target, source, to, 32 - bits, count)
}
