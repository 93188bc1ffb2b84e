//! Placeholder.
use crate::{
    metadata::MethodRef,
    runtime::{Throws, throw},
    thread::Thread,
};
#[derive(Default)]
pub struct ThreadState;
impl ThreadState {
    pub fn reset(&self, _: &Thread) {}
}
pub fn bind(thread: &Thread, method: MethodRef) -> Throws<()> {
    throw!(thread, UNSATISFIED_LINK, "'{}'", method.in_java())
}
pub extern "C" fn call(_: &rvm_jit::layout::Context, _: usize) -> rvm_jit::abi::Outcome {
    unreachable!()
}
pub fn load_libjava(_: &std::path::Path) -> Result<(), String> {
    Ok(())
}
