//! What the JDK asks of the VM as a host: properties, clocks, memory to share, and which features it has.

mod buffers;
pub mod clocks;
mod features;
mod flags;
pub mod properties;

pub use buffers::new_direct_buffer;
pub use properties::new_platform_string;
