//! The JDK's block ciphers and their modes, whose loops the VM replaces.

use super::known;

known!(BLOCK_CIPHER = "com/sun/crypto/provider/SymmetricCipher", block_cipher {
    method ENCRYPT_BLOCK = "encryptBlock" "([BI[BI)V";
    method DECRYPT_BLOCK = "decryptBlock" "([BI[BI)V";
});
known!(AES = "com/sun/crypto/provider/AESCrypt", aes {
    field KEY: Option<Ref> = "lastKey";
});
known!(MODE = "com/sun/crypto/provider/FeedbackCipher", mode {
    field CIPHER: Option<Ref> = "embeddedCipher";
});
known!(CBC = "com/sun/crypto/provider/CipherBlockChaining", cbc {
    /// The last block of ciphertext, or at first the initialisation vector.
    field CHAIN: Option<Ref> = "r";
});
known!(CTR = "com/sun/crypto/provider/CounterMode", ctr {
    field COUNTER: Option<Ref> = "counter";
    /// The latest block of the key stream, of which `USED` bytes are spent.
    field KEY_STREAM: Option<Ref> = "encryptedCounter";
    field USED: i32 = "used";
});
