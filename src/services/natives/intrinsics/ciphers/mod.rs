//! The loops of the JDK's block ciphers: AES, the modes ECB, CBC and CTR, and GCM's hash.
//!
//! Padding, buffering and the checks of keys and tags stay in Java, and so does all state between calls.

mod aes_keys;
mod ghash;
mod java_cipher;
mod modes;

use rvm_macros::native;

use super::{Checked, slice};
use crate::execution::runtime::{self, Throws, bulk};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::{KnownField, ciphers};
use crate::objects::thread::Thread;
use modes::Mode;

const AES_BLOCK: usize = 16;

/// Part of a `byte[]`, which is transformed in place.
#[derive(Clone, Copy)]
struct Text<'a> {
    array: Handle<'a>,
    start: i32,
    length: i32,
}

impl<'a> Text<'a> {
    /// Copies the input to where the output belongs, so that it does not matter whether the two overlap.
    #[inline(always)]
    fn copied(thread: &Thread, input: Ref, from: i32, array: Handle<'a>, start: i32, length: i32) -> Checked<Self> {
        slice::<u8>(input, from, length)?;
        slice::<u8>(array.load(), start, length)?;
        let from = from as usize;
        bulk::copy_elements(thread, input, from..from + length as usize, array.load(), start as usize);
        Ok(Self { array, start, length })
    }

    /// Splits off the first `length` bytes, or all that there are.
    #[inline]
    fn take(&mut self, length: usize) -> Self {
        let length = self.length.min(length as i32);
        let first = Self { length, ..*self };
        self.start += length;
        self.length -= length;
        first
    }

    /// `action` must neither touch an object nor reach a collection point.
    #[inline(always)]
    fn update(self, action: impl FnOnce(&mut [u8])) -> Checked<()> {
        // SAFETY: no function of this module holds another borrow of an array while it calls this one.
        action(&mut unsafe { slice::<u8>(self.array.load(), self.start, self.length)?.into_mut() });
        Ok(())
    }

    fn xor(self, key_stream: &[u8]) -> Checked<()> {
        self.update(|bytes| {
            for (byte, key) in bytes.iter_mut().zip(key_stream) {
                *byte ^= key;
            }
        })
    }
}

/// A copy of one of a mode's arrays, which hold one block of its cipher.
#[inline(always)]
fn load_block<const N: usize>(thread: &Thread, mode: Handle, field: &KnownField<Option<Ref>>) -> Throws<[u8; N]> {
    let mut block = [0; N];
    block.copy_from_slice(&slice(runtime::non_null(thread, mode.get(field))?, 0, N as i32)?);
    Ok(block)
}

#[inline(always)]
fn store_block<const N: usize>(
    thread: &Thread,
    mode: Handle,
    field: &KnownField<Option<Ref>>,
    block: [u8; N],
) -> Throws<()> {
    runtime::non_null(thread, mode.get(field))?.write_elements(0, &block);
    Ok(())
}

#[inline(always)]
fn cipher_of(thread: &Thread, mode: Handle) -> Throws<Ref> {
    runtime::non_null(thread, mode.get(&ciphers::mode::CIPHER))
}

/// Transforms whole blocks with the cipher of `this`, a mode. See `modes::apply` for `state`.
#[inline(always)]
fn transform<const N: usize>(
    thread: &Thread,
    this: Handle,
    mode: Mode,
    state: &mut [u8; N],
    mut text: Text,
) -> Throws<()> {
    let cipher = cipher_of(thread, this)?;
    if N != AES_BLOCK {
        return java_cipher::apply(thread, cipher, mode, state, text);
    }
    let key = aes_keys::Key::of(thread, cipher)?;
    loop {
        text.take(bulk::PIECE).update(
            #[inline(always)]
            |bytes| key.apply(mode, state, bytes),
        )?;
        if text.length == 0 {
            return Ok(());
        }
        bulk::between_pieces(thread);
    }
}

#[inline(always)]
fn transform_block(thread: &Thread, aes: Ref, mode: Mode, input: Ref, from: i32, output: Ref, to: i32) -> Throws<()> {
    let key = aes_keys::Key::of(thread, aes)?;
    let mut block = [0; AES_BLOCK];
    block.copy_from_slice(&slice(input, from, AES_BLOCK as i32)?);
    key.apply(mode, &mut [0; AES_BLOCK], &mut block);
    // SAFETY: the key and the input have been copied, so nothing else borrows an array.
    unsafe { slice(output, to, AES_BLOCK as i32)?.into_mut() }.copy_from_slice(&block);
    Ok(())
}

