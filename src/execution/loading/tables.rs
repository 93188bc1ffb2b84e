//! The tables behind dispatch and subtype tests: vtable, display and interface table.
//!
//! A vtable holds only what classes declare. A call that resolves to an interface's method, default or not,
//! goes through that interface's method table, whose entries are selected when first needed.

use std::mem::offset_of;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use rvm_abi::layout::map::ZEROES;
use rvm_abi::layout::{ClassHeader, InterfaceEntry};
use rvm_classfile::{access, text};

use super::layout::Blueprint;
use crate::execution::runtime::{Throws, throw};
use crate::objects::metadata::{Class, ClassRef, Method, MethodRef, Signature, overriding, registry, vtable_slot};
use crate::objects::thread::Thread;

const ENTRY_SIZE: u32 = size_of::<InterfaceEntry>() as u32;

/// Which slot each of a new class's methods takes.
pub struct Vtable {
    len: u32,
    /// For each method, the slot that calls resolved to it use.
    indices: Vec<u32>,
    /// Inherited slots, and the method that takes each over.
    overrides: Vec<(u32, usize)>,
}

impl Vtable {
    pub fn plan(thread: &Thread, blueprint: &Blueprint<'_>, signatures: &[Signature<'_>]) -> Throws<Self> {
        let (file, parent) = (blueprint.file, blueprint.superclass);
        let len = parent.map_or(0, |parent| parent.vtable_len);
        let mut vtable = Self { len, indices: vec![Method::NOT_VIRTUAL; signatures.len()], overrides: Vec::new() };
        if file.access & access::INTERFACE != 0 {
            return Ok(vtable);
        }
        let is_virtual = |index: usize| {
            file.methods[index].access & (access::STATIC | access::PRIVATE) == 0
                && !signatures[index].name.starts_with(b"<")
        };
        let mut by_key: Vec<_> = (0..signatures.len())
            .filter(|&index| is_virtual(index))
            .map(|index| (signatures[index].key, index))
            .collect();
        by_key.sort_unstable();
        let is_visible = |method: &MethodRef| {
            method.is(access::PUBLIC | access::PROTECTED) || method.class.package == blueprint.package
        };

        for (parent, slot) in parent
            .into_iter()
            .filter(|_| !by_key.is_empty())
            .flat_map(|parent| (0..len).map(move |slot| (parent, slot)))
        {
            let inherited = parent.vtable(slot);
            let same_key = by_key[by_key.partition_point(|&(key, _)| key < inherited.key)..]
                .iter()
                .take_while(|&&(key, _)| key == inherited.key);
            let Some(index) = same_key.map(|&(_, index)| index).find(|&index| inherited.matches(&signatures[index]))
            else {
                continue;
            };
            // Overriding is transitive (JVMS §5.4.5): any method that has held the slot will do.
            let holders = parent.lineage().take_while(|class| slot < class.vtable_len).map(|class| class.vtable(slot));
            let Some(overridden) = holders.into_iter().find(is_visible) else { continue };
            if overridden.is(access::FINAL) {
                let name = text::display(file.pool().class_name(file.this_class)).replace('/', ".");
                throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "class {name} overrides final method {overridden}");
            }
            vtable.overrides.push((slot, index));
            // A package-private method can be overridden by fewer classes than a public one that it overrides.
            let exported = |flags: u16| flags & (access::PUBLIC | access::PROTECTED) != 0;
            if exported(file.methods[index].access) || !exported(overridden.access) {
                vtable.indices[index] = slot;
            }
        }
        if file.access & access::FINAL == 0 {
            for index in (0..signatures.len()).filter(|&index| is_virtual(index)) {
                if vtable.indices[index] == Method::NOT_VIRTUAL {
                    vtable.indices[index] = vtable.len;
                    vtable.len += 1;
                }
            }
        }
        Ok(vtable)
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn index_of(&self, method: usize) -> u32 {
        self.indices[method]
    }

    pub fn fill(&self, class: ClassRef) {
        inherit_vtable(class);
        for &(slot, _) in &self.overrides {
            let overridden = &class.vtable(slot);
            // Not writing again keeps a page of the start-up cache clean.
            if overridden.overriding.load(SeqCst) & overriding::OVERRIDDEN == 0 {
                overridden.overriding.fetch_or(overriding::OVERRIDDEN, SeqCst);
            }
        }
        let own = self.indices.iter().copied().zip(0..).filter(|&(slot, _)| slot != Method::NOT_VIRTUAL);
        for (slot, index) in own.chain(self.overrides.iter().copied()) {
            set_slot(class, slot, class.methods.pointer(index));
        }
    }
}

