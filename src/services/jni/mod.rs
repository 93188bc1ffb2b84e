//! The Java Native Interface: calls into C libraries, the JDK's own among them, and their calls back.
//!
//! C code runs while its thread is safe, so it never holds up a collection, and names objects only through
//! [`references`]. Each function that it can call resumes the thread first, through `Env`. Those functions
//! take their arguments as types that are sound if the C code keeps to the JNI specification.

mod arrays;
mod call;
mod classes;
pub mod env;
mod exceptions;
mod exports;
mod fields;
pub mod invocation;
mod linking;
mod methods;
mod objects;
pub mod references;
mod strings;
pub mod table;

pub use call::call;
pub use linking::bind;
