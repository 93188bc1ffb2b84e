//! How large the spaces may be, and when the old one is collected.

mod eden;
mod old;

pub use eden::{after_young, expect_full_eden, next_promotion, young_workers};
pub use old::{
    after_full, after_marking, assistance, before_marking, claim_old_collection, idle_interval, is_small, make_room,
    metadata_has_grown,
};

use crate::base::config::config;
use crate::base::memory::pages;
use crate::objects::heap::spaces::SPACES;

pub fn initialize() {
    let mut spaces = SPACES.lock();
    spaces.max_heap = config().max_heap.min(pages::data_limit().unwrap_or(usize::MAX));
    old::initialize(&mut spaces);
    eden::initialize(&mut spaces);
}
