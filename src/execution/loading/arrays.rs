//! The classes that have no class file: arrays and primitive types.

use parking_lot::Mutex;
use rvm_abi::layout::ClassHeader;
use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::access;

use super::layout::{blank_class, create_mirror};
use super::tables;
use crate::base::memory::Ptr;
use crate::execution::runtime::{self, Throws, throw};
use crate::gc;
use crate::objects::jdk;
use crate::objects::metadata::{Class, ClassRef, InitState, Shape, registry};
use crate::objects::thread::Thread;

const MAX_DIMENSIONS: usize = 255;

/// Needs `java.lang.Class` to be loaded.
pub fn create_primitives() {
    let boot = registry().boot_loader();
    for (slot, primitive) in registry().primitives.iter().zip(&jdk::PRIMITIVES) {
        let name = boot.storage.arena.copy(primitive.name.as_bytes()).into();
        let mut class = blank_class(name, boot.storage, boot, jdk::OBJECT.get().package);
        class.shape = Shape::Primitive(primitive.ty);
        class.set_access(access::PUBLIC | access::FINAL | access::ABSTRACT);
        class.header.flags |= ClassHeader::PRIMITIVE;
        slot.store(Some(complete(class, [0; _], Some(0))));
    }
}

impl ClassRef {
    /// The class of arrays of this one.
    #[inline]
    pub fn array_class(self, thread: &Thread) -> Throws<Self> {
        gc::may_collect(thread);
        self.array_class.load().map_or_else(|| self.create_array_class(thread), Ok)
    }

    #[cold]
    fn create_array_class(self, thread: &Thread) -> Throws<Self> {
        static CREATION: Mutex<()> = Mutex::new(());
        let rank = self.name().iter().take_while(|&&byte| byte == b'[').count();
        let Some(element_type) = self.field_type().filter(|_| rank < MAX_DIMENSIONS) else {
            throw!(thread, ILLEGAL_ARGUMENT);
        };
        if !gc::has_room_for_metadata(self.storage, 0) {
            return Err(runtime::run_out_of_memory(thread, "Metaspace"));
        }
        // `S[]` is below `T[]` just where `S` is below `T`, so the display is the element's, one level down.
        let object = jdk::OBJECT.get();
        let mut display = [0; ClassHeader::DISPLAY_DEPTH];
        display[0] = object.address();
        for (entry, &ancestor) in display[1..].iter_mut().zip(&self.header.display) {
            // SAFETY: a display holds the addresses of classes, or zero.
            if let Some(ancestor) = unsafe { Ptr::<Class>::new(ancestor) }.filter(|ancestor| *ancestor != self) {
                *entry = ancestor.array_class(thread)?.address();
            }
        }
        let depth = self.is_in_display().then(|| self.header.subtype_probe as usize / size_of::<u32>() + 1);
        let interfaces = [jdk::CLONEABLE.load(thread)?, jdk::SERIALIZABLE.load(thread)?];

        let _only_one = CREATION.lock();
        if let Some(made) = self.array_class.load() {
            return Ok(made);
        }
        let arena = &self.storage.arena;
        let name = arena.copy(&[b"[", &*self.descriptor()].concat()).into();
        let mut class = blank_class(name, self.storage, self.loader, self.package);
        class.shape = Shape::Array(element_type);
        class.set_access(self.access & access::PUBLIC | access::FINAL | access::ABSTRACT);
        class.header.element = self.address();
        class.instance_size = ARRAY_ELEMENTS as u32;
        class.superclass = Some(object);
        class.interfaces = arena.copy(&interfaces);
        class.vtable_len = object.vtable_len;
        class.depth = 1;

        Ok(self.array_class.publish(complete(class, display, depth)))
    }
}

fn complete(mut class: Class, display: [u32; ClassHeader::DISPLAY_DEPTH], depth: Option<usize>) -> ClassRef {
    let storage = class.storage;
    let class = storage.arena.put_with_prefix(class.vtable_len as usize * size_of::<u32>(), |address| {
        // SAFETY: the class is about to be written there, and only the address is used until it is.
        tables::set_display(&mut class, unsafe { Ptr::at(address) }, display, depth);
        tables::set_interfaces(&mut class);
        class
    });
    tables::inherit_vtable(class);
    class.set_state(InitState::Initialized);
    create_mirror(class);
    storage.add_class(class);
    class
}
