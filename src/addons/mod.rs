//! What the VM could run without. The core knows each add-on only through its interface in `execution::hooks`.

pub mod cache;
pub mod inspect;
