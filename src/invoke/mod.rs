//! Placeholder.
use crate::{
    heap::Ref,
    metadata::{ClassRef, MethodRef},
    runtime::{Throws, call_site::Linkage, throw},
    thread::Thread,
};
pub fn link_call_site(thread: &Thread, _: MethodRef, _: u16, _: u16) -> Throws<Linkage> {
    throw!(thread, INTERNAL, "invokedynamic")
}
pub fn link_polymorphic(thread: &Thread, _: ClassRef, _: u16, _: MethodRef) -> Throws<Linkage> {
    throw!(thread, INTERNAL, "method handles")
}
pub fn resolve_constant(thread: &Thread, _: ClassRef, _: u16) -> Throws<Option<Ref>> {
    throw!(thread, INTERNAL, "dynamic constants")
}
