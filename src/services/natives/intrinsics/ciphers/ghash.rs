//! GHASH, which authenticates GCM's ciphertext.

use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use rvm_macros::native;

use super::super::wide::widely;
use super::super::{Checked, slice};
use crate::execution::runtime::bulk;
use crate::objects::heap::{Handle, Ref};
use crate::objects::thread::Thread;

/// The JDK keeps a field element as two `long`s, the more significant first.
fn element(array: Ref) -> Checked<u128> {
    let words = slice::<i64>(array, 0, 2)?;
    Ok(u128::from(words[0] as u64) << 64 | u128::from(words[1] as u64))
}

#[native("com/sun/crypto/provider/GHASH.processBlocks([BII[J[J)V")]
fn process_blocks(
    thread: &Thread,
    input: Handle,
    mut start: i32,
    count: i32,
    state: Handle,
    key: Handle,
) -> Checked<()> {
    let mut left = count.saturating_mul(16);
    loop {
        let length = left.min(bulk::PIECE as i32);
        absorb(&slice(input.load(), start, length)?, state.load(), key.load())?;
        (start, left) = (start + length, left - length);
        if left == 0 {
            return Ok(());
        }
        bulk::between_pieces(thread);
    }
}

fn absorb(input: &[u8], state: Ref, key: Ref) -> Checked<()> {
    let Some((first, rest)) = ghash::Block::slice_as_chunks(input).0.split_first() else { return Ok(()) };
    let mut hash = GHash::new(&element(key)?.to_be_bytes().into());
    // The crate starts from zero. Each step adds a block to the state, so the old state can go in with the first.
    let first = element(state)? ^ u128::from_be_bytes(first.0);
    hash.update(&[first.to_be_bytes().into()]);
    widely(
        size_of_val(rest),
        #[inline(always)]
        || hash.update(rest),
    );
    let sum = u128::from_be_bytes(hash.finalize().0);
    state.write_elements(0, &[(sum >> 64) as i64, sum as i64]);
    Ok(())
}
