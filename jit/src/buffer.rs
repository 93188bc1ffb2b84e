//! The buffer that `dynasm!` writes into. Unlike dynasmrt's own, it can take back the last few instructions.

use dynasmrt::components::PatchLoc;
use dynasmrt::relocations::Relocation;
use dynasmrt::{AssemblyOffset, DynasmApi};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    index: u32,
    /// Every branch to the label is expected to be within a few instructions of it.
    pub near: bool,
}

/// Whether branches may assume the distances of ordinary methods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Usual,
    Unlimited,
}

/// A use of a label, in dynasm's terms: the offsets count back from `end`.
struct Reference {
    end: u32,
    label: u32,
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
    /// The offset of the newest label.
    last_bound: usize,
}

impl Buffer {
    const UNBOUND: u32 = u32::MAX;

    pub fn reset(&mut self, reach: Reach) {
        self.bytes.clear();
        self.labels.clear();
        self.references.clear();
        (self.reach, self.last_bound) = (reach, 0);
    }

    /// The code with its labels resolved, unless one is out of reach.
    pub fn finish<R: Relocation>(&mut self) -> Option<Vec<u8>> {
        for &Reference { end, label, field_offset, ref_offset, encoding } in &self.references {
            let (end, target) = (AssemblyOffset(end as usize), self.labels[label as usize]);
            assert_ne!(target, Self::UNBOUND, "a branch to a label that was never bound");
            let location = PatchLoc::new(end, 0, field_offset, ref_offset, R::from_encoding(encoding));
            location.patch(&mut self.bytes[location.range(0)], 0, target as usize).ok()?;
        }
        Some(self.bytes.clone())
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        self.labels.push(Self::UNBOUND);
        Label { index: self.labels.len() as u32 - 1, near: false }
    }

    #[inline]
    pub fn offset_of(&self, label: Label) -> Option<usize> {
        Some(self.labels[label.index as usize]).filter(|&offset| offset != Self::UNBOUND).map(|offset| offset as usize)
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
        self.labels[label.index as usize] = self.last_bound as u32;
    }

    /// `dynasm!` calls this for `=>label` as an operand.
    #[inline]
    pub fn dynamic_reloc(&mut self, label: Label, _: isize, field_offset: u8, ref_offset: u8, encoding: u8) {
        let end = self.bytes.len() as u32;
        self.references.push(Reference { end, label: label.index, field_offset, ref_offset, encoding });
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
