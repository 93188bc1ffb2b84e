//! The machine code that is kept for the report. Every method that a kept piece names is still loaded.

use hashbrown::HashMap;
use rvm_jit::Annotation;
use rvm_jit::host::MethodId;

use super::patterns::DISASSEMBLED;
use crate::base::memory::Ptr;
use crate::execution::hooks::{Compilation, Tier};
use crate::objects::metadata::{MethodRef, StorageRef};

pub struct Version {
    /// The compilation's index in the history.
    pub event: usize,
    /// Without its annotations.
    pub compilation: Compilation,
    annotations: Box<[PackedAnnotation]>,
}

/// A long run keeps a million of them, and listings use very few.
struct PackedAnnotation {
    offset: u32,
    method: MethodId,
    bci: u16,
    depth: u8,
    /// An index into [`Versions::purposes`].
    purpose: u8,
}

/// Oldest first.
#[derive(Default)]
pub struct Versions {
    by_method: HashMap<MethodRef, Vec<Version>>,
    purposes: Vec<&'static str>,
    /// The events whose code went with a method that it had inlined.
    pub lost: Vec<usize>,
}

impl Versions {
    /// It replaces the method's older code of the same tier, unless `--disassemble` names the method.
    pub fn add(&mut self, event: usize, mut compilation: Compilation) {
        let is_named = DISASSEMBLED.include(compilation.method);
        let has_template = || self.of_tier(compilation.method, Tier::Template).is_some();
        // It would never be listed.
        if !is_named && compilation.tier == Tier::Profiling && has_template() {
            return;
        }
        let annotations = std::mem::take(&mut compilation.compiled.annotations);
        let annotations = annotations.iter().map(|annotation| self.pack(annotation)).collect();
        compilation.compiled.code.shrink_to_fit();
        // These may name methods and classes that the annotations do not.
        compilation.compiled.inlinings = Vec::new();
        compilation.costs = Vec::new();
        let versions = self.by_method.entry(compilation.method).or_default();
        if !is_named {
            versions.retain(|older| older.compilation.tier != compilation.tier);
        }
        versions.reserve_exact(1);
        versions.push(Version { event, compilation, annotations });
    }

    fn pack(&mut self, &Annotation { offset, method, bci, depth, purpose }: &Annotation) -> PackedAnnotation {
        // Most are empty, and `memcmp` is slow with an empty string's dangling pointer.
        let is_same = |known: &&str| if purpose.is_empty() { known.is_empty() } else { *known == purpose };
        let index = self.purposes.iter().position(is_same).unwrap_or_else(|| {
            self.purposes.push(purpose);
            self.purposes.len() - 1
        });
        PackedAnnotation { offset, method, bci, depth, purpose: index.try_into().expect("a few dozen purposes") }
    }

    pub fn annotations(&self, version: &Version) -> Vec<Annotation> {
        let unpack = |&PackedAnnotation { offset, method, bci, depth, purpose }: &PackedAnnotation| Annotation {
            offset,
            method,
            bci,
            depth,
            purpose: self.purposes[usize::from(purpose)],
        };
        version.annotations.iter().map(unpack).collect()
    }

    /// All the code of a method that `--disassemble` names, and the fastest of any other.
    pub fn to_list(&self, method: MethodRef) -> &[Version] {
        if DISASSEMBLED.include(method) {
            return self.of(method);
        }
        let tiers = [Tier::Optimised, Tier::Template, Tier::Profiling];
        tiers.into_iter().find_map(|tier| self.of_tier(method, tier)).map_or(&[], std::slice::from_ref)
    }

    fn of(&self, method: MethodRef) -> &[Version] {
        self.by_method.get(&method).map_or(&[], Vec::as_slice)
    }

    fn of_tier(&self, method: MethodRef, tier: Tier) -> Option<&Version> {
        self.of(method).iter().find(|version| version.compilation.tier == tier)
    }

    /// These storages are about to be unloaded.
    pub fn forget(&mut self, is_dead: impl Fn(StorageRef) -> bool) {
        self.by_method.retain(|method, _| !is_dead(method.class.storage));
        // The templates inline only methods that live as long as the caller.
        let names_the_dead = |Version { compilation, annotations, .. }: &mut Version| {
            compilation.tier == Tier::Optimised
                && annotations.iter().any(|annotation| {
                    // SAFETY: the method was loaded when its code was added, and has outlived each unloading since.
                    let method: MethodRef = unsafe { Ptr::at(annotation.method.0) };
                    is_dead(method.class.storage)
                })
        };
        for versions in self.by_method.values_mut() {
            self.lost.extend(versions.extract_if(.., names_the_dead).map(|version| version.event));
        }
    }
}
