//! Reads, checks and analyses Java class files.
//!
//! Everything borrows from the class file's bytes, and names stay in modified UTF-8. Only parsing, the format check
//! and the verifier take untrusted input; the rest may panic on a class that those would reject.
//!
//! This crate knows no heap and no threads.
#![forbid(unsafe_code)]

mod code;
mod explain;
mod file;
mod flow;
mod format;
mod verify;
mod writer;

pub use code::{BinaryOp, Body, Code, Condition, DecodeError, Handler, Instruction, InvokeKind, LocalVariable, Switch};
pub use explain::{mnemonic, null_pointer_message, spell};
pub use file::version::Accepted;
pub use file::{
    Attributes, ClassFile, Constant, ConstantPool, FieldType, FormatError, Kind, Member, MemberRef, access,
    annotations, attribute, descriptor, text,
};
pub use flow::{
    Access, Block, Flow, FrameState, Graph, HeldReferences, Label, Liveness, Outline, Touch, pairs_monitors,
};
pub use verify::{Hierarchy, Unloadable, VerifyError, inline_subroutines, verify};
pub use writer::{Branch, ClassWriter};
