//! The natives behind `java.lang.management` and `com.sun.management`.
//!
//! The operating system's figures come from the JDK's C code. Any other native that is not here throws an error
//! naming itself, through `JVM_GetManagement`.

mod memory;
mod notifications;
mod runtime;
mod threads;
mod thresholds;
