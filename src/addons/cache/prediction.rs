//! In the builder: turning what has been resolved in a stand-in's class into a [`Prediction`].

use hashbrown::HashMap;
use rvm_classfile::{Constant, Instruction, InvokeKind};

use super::jars::Home;
use super::links::{self, DynamicCall, Entry, Prediction, Target};
use crate::execution::interpreter::{OpPointer, Rewrite};
use crate::execution::invoke::shortcuts::Input;
use crate::execution::loading::constraints;
use crate::execution::loading::resolve::{self, Resolved};
use crate::execution::runtime::call_site::{Link, Linkage};
use crate::objects::metadata::{ClassRef, InitState};

/// A class of a stand-in, and what the builder has learnt of it.
pub struct Draft {
    pub class: ClassRef,
    /// The entries that were resolved when the class was defined: its own name, and what a generator bound.
    bound: Vec<u16>,
    pub verified_against: Option<Vec<ClassRef>>,
    pub site_inputs: HashMap<OpPointer, Vec<Input>>,
    pub home: Home,
    pub idle_builds: u8,
}

impl Draft {
    /// The class must be new.
    pub fn new(class: ClassRef) -> Self {
        Self {
            class,
            bound: resolved_entries(class).collect(),
            verified_against: None,
            site_inputs: HashMap::new(),
            home: Home::default(),
            idle_builds: 0,
        }
    }

    /// Puts the class back as it was when defined, with its methods translated and a prediction of the rest.
    pub fn finish(self) {
        let (class, arena) = (self.class, &self.class.storage.arena);
        let (mut rewrites, sites) = self.rewrites();
        let mut entries: Vec<Entry> = Vec::new();
        for index in resolved_entries(class).filter(|index| !self.bound.contains(index)) {
            let Some(target) = target_of(class, index) else { continue };
            let (class_index, is_conditional) = (links::class_index_of(class, index), target.is_conditional_for(class));
            // Resolving a member of the class itself has no effect that a program could notice.
            if is_conditional || !self.bound.contains(&class_index) {
                let rewrites = arena.copy(&rewrites.remove(&index).unwrap_or_default());
                let class = Resolved::known(class, class_index).expect("a member is found through its class");
                entries.push(Entry { index, class_index, class, target, is_conditional, rewrites });
            }
        }
        entries.sort_by_key(|entry| (entry.class_index, entry.index != entry.class_index, entry.index));

        let prediction = arena.put(Prediction {
            entries: arena.copy(&entries),
            sites: arena.copy(&sites),
            verified_against: self.verified_against.map(|classes| arena.copy(&classes)),
            constrains_overrides: class.overrides().any(|(own, inherited)| {
                constraints::apply_to([own.class.loader, inherited.class.loader], own.descriptor())
            }),
            home: self.home,
            idle_builds: self.idle_builds,
        });
        for rewrite in prediction.rewrites() {
            rewrite.undo();
        }
        for (number, entry) in (0..).zip(&entries) {
            resolve::predict(class, entry.index, number);
        }
        class.nest_host.store(None);
        class.set_state(InitState::Loaded);
        class.prediction().store(Some(prediction));
    }

    /// The rewritten instructions: by constant-pool entry, and apart from those, each `invokedynamic`.
    fn rewrites(&self) -> (HashMap<u16, Vec<Rewrite>>, Vec<DynamicCall>) {
        let (mut by_entry, mut sites) = (HashMap::<u16, Vec<Rewrite>>::new(), Vec::new());
        for prepared in self.class.methods.iter().filter_map(|method| method.prepared().load()) {
            let bytecode = prepared.code().bytecode;
            for rewrite in prepared.rewrites() {
                match Instruction::decode(bytecode, rewrite.op.bci).0 {
                    Instruction::Invoke(InvokeKind::Dynamic, _) => sites.push(DynamicCall {
                        rewrite,
                        inputs: self.class.storage.arena.copy(&self.site_inputs[&rewrite.op]),
                        generated: rewrite.link().and_then(generated_class),
                    }),
                    other => {
                        if let Some(index) = other.constant() {
                            by_entry.entry(index).or_default().push(rewrite);
                        }
                    }
                }
            }
        }
        sites.sort_by_key(|site| site.rewrite.op.address());
        (by_entry, sites)
    }
}

/// The hidden class that the VM wrote for an `invokedynamic`, if it wrote one.
pub fn generated_class(link: Link) -> Option<ClassRef> {
    let Link::Dynamic(site) = link else { return None };
    let Linkage::Adapter { target, .. } = site.linkage else { return None };
    (!site.has_receiver && target.class.hidden).then_some(target.class)
}

fn resolved_entries(class: ClassRef) -> impl Iterator<Item = u16> {
    (1..class.resolved.len() as u16).filter(move |&index| resolve::is_resolved(class, index))
}

fn target_of(class: ClassRef, index: u16) -> Option<Target> {
    match class.pool().get(index)? {
        Constant::Class(_) => Resolved::known(class, index).map(Target::Class),
        Constant::Field(_) => Resolved::known(class, index).map(Target::Field),
        Constant::Method(_) => Resolved::known(class, index).map(Target::Method),
        _ => None,
    }
}