pub fn inherit_vtable(class: ClassRef) {
    if let Some(parent) = class.superclass {
        for slot in 0..parent.vtable_len {
            set_slot(class, slot, parent.vtable(slot));
        }
    }
}

fn set_slot(class: ClassRef, slot: u32, method: MethodRef) {
    assert!(slot < class.vtable_len);
    // SAFETY: the class was allocated with room for its vtable, and no other thread can see it yet.
    unsafe { vtable_slot(class.address(), slot).write(method) };
}

/// Gives a class the display of its supertypes, with itself at `depth` if it has one and that fits.
pub fn set_display(
    class: &mut Class,
    this: ClassRef,
    inherited: [u32; ClassHeader::DISPLAY_DEPTH],
    depth: Option<usize>,
) {
    class.header.display = inherited;
    class.header.subtype_probe = match depth.filter(|&depth| depth < ClassHeader::DISPLAY_DEPTH) {
        Some(depth) => {
            class.header.display[depth] = this.address();
            offset_of!(ClassHeader, display) + depth * size_of::<u32>()
        }
        None => offset_of!(ClassHeader, recent_supertype),
    } as u32;
}

pub fn set_interfaces(class: &mut Class) {
    if class.is_interface() {
        class.header.interface_hash = (registry().fresh_id().wrapping_mul(0x9e37_79b9) >> 16) * ENTRY_SIZE;
    }
    let parents = class.superclass.iter().chain(class.interfaces.iter());
    let mut all: Vec<ClassRef> =
        parents.flat_map(|parent| parent.all_interfaces()).chain(class.interfaces.iter().copied()).collect();
    all.sort_unstable_by_key(|interface| interface.address());
    all.dedup();

    let buckets = (all.len() * 3 / 2).next_power_of_two();
    let mask = (buckets as u32 - 1) * ENTRY_SIZE;
    let mut table = vec![0; buckets + all.len() + 1];
    let mut len = buckets;
    for interface in all {
        let first = ((interface.header.interface_hash & mask) / ENTRY_SIZE) as usize;
        let index = (first..).find(|&index| table[index] == 0).expect("the table has spare entries");
        table[index] = interface.address();
        len = len.max(index + 2);
    }
    let entries = table[..len]
        .iter()
        .map(|&interface| InterfaceEntry { interface, methods: AtomicU32::new(ZEROES.start as u32) });
    class.interface_table = class.storage.arena.collect(entries);
    class.header.interfaces = class.interface_table.address();
    class.header.interface_mask = mask;
}

/// The length of a method table for `interface`, which covers its own methods and all that it inherits.
pub fn selector_count(interface: ClassRef) -> usize {
    interface.methods.len() + interface.all_interfaces().map(|parent| parent.methods.len()).sum::<usize>()
}

impl ClassRef {
    /// The index in this interface's method tables of a method that it declares or inherits.
    pub fn selector(self, method: MethodRef) -> usize {
        let before = [self].into_iter().chain(self.all_interfaces()).take_while(|interface| *interface != method.class);
        before.map(|interface| interface.methods.len()).sum::<usize>() + method.index()
    }
}
