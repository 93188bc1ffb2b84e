//! The `java.util.concurrent` locks that threads hold. No thread lists its own, so finding them takes a walk of the heap.

use hashbrown::HashMap;

use super::snapshot::synchronizer_owner;
use crate::gc;
use crate::objects::heap::Root;
use crate::objects::jdk;
use crate::objects::thread::Thread;

/// By the id of the owner.
pub fn held_synchronizers(thread: &Thread) -> HashMap<i64, Vec<Root<'_>>> {
    gc::with_live_objects(thread, |_, objects| {
        let mut held = HashMap::<_, Vec<_>>::new();
        for object in objects {
            if let Some(owner) = synchronizer_owner(object) {
                held.entry(owner.get(&jdk::thread::ID)).or_default().push(thread.root(object));
            }
        }
        held
    })
}
