//! The compression functions of MD5, SHA-1 and SHA-2, and the permutation of SHA-3.

use rvm_macros::native;

use super::{Checked, slice};
use crate::execution::runtime::{self, Throws, bulk};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::{KnownClass, digests};
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

/// Adds some whole blocks of an array to a digest: the arguments are the digest, the array, a start and a length.
type Compress = fn(&Thread, Ref, Ref, i32, i32) -> Throws<()>;

macro_rules! compression {
    ($($class:ident, $digest:ident: $method:literal, $compress:path, [$signed:ty as $word:ty; $words:literal], $block:literal;)*) => {
        $(mod $digest {
            use super::*;

            #[inline]
            pub fn compress(thread: &Thread, this: Ref, input: Ref, start: i32, length: i32) -> Throws<()> {
                let state = runtime::non_null(thread, this.get(&digests::$digest::STATE))?;
                let old = slice::<$signed>(state, 0, $words)?;
                let mut words: [$word; $words] = std::array::from_fn(|index| old[index] as $word);
                drop(old);
                $compress(&mut words, slice::<u8>(input, start, length)?.as_chunks::<$block>().0);
                state.write_elements(0, &words.map(|word| word as $signed));
                Ok(())
            }

            #[native($method)]
            fn compress_block(thread: &Thread, this: Ref, input: Ref, start: i32) -> Throws<()> {
                compress(thread, this, input, start, $block)
            }
        })*

        static COMPRESSIONS: &[(&KnownClass, Compress)] = &[$((&digests::$class, $digest::compress)),*];
    };
}

compression! {
    SHA256, sha256: "sun/security/provider/SHA2.implCompress0([BI)V", sha2::block_api::compress256, [i32 as u32; 8], 64;
    SHA512, sha512: "sun/security/provider/SHA5.implCompress0([BI)V", sha2::block_api::compress512, [i64 as u64; 8], 128;
    SHA1, sha1: "sun/security/provider/SHA.implCompress0([BI)V", ::sha1::block_api::compress, [i32 as u32; 5], 64;
    MD5, md5: "sun/security/provider/MD5.implCompress0([BI)V", ::md5::block_api::compress, [i32 as u32; 4], 64;
}

/// Compares names, because a known class that is not loaded would be looked up each time.
fn compression_of(class: ClassRef) -> Option<Compress> {
    let known = COMPRESSIONS.iter().find(|(known, _)| known.name.as_bytes() == class.name());
    known.map(|&(_, compress)| compress).or_else(|| compression_of(class.superclass?))
}

/// Compresses each block that starts at or before `last`, and returns where the next one would start.
#[native("sun/security/provider/DigestBase.implCompressMultiBlock0([BII)I")]
fn compress_blocks(thread: &Thread, this: Handle, input: Handle, start: i32, last: i32) -> Throws<i32> {
    if last < start {
        return Ok(start);
    }
    let block = this.get(&digests::digest::BLOCK_SIZE);
    let length = ((last - start) / block + 1) * block;
    if let Some(compress) = compression_of(this.load().class()) {
        for done in (0..length).step_by(bulk::PIECE) {
            if done > 0 {
                bulk::between_pieces(thread);
            }
            compress(thread, this.load(), input.load(), start + done, (length - done).min(bulk::PIECE as i32))?;
        }
    } else {
        for offset in (start..=last).step_by(block as usize) {
            digests::digest::COMPRESS.call(thread, &[this.load().into(), input.load().into(), offset.into()])?;
        }
    }
    Ok(start + length)
}

#[native("sun/security/provider/SHA3.keccak([J)V")]
fn permute(state: Ref) -> Checked<()> {
    let old = slice::<i64>(state, 0, keccak::PLEN as i32)?;
    let mut lanes: keccak::State1600 = std::array::from_fn(|index| old[index] as u64);
    keccak::Keccak::new().with_f1600(|permutation| permutation(&mut lanes));
    state.write_elements(0, &lanes.map(|lane| lane as i64));
    Ok(())
}
