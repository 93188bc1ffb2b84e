//! Objects that never move and live as long as their storage: class mirrors, with the static fields, and
//! the cells that hold resolved constants. Code can therefore name them by address.

use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::FieldType;

use super::{Place, Ref, array_size, cards};
use crate::objects::metadata::{CellAddress, ClassRef, Storage, registry};

const CELLS_PER_BLOCK: usize = 28;

impl Storage {
    /// Never collects garbage.
    ///
    /// # Safety
    /// `size` and `length` must be those of an object of this class.
    pub unsafe fn new_pinned(&self, class: ClassRef, size: usize, length: Option<usize>) -> Ref {
        let address = self.pinned.allocate(size) as usize;
        if address % cards::SIZE == size_of::<u64>() && cards::first_object(address).is_none() {
            // The first object of a chunk follows the chunk's header.
            cards::set_first_object(address, address);
        }
        // SAFETY: the arena's memory is zeroed and ours alone, and the collector scans every pinned arena.
        unsafe {
            cards::record_object(address..address + size);
            Ref::initialize(address, class, length)
        }
    }

    /// A place, at a fixed 32-bit address, that keeps `value` alive as long as this storage is.
    pub fn new_cell(&self, value: impl Into<Option<Ref>>) -> Place {
        let mut spare = self.spare_cells.lock();
        if spare.is_empty() {
            let size = array_size(FieldType::Reference, CELLS_PER_BLOCK);
            // SAFETY: that is the size of such an array.
            let block = unsafe { self.new_pinned(object_array(), size, Some(CELLS_PER_BLOCK)) }.address();
            *spare = (block + ARRAY_ELEMENTS) as u32..(block + size) as u32;
        }
        // SAFETY: this is an unused element of a pinned array of references.
        let cell = unsafe { Place::at(spare.start as usize, FieldType::Reference) };
        spare.start += size_of::<u32>() as u32;
        cell.store(value.into());
        cell
    }

    pub fn new_cell_address(&self, value: Ref) -> CellAddress {
        // SAFETY: this is a new cell.
        unsafe { CellAddress::at(self.new_cell(value).address() as u32) }
    }

    pub fn pinned_objects(&self) -> impl Iterator<Item = Ref> + use<> {
        // SAFETY: a chunk is filled with objects from its start, and is zero after them.
        self.pinned.chunks().flat_map(|chunk| unsafe { objects_from(chunk.start, chunk.end) })
    }
}

/// The objects that lie end to end from `start`, up to `end` or a zero header.
///
/// # Safety
/// The memory must be laid out so, and stay so while the iterator is used.
#[inline]
pub unsafe fn objects_from(start: usize, end: usize) -> impl Iterator<Item = Ref> {
    let mut next = start;
    std::iter::from_fn(move || {
        // SAFETY: the caller vouches that an object or a zero starts here.
        let object = unsafe { (next < end && (next as *const u32).read() != 0).then(|| Ref::at(next))? };
        next += object.size();
        Some(object)
    })
}

fn object_array() -> ClassRef {
    let object = registry().boot_loader().find(b"java/lang/Object");
    object.and_then(|object| object.array_class.load()).expect("made at boot")
}
