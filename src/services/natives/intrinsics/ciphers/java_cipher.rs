//! The modes over a cipher that stays in Java: DES, triple DES, Blowfish or RC2. Each has blocks of eight bytes.

use std::cell::Cell;

use aes::cipher::consts::{U1, U8};
use aes::cipher::inout::InOut;
use aes::cipher::{
    Block, BlockCipherDecBackend, BlockCipherDecClosure, BlockCipherDecrypt, BlockCipherEncBackend,
    BlockCipherEncClosure, BlockCipherEncrypt, BlockSizeUser, ParBlocksSizeUser,
};
use ctr::flavors::Ctr64BE;
use rvm_classfile::FieldType;

use super::Text;
use super::modes::{self, Mode};
use crate::execution::loading::lookup;
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Ref, Root};
use crate::objects::jdk::ciphers;
use crate::objects::metadata::{MethodRef, registry};
use crate::objects::thread::Thread;

pub const BLOCK: usize = 8;
/// The bytes that are copied out of the heap at a time, since each call of Java code may move the text.
const BATCH: usize = 64 * BLOCK;

struct JavaCipher<'t> {
    thread: &'t Thread,
    cipher: Root<'t>,
    /// Its methods, selected once for all the blocks.
    encrypt: MethodRef,
    decrypt: MethodRef,
    /// One block of input, and then one of output.
    buffer: Root<'t>,
    /// The traits cannot fail, so an exception is noted here and the remaining blocks are skipped.
    outcome: Cell<Throws<()>>,
}

/// See `modes::apply`.
pub fn apply(thread: &Thread, cipher: Ref, mode: Mode, state: &mut [u8], mut text: Text) -> Throws<()> {
    let cipher = thread.root(cipher);
    let class = cipher.load().class();
    let encrypt = lookup::select(thread, class, ciphers::block_cipher::ENCRYPT_BLOCK.get(thread)?)?;
    let decrypt = lookup::select(thread, class, ciphers::block_cipher::DECRYPT_BLOCK.get(thread)?)?;
    let buffer = runtime::new_array_of(thread, registry().primitive(Some(FieldType::Byte)), 2 * BLOCK)?;
    let cipher =
        JavaCipher { thread, cipher, encrypt, decrypt, buffer: thread.root(buffer), outcome: Cell::new(Ok(())) };
    let mut copy = [0; BATCH];
    while text.length > 0 {
        let batch = text.take(BATCH);
        let copy = &mut copy[..batch.length as usize];
        batch.update(|bytes| copy.copy_from_slice(bytes))?;
        modes::apply::<_, Ctr64BE>(&cipher, mode, state, copy);
        cipher.outcome.replace(Ok(()))?;
        batch.update(|bytes| bytes.copy_from_slice(copy))?;
    }
    Ok(())
}

impl JavaCipher<'_> {
    fn transform(&self, method: MethodRef, block: InOut<'_, '_, Block<Self>>) {
        let so_far = self.outcome.replace(Ok(()));
        self.outcome.set(so_far.and_then(|()| self.call(method, block)));
    }

    fn call(&self, method: MethodRef, mut block: InOut<'_, '_, Block<Self>>) -> Throws<()> {
        let buffer = self.buffer.load();
        buffer.write_elements::<u8>(0, block.get_in());
        let arguments = [self.cipher.load().into(), buffer.into(), 0.into(), buffer.into(), (BLOCK as i32).into()];
        runtime::call(self.thread, method, &arguments)?;
        block.get_out().copy_from_slice(&self.buffer.load().elements()[BLOCK..]);
        Ok(())
    }
}

impl BlockSizeUser for JavaCipher<'_> {
    type BlockSize = U8;
}

impl ParBlocksSizeUser for JavaCipher<'_> {
    type ParBlocksSize = U1;
}

impl BlockCipherEncBackend for JavaCipher<'_> {
    fn encrypt_block(&self, block: InOut<'_, '_, Block<Self>>) {
        self.transform(self.encrypt, block);
    }
}

impl BlockCipherDecBackend for JavaCipher<'_> {
    fn decrypt_block(&self, block: InOut<'_, '_, Block<Self>>) {
        self.transform(self.decrypt, block);
    }
}

impl BlockCipherEncrypt for JavaCipher<'_> {
    fn encrypt_with_backend(&self, mode: impl BlockCipherEncClosure<BlockSize = U8>) {
        mode.call(self);
    }
}

impl BlockCipherDecrypt for JavaCipher<'_> {
    fn decrypt_with_backend(&self, mode: impl BlockCipherDecClosure<BlockSize = U8>) {
        mode.call(self);
    }
}
