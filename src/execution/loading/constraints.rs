//! Loader constraints (JVMS §5.3.4): two loaders that share a member must agree on the classes it names.

use std::sync::LazyLock;

use hashbrown::HashMap;
use parking_lot::Mutex;
use rvm_classfile::{descriptor, text};

use crate::execution::runtime::{Throws, throw};
use crate::objects::metadata::{ClassRef, LoaderRef, StorageRef};
use crate::objects::thread::Thread;

/// For each name, the sets of loaders that must agree on it.
type Constraints = HashMap<Vec<u8>, Vec<Vec<LoaderRef>>>;

/// Held while any loader's table gains a class, so that checking and recording are one step.
static CONSTRAINTS: LazyLock<Mutex<Constraints>> = LazyLock::new(Mutex::default);

/// Records `class` in the loader's table, unless that has one of its name already, and returns the one that
/// it has. Fails with the class that a constraint demands instead.
pub(super) fn admit(loader: LoaderRef, class: ClassRef) -> Result<ClassRef, ClassRef> {
    let constraints = CONSTRAINTS.lock();
    if let Some(known) = loader.find(class.name()) {
        return Ok(known);
    }
    let peers = constraints.get(class.name()).and_then(|sets| sets.iter().find(|set| set.contains(&loader)));
    if let Some(other) = peers.and_then(|set| agreed_class(set, class.name())).filter(|other| *other != class) {
        return Err(other);
    }
    loader.add(class);
    Ok(class)
}

fn agreed_class(loaders: &[LoaderRef], name: &[u8]) -> Option<ClassRef> {
    loaders.iter().find_map(|loader| loader.find(name))
}

/// Makes two loaders agree on every class in a field or method descriptor. `member` words the failure.
pub fn impose(
    thread: &Thread,
    loaders: [LoaderRef; 2],
    descriptor: &[u8],
    member: impl FnOnce() -> String,
) -> Throws<()> {
    if loaders[0] == loaders[1] {
        return Ok(());
    }
    match constrained_names(descriptor).find(|name| !unify(loaders, name)) {
        None => Ok(()),
        Some(name) => throw!(
            thread,
            LINKAGE,
            "loader constraint violation: when resolving {} the class loaders {} and {} have different Class objects \
             for the type {} used in the signature",
            member(),
            loaders[0].description(),
            loaders[1].description(),
            text::display(name)
        ),
    }
}

/// Whether `impose` would succeed and change nothing.
pub fn are_imposed(loaders: [LoaderRef; 2], descriptor: &[u8]) -> bool {
    let agree_on = |name: &[u8]| {
        if let [Some(first), Some(second)] = loaders.map(|loader| loader.find(name)) {
            return first == second;
        }
        let constraints = CONSTRAINTS.lock();
        constraints.get(name).into_iter().flatten().any(|set| loaders.iter().all(|loader| set.contains(loader)))
    };
    loaders[0] == loaders[1] || constrained_names(descriptor).all(agree_on)
}

/// Whether sharing a member with this descriptor puts any constraint on the loaders.
pub fn apply_to(loaders: [LoaderRef; 2], descriptor: &[u8]) -> bool {
    loaders[0] != loaders[1] && constrained_names(descriptor).next().is_some()
}

pub(super) fn constrained_names(descriptor: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_method = descriptor.starts_with(b"(");
    let parameters = is_method.then(|| descriptor::parameters(descriptor)).into_iter().flatten();
    let types = parameters.chain([if is_method { descriptor::result(descriptor) } else { descriptor }]);
    // Only the JDK's own loaders may define classes under `java`, and they never disagree.
    types.filter_map(descriptor::class_name).filter(|name| !name.starts_with(b"java/"))
}

fn unify(loaders: [LoaderRef; 2], name: &[u8]) -> bool {
    let mut constraints = CONSTRAINTS.lock();
    if let [Some(first), Some(second)] = loaders.map(|loader| loader.find(name)) {
        return first == second;
    }
    let sets = constraints.entry_ref(name).or_default();
    let mut set_of = |loader: LoaderRef| {
        sets.iter().position(|set| set.contains(&loader)).unwrap_or_else(|| {
            sets.push(vec![loader]);
            sets.len() - 1
        })
    };
    let (first, second) = (set_of(loaders[0]), set_of(loaders[1]));
    if first != second {
        if agreed_class(&sets[first], name).zip(agreed_class(&sets[second], name)).is_some_and(|(a, b)| a != b) {
            return false;
        }
        let merged = sets.swap_remove(first.max(second));
        sets[first.min(second)].extend(merged);
    }
    true
}

/// Drops the loaders that are about to be unloaded.
pub fn forget(is_dead: impl Fn(StorageRef) -> bool) {
    CONSTRAINTS.lock().retain(|_, sets| {
        for set in sets.iter_mut() {
            set.retain(|loader| !is_dead(loader.storage));
        }
        sets.retain(|set| set.len() > 1);
        !sets.is_empty()
    });
}
