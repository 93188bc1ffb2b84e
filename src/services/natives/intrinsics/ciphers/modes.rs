//! The modes of operation, over any block cipher.

use aes::cipher::{
    Array, Block, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit, IvState,
    StreamCipherCore,
};
use ctr::flavors::Ctr64BE;
use ctr::{CtrCore, CtrFlavor};

#[derive(Clone, Copy)]
pub enum Mode {
    EcbEncrypt,
    EcbDecrypt,
    CbcEncrypt,
    CbcDecrypt,
    Ctr,
}

/// Transforms the whole blocks of `bytes`. `state` starts with CBC's previous ciphertext or CTR's counter, which is
/// advanced. `Counter` must be as wide as a block.
#[inline(always)]
pub fn apply<Cipher, Counter>(cipher: &Cipher, mode: Mode, state: &mut [u8], bytes: &mut [u8])
where
    Cipher: BlockCipherEncrypt + BlockCipherDecrypt,
    Counter: CtrFlavor<Cipher::BlockSize>,
    Ctr64BE: CtrFlavor<Cipher::BlockSize>,
{
    let blocks: &mut [Block<Cipher>] = Array::slice_as_chunks_mut(bytes).0;
    let state: &mut Block<Cipher> = &mut Array::slice_as_chunks_mut(state).0[0];
    if let [block] = blocks {
        apply_to_one::<Cipher, Counter>(cipher, mode, state, block);
    } else {
        apply_to_many::<Cipher, Counter>(cipher, mode, state, blocks);
    }
}

/// This does not spread the round keys over wide vectors, which takes longer than one block does.
#[inline(always)]
fn apply_to_one<Cipher, Counter>(cipher: &Cipher, mode: Mode, state: &mut Block<Cipher>, block: &mut Block<Cipher>)
where
    Cipher: BlockCipherEncrypt + BlockCipherDecrypt,
    Counter: CtrFlavor<Cipher::BlockSize>,
{
    match mode {
        Mode::EcbEncrypt => cipher.encrypt_block(block),
        Mode::EcbDecrypt => cipher.decrypt_block(block),
        Mode::CbcEncrypt => {
            let mut encryptor = cbc::Encryptor::inner_iv_init(cipher, state);
            encryptor.encrypt_block(block);
            *state = encryptor.iv_state();
        }
        Mode::CbcDecrypt => {
            let mut decryptor = cbc::Decryptor::inner_iv_init(cipher, state);
            decryptor.decrypt_block(block);
            *state = decryptor.iv_state();
        }
        Mode::Ctr => {
            let mut stream = CtrCore::<_, Counter>::inner_iv_init(cipher, state);
            stream.apply_keystream_block_inout(block.into());
            *state = stream.iv_state();
        }
    }
}

#[inline(never)]
fn apply_to_many<Cipher, Counter>(cipher: &Cipher, mode: Mode, state: &mut Block<Cipher>, blocks: &mut [Block<Cipher>])
where
    Cipher: BlockCipherEncrypt + BlockCipherDecrypt,
    Counter: CtrFlavor<Cipher::BlockSize>,
    Ctr64BE: CtrFlavor<Cipher::BlockSize>,
{
    match mode {
        Mode::EcbEncrypt => cipher.encrypt_blocks(blocks),
        Mode::EcbDecrypt => cipher.decrypt_blocks(blocks),
        Mode::CbcEncrypt => {
            let mut encryptor = cbc::Encryptor::inner_iv_init(cipher, state);
            encryptor.encrypt_blocks(blocks);
            *state = encryptor.iv_state();
        }
        Mode::CbcDecrypt => {
            let mut decryptor = cbc::Decryptor::inner_iv_init(cipher, state);
            decryptor.decrypt_blocks(blocks);
            *state = decryptor.iv_state();
        }
        Mode::Ctr if may_carry(state, blocks.len()) => count::<Cipher, Counter>(cipher, state, blocks),
        // A narrower counter is faster.
        Mode::Ctr => count::<Cipher, Ctr64BE>(cipher, state, blocks),
    }
}

/// Whether that many steps overflow the low 64 bits of the counter.
fn may_carry(counter: &[u8], steps: usize) -> bool {
    counter.last_chunk().is_none_or(|&low| u64::from_be_bytes(low).checked_add(steps as u64).is_none())
}

fn count<Cipher, Counter>(cipher: &Cipher, counter: &mut Block<Cipher>, blocks: &mut [Block<Cipher>])
where
    Cipher: BlockCipherEncrypt,
    Counter: CtrFlavor<Cipher::BlockSize>,
{
    let mut stream = CtrCore::<_, Counter>::inner_iv_init(cipher, counter);
    stream.apply_keystream_blocks(blocks);
    *counter = stream.iv_state();
}
