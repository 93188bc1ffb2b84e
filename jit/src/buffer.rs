//! The buffer that `dynasm!` writes into. Unlike dynasmrt's own, it can take back the last few instructions.

use dynasmrt::components::PatchLoc;
use dynasmrt::relocations::Relocation;
use dynasmrt::{AssemblyOffset, DynasmApi};

/// Bit 0 is set if the label is near. The other bits are its index in the buffer's table of labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

impl Label {
    fn index(self) -> usize {
        self.0 as usize / 2
    }

    /// The same label, marked as expected to lie within a few instructions of every branch to it.
    pub fn near(self) -> Self {
        Self(self.0 | 1)
    }

    pub fn is_near(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Whether branches use their short forms. A method in which one is out of range is compiled again with `Unlimited`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Usual,
    Unlimited,
}

/// A use of a label, in dynasm's terms: the offsets count back from `end`.
struct Reference {
    end: u32,
    label: Label,
    field_offset: u8,
    ref_offset: u8,
    encoding: u8,
}

#[derive(Default)]
pub struct Buffer {
    pub(crate) bytes: Vec<u8>,
    pub(crate) reach: Reach,
    labels: Vec<u32>,
    references: Vec<Reference>,
    /// The ends of the 32-bit fields that hold the distance from there to a label, which is the commonest reference.
    distances: Vec<(u32, Label)>,
    /// The offset of the newest label.
    last_bound: usize,
}

impl Buffer {
    const UNBOUND: u32 = u32::MAX;

    pub fn reset(&mut self, reach: Reach) {
        self.bytes.clear();
        self.labels.clear();
        self.references.clear();
        self.distances.clear();
        self.reach = reach;
        self.last_bound = 0;
    }

    /// The code with its labels resolved, unless one is out of reach.
    pub fn finish<R: Relocation>(&mut self) -> Option<Vec<u8>> {
        for &Reference { end, label, field_offset, ref_offset, encoding } in &self.references {
            let (end, target) = (end as usize, self.bound(label));
            let location = PatchLoc::new(AssemblyOffset(end), 0, field_offset, ref_offset, R::from_encoding(encoding));
            location.patch(&mut self.bytes[location.range(0)], 0, target as usize).ok()?;
        }
        for &(end, label) in &self.distances {
            let (end, target) = (end as usize, self.bound(label));
            self.bytes[end - 4..end].copy_from_slice(&target.wrapping_sub(end as u32).to_le_bytes());
        }
        Some(self.bytes.clone())
    }

    #[inline]
    fn bound(&self, label: Label) -> u32 {
        self.offset_of(label).expect("a label that is used is bound") as u32
    }

    /// Appends the lowest `len` bytes. Writing them all and taking back the rest needs no branch.
    #[inline(always)]
    pub(crate) fn put(&mut self, bytes: u64, len: usize) {
        let (bytes, end) = (bytes.to_le_bytes(), self.bytes.len() + len);
        if self.bytes.capacity() - self.bytes.len() < bytes.len() {
            return self.grow_and_put(bytes, len);
        }
        self.bytes.extend_from_slice(&bytes);
        self.bytes.truncate(end);
    }

    /// Makes the last four bytes the distance from their end to `label`.
    #[inline]
    pub(crate) fn end_with_distance_to(&mut self, label: Label) {
        self.distances.push((self.bytes.len() as u32, label));
    }

    #[cold]
    #[inline(never)]
    fn grow_and_put(&mut self, bytes: [u8; 8], len: usize) {
        self.bytes.reserve(bytes.len());
        self.bytes.extend_from_slice(&bytes[..len]);
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        self.labels.push(Self::UNBOUND);
        Label(2 * (self.labels.len() as u32 - 1))
    }

    #[inline]
    pub fn offset_of(&self, label: Label) -> Option<usize> {
        match self.labels[label.index()] {
            Self::UNBOUND => None,
            offset => Some(offset as usize),
        }
    }

    /// Takes back the code after `offset`, which uses no label, unless a label is bound in it or at its end.
    pub fn retract(&mut self, offset: usize) -> bool {
        let possible = self.last_bound <= offset;
        if possible {
            self.bytes.truncate(offset);
        }
        possible
    }

    /// `dynasm!` calls this for `=>label` as a statement.
    #[inline]
    pub fn dynamic_label(&mut self, label: Label) {
        self.last_bound = self.bytes.len();
        self.labels[label.index()] = self.last_bound as u32;
    }

    /// `dynasm!` calls this for `=>label` as an operand.
    #[inline]
    pub fn dynamic_reloc(&mut self, label: Label, _: isize, field_offset: u8, ref_offset: u8, encoding: u8) {
        let end = self.bytes.len() as u32;
        self.references.push(Reference { end, label, field_offset, ref_offset, encoding });
    }
}

impl Extend<u8> for Buffer {
    #[inline]
    fn extend<T: IntoIterator<Item = u8>>(&mut self, bytes: T) {
        self.bytes.extend(bytes);
    }
}

impl<'a> Extend<&'a u8> for Buffer {
    #[inline]
    fn extend<T: IntoIterator<Item = &'a u8>>(&mut self, bytes: T) {
        self.bytes.extend(bytes);
    }
}

impl DynasmApi for Buffer {
    #[inline]
    fn offset(&self) -> AssemblyOffset {
        AssemblyOffset(self.bytes.len())
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    fn align(&mut self, alignment: usize, with: u8) {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment), with);
    }
}
