//! The machine code that is kept for the report. Every method that a kept piece names is still loaded.

use hashbrown::HashMap;

use super::patterns::DISASSEMBLED;
use crate::base::memory::Ptr;
use crate::execution::hooks::{Compilation, Tier};
use crate::objects::metadata::{MethodRef, StorageRef};

pub struct Version {
    /// The compilation's index in the history.
    pub event: usize,
    pub compilation: Compilation,
}

/// Oldest first.
#[derive(Default)]
pub struct Versions {
    by_method: HashMap<MethodRef, Vec<Version>>,
    /// The events whose code went with a method that it had inlined.
    pub lost: Vec<usize>,
}

impl Versions {
    /// It replaces the method's older code of the same tier, unless `--disassemble` names the method.
    pub fn add(&mut self, event: usize, mut compilation: Compilation) {
        compilation.compiled.annotations.shrink_to_fit();
        // These may name methods and classes that the annotations do not.
        compilation.compiled.inlinings = Vec::new();
        compilation.costs = Vec::new();
        let versions = self.by_method.entry(compilation.method).or_default();
        if !DISASSEMBLED.include(compilation.method) {
            versions.retain(|older| older.compilation.tier != compilation.tier);
        }
        versions.push(Version { event, compilation });
    }

    /// All the code of a method that `--disassemble` names, and the fastest of any other.
    pub fn to_list(&self, method: MethodRef) -> &[Version] {
        let versions = self.by_method.get(&method).map_or(&[][..], Vec::as_slice);
        if DISASSEMBLED.include(method) {
            return versions;
        }
        let of_tier = |tier| versions.iter().find(|version| version.compilation.tier == tier);
        let fastest = [Tier::Optimised, Tier::Template, Tier::Profiling].into_iter().find_map(of_tier);
        fastest.map_or(&[], std::slice::from_ref)
    }

    /// These storages are about to be unloaded.
    pub fn forget(&mut self, is_dead: impl Fn(StorageRef) -> bool) {
        self.by_method.retain(|method, _| !is_dead(method.class.storage));
        // The templates inline only methods that live as long as the caller.
        let names_the_dead = |Version { compilation, .. }: &mut Version| {
            compilation.tier == Tier::Optimised
                && compilation.compiled.annotations.iter().any(|annotation| {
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
