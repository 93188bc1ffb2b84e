//! The execution core. Its modules import each other, by nature: loading runs Java code, and Java code loads classes.

pub mod debugging;
pub mod hooks;
pub mod interpreter;
pub mod invoke;
pub mod loading;
pub mod redefinition;
pub mod runtime;
pub mod tiering;
