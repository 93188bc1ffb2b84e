//! Loading, linking and initialising classes, and resolving their symbolic references (JVMS chapter 5).
//!
//! Anything here that takes a `Thread` may run Java code, and so collect garbage.

pub mod access;
mod arrays;
pub mod boot_path;
pub mod class_files;
pub mod constraints;
mod define;
mod flight_event;
pub mod image;
mod initialize;
pub mod jar;
mod layout;
mod link;
mod load;
pub mod lookup;
pub mod resolve;
mod tables;

pub use arrays::create_primitives;
pub use define::{Definition, Hidden, Origin, define, define_ahead};
pub use define::{MAX_SIZE as MAX_CLASS_FILE_SIZE, is_loader_defining};
pub use layout::{build_version, complete_mirror, create_mirror};
pub use link::refuse as refuse_unverifiable;
pub use load::{built_in_answer, find, load, load_descriptor, loaded_classes, loader_of, record};
pub use tables::selector_count;
