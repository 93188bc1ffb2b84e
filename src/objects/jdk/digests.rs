//! The JDK's message digests, whose compression functions the VM replaces.

use super::known;

known!(DIGEST = "sun/security/provider/DigestBase", digest {
    field BLOCK_SIZE: i32 = "blockSize";
    method COMPRESS = "implCompress" "([BI)V";
});
known!(MD5 = "sun/security/provider/MD5", md5 {
    field STATE: Option<Ref> = "state";
});
known!(SHA1 = "sun/security/provider/SHA", sha1 {
    field STATE: Option<Ref> = "state";
});
known!(SHA256 = "sun/security/provider/SHA2", sha256 {
    field STATE: Option<Ref> = "state";
});
known!(SHA512 = "sun/security/provider/SHA5", sha512 {
    field STATE: Option<Ref> = "state";
});
