//! The loops of the JDK's block ciphers: AES, the modes ECB, CBC and CTR, and GCM's hash.
//!
//! Padding, buffering and the checks of keys and tags stay in Java, and so does all state between calls.

mod aes_keys;
mod ghash;
mod java_cipher;
mod modes;

use rvm_macros::native;

use super::{Checked, slice};
use crate::execution::runtime::{self, Throws};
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
    fn copied(input: Ref, from: i32, array: Handle<'a>, start: i32, length: i32) -> Checked<Self> {
        slice::<u8>(array.load(), start, length)?;
        array.load().write_elements(start as usize, &slice::<u8>(input, from, length)?);
        Ok(Self { array, start, length })
    }

    /// Splits off the first `length` bytes, or all that there are.
    fn take(&mut self, length: usize) -> Self {
        let length = self.length.min(length as i32);
        let first = Self { length, ..*self };
        self.start += length;
        self.length -= length;
        first
    }

    /// `action` must neither touch an object nor reach a collection point.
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
struct Block {
    bytes: [u8; AES_BLOCK],
    size: usize,
}

impl Block {
    fn load(thread: &Thread, mode: Handle, field: &KnownField<Option<Ref>>) -> Throws<Self> {
        let array = runtime::non_null(thread, mode.get(field))?;
        let mut block = Self { bytes: [0; AES_BLOCK], size: array.length().clamp(1, AES_BLOCK) };
        block.bytes[..block.size].copy_from_slice(&slice(array, 0, block.size as i32)?);
        Ok(block)
    }

    fn store(&self, thread: &Thread, mode: Handle, field: &KnownField<Option<Ref>>) -> Throws<()> {
        runtime::non_null(thread, mode.get(field))?.write_elements(0, &self.bytes[..self.size]);
        Ok(())
    }
}

/// Transforms whole blocks with the cipher of `this`, a mode. See `modes::apply` for `state`.
fn transform(thread: &Thread, this: Handle, mode: Mode, state: &mut [u8; AES_BLOCK], text: Text) -> Throws<()> {
    let cipher = runtime::non_null(thread, this.get(&ciphers::mode::CIPHER))?;
    if ciphers::AES.is_supertype_of(cipher.class()) {
        let key = aes_keys::Key::of(thread, cipher)?;
        Ok(text.update(|bytes| key.apply(mode, state, bytes))?)
    } else {
        java_cipher::apply(thread, cipher, mode, state, text)
    }
}

#[inline]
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

fn ecb(thread: &Thread, this: Handle, mode: Mode, text: Text) -> Throws<()> {
    transform(thread, this, mode, &mut [0; AES_BLOCK], text)
}

fn cbc(thread: &Thread, this: Handle, mode: Mode, text: Text) -> Throws<()> {
    let mut chain = Block::load(thread, this, &ciphers::cbc::CHAIN)?;
    transform(thread, this, mode, &mut chain.bytes, text)?;
    chain.store(thread, this, &ciphers::cbc::CHAIN)
}

/// Unlike the other modes, this one may begin and end in the middle of a block.
fn ctr(thread: &Thread, this: Handle, mode: Mode, mut text: Text) -> Throws<()> {
    let mut counter = Block::load(thread, this, &ciphers::ctr::COUNTER)?;
    let mut stream = Block::load(thread, this, &ciphers::ctr::KEY_STREAM)?;
    let size = stream.size;
    let mut used = size.min(this.get(&ciphers::ctr::USED) as usize);

    let head = text.take(size - used);
    head.xor(&stream.bytes[used..])?;
    used += head.length as usize;

    let blocks = text.take(text.length as usize / size * size);
    if blocks.length > 0 {
        transform(thread, this, mode, &mut counter.bytes, blocks)?;
    }
    if text.length > 0 {
        // The next block of the key stream is the encryption of zeros.
        let array = thread.root(runtime::non_null(thread, this.get(&ciphers::ctr::KEY_STREAM))?);
        let next = Text { array: array.handle(), start: 0, length: size as i32 };
        next.update(|bytes| bytes.fill(0))?;
        transform(thread, this, mode, &mut counter.bytes, next)?;
        stream = Block::load(thread, this, &ciphers::ctr::KEY_STREAM)?;
        text.xor(&stream.bytes)?;
        used = text.length as usize;
    }
    this.load().set(&ciphers::ctr::USED, used as i32);
    counter.store(thread, this, &ciphers::ctr::COUNTER)
}

macro_rules! bulk {
    ($($function:ident: $method:literal, $run:ident, $mode:ident;)*) => {$(
        #[native($method)]
        fn $function(thread: &Thread, this: Handle, input: Ref, from: i32, length: i32, output: Handle, to: i32) -> Throws<i32> {
            $run(thread, this, Mode::$mode, Text::copied(input, from, output, to, length)?)?;
            Ok(length)
        }
    )*};
}

bulk! {
    ecb_encrypt: "com/sun/crypto/provider/ElectronicCodeBook.implECBEncrypt([BII[BI)I", ecb, EcbEncrypt;
    ecb_decrypt: "com/sun/crypto/provider/ElectronicCodeBook.implECBDecrypt([BII[BI)I", ecb, EcbDecrypt;
    cbc_encrypt: "com/sun/crypto/provider/CipherBlockChaining.implEncrypt([BII[BI)I", cbc, CbcEncrypt;
    cbc_decrypt: "com/sun/crypto/provider/CipherBlockChaining.implDecrypt([BII[BI)I", cbc, CbcDecrypt;
    ctr_crypt: "com/sun/crypto/provider/CounterMode.implCrypt([BII[BI)I", ctr, Ctr;
}