#[native("com/sun/crypto/provider/AESCrypt.implEncryptBlock([BI[BI)V")]
fn encrypt_block(thread: &Thread, this: Ref, input: Ref, from: i32, output: Ref, to: i32) -> Throws<()> {
    transform_block(thread, this, Mode::EcbEncrypt, input, from, output, to)
}

#[native("com/sun/crypto/provider/AESCrypt.implDecryptBlock([BI[BI)V")]
fn decrypt_block(thread: &Thread, this: Ref, input: Ref, from: i32, output: Ref, to: i32) -> Throws<()> {
    transform_block(thread, this, Mode::EcbDecrypt, input, from, output, to)
}

#[inline(always)]
fn ecb<const N: usize>(thread: &Thread, this: Handle, mode: Mode, text: Text) -> Throws<()> {
    transform(thread, this, mode, &mut [0; N], text)
}

#[inline(always)]
fn cbc<const N: usize>(thread: &Thread, this: Handle, mode: Mode, text: Text) -> Throws<()> {
    let mut chain = load_block::<N>(thread, this, &ciphers::cbc::CHAIN)?;
    transform(thread, this, mode, &mut chain, text)?;
    store_block(thread, this, &ciphers::cbc::CHAIN, chain)
}

/// Unlike the other modes, this one may begin and end in the middle of a block.
#[inline(always)]
fn ctr<const N: usize>(thread: &Thread, this: Handle, mode: Mode, mut text: Text) -> Throws<()> {
    let mut counter = load_block::<N>(thread, this, &ciphers::ctr::COUNTER)?;
    let mut used = N.min(this.get(&ciphers::ctr::USED) as usize);
    if used < N {
        let head = text.take(N - used);
        head.xor(&load_block::<N>(thread, this, &ciphers::ctr::KEY_STREAM)?[used..])?;
        used += head.length as usize;
    }
    let blocks = text.take(text.length as usize / N * N);
    if blocks.length > 0 {
        transform(thread, this, mode, &mut counter, blocks)?;
    }
    if text.length > 0 {
        text.xor(&next_key_stream(thread, this, &mut counter)?)?;
        used = text.length as usize;
    }
    this.load().set(&ciphers::ctr::USED, used as i32);
    store_block(thread, this, &ciphers::ctr::COUNTER, counter)
}

/// The next block of the key stream is the encryption of zeros.
fn next_key_stream<const N: usize>(thread: &Thread, this: Handle, counter: &mut [u8; N]) -> Throws<[u8; N]> {
    store_block(thread, this, &ciphers::ctr::KEY_STREAM, [0; N])?;
    let array = thread.root(runtime::non_null(thread, this.get(&ciphers::ctr::KEY_STREAM))?);
    transform(thread, this, Mode::Ctr, counter, Text { array: array.handle(), start: 0, length: N as i32 })?;
    load_block(thread, this, &ciphers::ctr::KEY_STREAM)
}

macro_rules! modes {
    ($($function:ident: $method:literal, $run:ident, $mode:ident;)*) => {$(
        #[native($method)]
        fn $function(thread: &Thread, this: Handle, input: Ref, from: i32, length: i32, output: Handle, to: i32) -> Throws<i32> {
            let text = Text::copied(thread, input, from, output, to, length)?;
            if ciphers::AES.is_supertype_of(cipher_of(thread, this)?.class()) {
                $run::<AES_BLOCK>(thread, this, Mode::$mode, text)?;
            } else {
                $run::<{ java_cipher::BLOCK }>(thread, this, Mode::$mode, text)?;
            }
            Ok(length)
        }
    )*};
}

modes! {
    ecb_encrypt: "com/sun/crypto/provider/ElectronicCodeBook.implECBEncrypt([BII[BI)I", ecb, EcbEncrypt;
    ecb_decrypt: "com/sun/crypto/provider/ElectronicCodeBook.implECBDecrypt([BII[BI)I", ecb, EcbDecrypt;
    cbc_encrypt: "com/sun/crypto/provider/CipherBlockChaining.implEncrypt([BII[BI)I", cbc, CbcEncrypt;
    cbc_decrypt: "com/sun/crypto/provider/CipherBlockChaining.implDecrypt([BII[BI)I", cbc, CbcDecrypt;
    ctr_crypt: "com/sun/crypto/provider/CounterMode.implCrypt([BII[BI)I", ctr, Ctr;
}
