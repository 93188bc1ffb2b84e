//! Identity hashes. As on `java`, a single-threaded program gets the same ones in each run.
//!
//! The JDK hashes objects of its own as it boots and reads classes, and the start-up cache spares it much of that. So
//! those objects take their hashes from elsewhere than the program's do.

use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::object::HASH_SHIFT;

use crate::base::memory::hash;
use crate::objects::heap::Ref;
use crate::objects::metadata::{ClassRef, Shape};
use crate::objects::thread::Thread;

impl Thread {
    #[inline]
    pub fn identity_hash(&self, object: Ref) -> i32 {
        match object.status().load(Relaxed) >> HASH_SHIFT {
            0 => self.assign_hash(object) as i32,
            known => known as i32,
        }
    }

    fn assign_hash(&self, object: Ref) -> u32 {
        let fresh = (self.choose_hash(object) >> HASH_SHIFT).max(1);
        let claim = |status: u32| (status >> HASH_SHIFT == 0).then_some(status | fresh << HASH_SHIFT);
        match object.status().fetch_update(Relaxed, Relaxed, claim) {
            Ok(_) => fresh,
            Err(status) => status >> HASH_SHIFT,
        }
    }

    fn choose_hash(&self, object: Ref) -> u32 {
        let class = object.class();
        if class.shape == Shape::Mirror {
            let mirrored = ClassRef::from_mirror(object).innermost();
            if mirrored.loader.is_built_in() && !mirrored.hidden {
                return hash(ClassRef::from_mirror(object).name());
            }
        }
        let is_plain_object = class.superclass.is_none();
        if is_plain_object || !class.loader.is_boot() {
            return self.next_random();
        }
        let serial = class.hashes_taken.fetch_add(1, Relaxed);
        hash([hash(class.name()), serial].map(u32::to_le_bytes).as_flattened())
    }
}
