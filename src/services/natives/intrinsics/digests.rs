//! The compression functions of MD5, SHA-1 and SHA-2, each over one block.

use rvm_macros::native;

use super::slice;
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::Ref;
use crate::objects::jdk::digests;
use crate::objects::thread::Thread;

macro_rules! compression {
    ($($digest:ident: $method:literal, $compress:path, [$signed:ty as $word:ty; $words:literal], $block:literal;)*) => {$(
        #[native($method)]
        fn $digest(thread: &Thread, this: Ref, input: Ref, start: i32) -> Throws<()> {
            let state = runtime::non_null(thread, this.get(&digests::$digest::STATE))?;
            let old = slice::<$signed>(state, 0, $words)?;
            let mut words: [$word; $words] = std::array::from_fn(|index| old[index] as $word);
            drop(old);
            $compress(&mut words, slice::<u8>(input, start, $block)?.as_chunks::<$block>().0);
            state.write_elements(0, &words.map(|word| word as $signed));
            Ok(())
        }
    )*};
}

compression! {
    md5: "sun/security/provider/MD5.implCompress0([BI)V", md5::block_api::compress, [i32 as u32; 4], 64;
    sha1: "sun/security/provider/SHA.implCompress0([BI)V", sha1::block_api::compress, [i32 as u32; 5], 64;
    sha256: "sun/security/provider/SHA2.implCompress0([BI)V", sha2::block_api::compress256, [i32 as u32; 8], 64;
    sha512: "sun/security/provider/SHA5.implCompress0([BI)V", sha2::block_api::compress512, [i64 as u64; 8], 128;
}
