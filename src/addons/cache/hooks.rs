//! The cache as the execution core and the collector see it.

use super::{adoption, builder, built_in, links, provenance};
use crate::execution::hooks::Cache;
use crate::execution::interpreter::OpPointer;
use crate::execution::loading::Origin;
use crate::execution::runtime::Throws;
use crate::execution::runtime::call_site::Link;
use crate::gc;
use crate::objects::heap::Ref;
use crate::objects::metadata::{ClassRef, LoaderRef, StorageRef};
use crate::objects::thread::{Thread, World};

pub struct StartUpCache;

impl Cache for StartUpCache {
    fn load(&self, thread: &Thread, loader: LoaderRef, name: &[u8]) -> Option<ClassRef> {
        built_in::load(thread, loader, name)
    }

    fn offer(&self, loader: LoaderRef, name: &[u8], bytes: &[u8]) -> Option<ClassRef> {
        adoption::offer(loader, name, bytes)
    }

    fn adopt(&self, class: ClassRef, loader: LoaderRef) -> bool {
        adoption::adopt(class, loader)
    }

    fn provenance(&self, thread: &Thread, loader: LoaderRef, origin: Origin<'_>) -> u16 {
        provenance::of(thread, loader, origin)
    }

    fn class_defined(&self, class: ClassRef, origin: Origin<'_>) {
        built_in::class_defined(class, origin);
    }

    fn is_verified(&self, thread: &Thread, class: ClassRef) -> Throws<bool> {
        links::is_verified(thread, class)
    }

    fn overrides_freely(&self, class: ClassRef) -> bool {
        links::overrides_freely(class)
    }

    fn entry_resolved(&self, from: ClassRef, number: u16) {
        links::entry_resolved(from, number);
    }

    fn resolve_silently(&self, from: ClassRef, number: u16) -> bool {
        links::resolve_silently(from, number)
    }

    fn link_site(&self, thread: &Thread, from: ClassRef, op: OpPointer) -> Throws<Option<Link>> {
        links::link_site(thread, from, op)
    }

    fn link_site_silently(&self, from: ClassRef, op: OpPointer) -> bool {
        links::link_site_silently(from, op)
    }

    fn postpones_thread(&self, object: Ref) -> bool {
        if builder::is_building() {
            builder::postpone_thread(object);
        }
        builder::is_building()
    }

    fn packs_class_files(&self) -> bool {
        builder::is_building()
    }

    fn links_ahead(&self) -> bool {
        builder::is_replaying()
    }

    fn vm_exits(&self, world: &World) {
        super::learn(world);
    }
}

impl gc::Listener for StartUpCache {
    fn unloading(&self, is_dead: &dyn Fn(StorageRef) -> bool) {
        adoption::forget(is_dead);
    }
}
