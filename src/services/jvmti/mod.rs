//! The JVM Tool Interface, for the JDK's own `libjdwp` and for any other agent written in C.
//!
//! As with JNI, an agent's code runs while its thread is safe, and each function that touches the VM resumes the thread
//! first. The arguments have types that are sound if the agent keeps to the specification. What needs the interpreter or
//! the compilers is in `execution::debugging`.

mod abi;
mod agents;
mod capabilities;
mod classes;
mod environment;
mod events;
mod frames;
mod heap;
mod members;
mod modules;
mod monitors;
mod raw_monitors;
mod redefinition;
mod system;
mod table;
mod threads;

pub use agents::{attach_agent, begin_live_phase, begin_start_phase, load_agents};
pub use environment::get_env;
