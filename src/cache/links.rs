//! What a cached class's symbolic references are expected to resolve to, and confirming that in a run.
//!
//! An adopted class starts with its references unresolved, so its loader is asked for the same classes, in the same
//! order and with the same checks, as in an uncached run. Once a class entry has resolved to the expected class, the
//! fields, methods and instructions that go through it take their saved results.
//!
//! Cached code needs all of its references at once. Those that the program has not reached are resolved *silently*:
//! only if that would load nothing, run no Java code, add no loader constraint and throw nothing.

use rvm_classfile::{Constant, access};

use super::adoption;
use super::jars::Home;
use crate::interpreter::{OpPointer, Rewrite};
use crate::invoke::shortcuts::Input;
use crate::jdk;
use crate::loading::resolve;
use crate::loading::{self, constraints};
use crate::memory::{Ptr, Slice};
use crate::metadata::{ClassRef, FieldRef, InitState, MethodRef};
use crate::runtime::Throws;
use crate::runtime::call_site::Link;
use crate::thread::Thread;

pub struct Prediction {
    /// Sorted by [`Entry::key`].
    pub entries: Slice<Entry>,
    /// Sorted by the address of the instruction.
    pub sites: Slice<DynamicCall>,
    /// The classes that the verifier asked for, in order, if it passed the class.
    pub verified_against: Option<Slice<ClassRef>>,
    pub home: Home,
    /// How many images in a row have kept the class, though the run that ordered each did not load it.
    pub idle_builds: u8,
}

/// A class, field or method entry of the constant pool.
#[derive(Clone, Copy)]
pub struct Entry {
    pub index: u16,
    /// The class entry that a field or method is named through; for a class entry, itself.
    pub class_index: u16,
    /// What that entry is expected to resolve to.
    pub class: ClassRef,
    pub target: Target,
    /// Whether access to the member depends on a nest, or sharing it on loader constraints.
    pub is_conditional: bool,
    /// The instructions that use the entry.
    pub rewrites: Slice<Rewrite>,
}

#[derive(Clone, Copy)]
pub enum Target {
    Class(ClassRef),
    Field(FieldRef),
    Method(MethodRef),
}

/// An `invokedynamic` that a shortcut has linked.
#[derive(Clone, Copy)]
pub struct DynamicCall {
    pub rewrite: Rewrite,
    pub inputs: Slice<Input>,
    /// The class that was generated for this site.
    pub generated: Option<ClassRef>,
}

impl Entry {
    /// A class entry comes just before the members that are named through it.
    pub fn key(from: ClassRef, index: u16) -> (u16, u16) {
        match from.pool().get(index) {
            Some(Constant::Field(_) | Constant::Method(_)) => (from.pool().member(index).class, index),
            _ => (index, 0),
        }
    }

    fn own_key(&self) -> (u16, u16) {
        (self.class_index, if self.index == self.class_index { 0 } else { self.index })
    }

    /// Whether the entry has resolved as expected. Another class could lead to the same member, but not to the same calls.
    fn holds_in(&self, from: ClassRef) -> bool {
        resolve::peek(from, self.index) == Some(self.target.address())
            && resolve::peek(from, self.class_index) == Some(self.class.address())
    }

    fn confirm(&self, from: ClassRef) {
        resolve::settle(from, self.index, self.target.address());
        if self.holds_in(from) {
            for rewrite in self.rewrites.iter() {
                rewrite.apply();
            }
        }
    }
}

impl Target {
    pub fn address(self) -> u32 {
        match self {
            Self::Class(class) => class.address(),
            Self::Field(field) => field.address(),
            Self::Method(method) => method.address(),
        }
    }

    /// The declaring class, access flags and descriptor of a field or method.
    fn member(self) -> Option<(ClassRef, u16, &'static [u8])> {
        match self {
            Self::Class(_) => None,
            Self::Field(field) => Some((field.class, field.access, field.descriptor())),
            Self::Method(method) => Some((method.class, method.access, method.descriptor())),
        }
    }

    pub fn is_conditional_for(self, from: ClassRef) -> bool {
        self.member().is_some_and(|(owner, flags, descriptor)| {
            flags & access::PRIVATE != 0 && owner != from
                || constraints::apply_to([from.loader, owner.loader], descriptor)
        })
    }

    fn meets_conditions_for(self, from: ClassRef) -> bool {
        let Some((owner, flags, descriptor)) = self.member() else { return true };
        let are_nestmates = || nest_host_silently(from).is_some_and(|host| nest_host_silently(owner) == Some(host));
        (flags & access::PRIVATE == 0 || owner == from || are_nestmates())
            && constraints::are_imposed([from.loader, owner.loader], descriptor)
    }
}

impl Prediction {
    /// The entry at `index`, then those that follow it.
    fn entries_from(&self, from: ClassRef, index: u16) -> Option<&[Entry]> {
        let position = self.entries.binary_search_by_key(&Entry::key(from, index), Entry::own_key).ok()?;
        Some(&self.entries[position..])
    }

    fn site(&self, op: OpPointer) -> Option<&DynamicCall> {
        let position = self.sites.binary_search_by_key(&op.address(), |site| site.rewrite.op.address()).ok()?;
        Some(&self.sites[position])
    }

    /// Every instruction that is expected to be rewritten.
    pub fn rewrites(&self) -> impl Iterator<Item = Rewrite> {
        let of_entries = self.entries.iter().flat_map(|entry| entry.rewrites.iter().copied());
        of_entries.chain(self.sites.iter().map(|site| site.rewrite))
    }
}

/// The prediction for a class that a loader has adopted.
fn prediction_of(class: ClassRef) -> Option<&'static Prediction> {
    class.prediction.load().filter(|_| !class.loader.is_stand_in()).map(Ptr::get)
}

/// An entry has just been resolved in the usual way.
#[inline]
pub fn entry_resolved(from: ClassRef, index: u16) {
    if let Some(entries @ [entry, ..]) = from.prediction.load().and_then(|it| it.get().entries_from(from, index))
        && entry.holds_in(from)
    {
        confirm_with_members(from, entries);
    }
}

/// Confirms the first of `entries`, and if that is a class, the members that are named through it.
fn confirm_with_members(from: ClassRef, entries: &[Entry]) {
    let [first, rest @ ..] = entries else { return };
    first.confirm(from);
    for member in rest.iter().take_while(|member| member.class_index == first.index) {
        // The others are left until they are used, since most programs never use them all.
        if !member.is_conditional && first.holds_in(from) {
            member.confirm(from);
        }
    }
}

/// Whether an entry has resolved as expected, or could be resolved so silently and now has been.
pub fn resolve_silently(from: ClassRef, index: u16) -> bool {
    let Some(prediction) = prediction_of(from) else { return false };
    let Some(entries @ [entry, ..]) = prediction.entries_from(from, index) else {
        // One that needs no prediction has been resolved all along.
        return resolve::is_resolved(from, index);
    };
    if resolve::is_resolved(from, index) {
        return entry.holds_in(from);
    }
    let is_silent = match entry.target {
        Target::Class(class) => is_found_silently(from, class),
        member => {
            resolve_silently(from, entry.class_index) && (!entry.is_conditional || member.meets_conditions_for(from))
        }
    };
    if is_silent {
        confirm_with_members(from, entries);
    }
    is_silent && entry.holds_in(from)
}

/// Whether `from` would get `class` for its name, with nothing asked of its loader or of a security manager.
fn is_found_silently(from: ClassRef, class: ClassRef) -> bool {
    let class = class.innermost();
    class.is_primitive()
        || from.loader.find(class.name) == Some(class)
            && !jdk::has_security_manager()
            && loading::access::class_refusal(from, class).is_none()
}

fn nest_host_silently(class: ClassRef) -> Option<ClassRef> {
    class.nest_host.load().or_else(|| match class.nest_host_entry() {
        None => Some(class.join_nest(None)),
        Some(index) => resolve_silently(class, index).then(|| class.join_nest(resolve::Resolved::known(class, index))),
    })
}

/// Has `from` ask for a class by name, through `ask`, and returns whether it got the one expected.
fn request(from: ClassRef, expected: ClassRef, ask: impl FnOnce(&[u8]) -> Throws<ClassRef>) -> Throws<bool> {
    // A collection drops the prediction if it unloads a class that the prediction names.
    let stands = || from.prediction.load().is_some();
    Ok(stands() && ask(&expected.name.to_vec())? == expected && stands())
}

/// Whether the class is known to verify. The verdict depends only on the class file and on the classes that the
/// verifier asks for. While they are as expected, each is just the one that it would have asked for next.
pub fn is_verified(thread: &Thread, class: ClassRef) -> Throws<bool> {
    let Some(requests) = prediction_of(class).and_then(|prediction| prediction.verified_against) else {
        return Ok(false);
    };
    for &expected in requests.iter() {
        if !request(class, expected, |name| loading::load(thread, class.loader, name))? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The saved link of an `invokedynamic`, if the shortcut would make the same.
pub fn link_site(thread: &Thread, from: ClassRef, op: OpPointer) -> Throws<Option<Link>> {
    let Some(prediction) = prediction_of(from) else { return Ok(None) };
    let Some(site) = prediction.site(op) else { return Ok(None) };
    if !request_inputs(thread, from, prediction, site).unwrap_or(false) {
        // Linking afresh meets the same failure, if there was one.
        thread.take_exception();
        return Ok(None);
    }
    if let Some(generated) = site.generated {
        adoption::adopt_generated(generated, from);
        generated.initialize(thread)?;
    }
    Ok(site.rewrite.link())
}

/// Asks for all that the shortcut would, for as long as the answers are as expected.
fn request_inputs(thread: &Thread, from: ClassRef, prediction: &Prediction, site: &DynamicCall) -> Throws<bool> {
    for &input in site.inputs.iter() {
        let is_as_expected = match input {
            Input::Type(class) => request(from, class, |name| resolve::class_named(thread, from, name))?,
            Input::Entry(index) => {
                resolve::entry(thread, from, index)?;
                let entry = prediction.entries_from(from, index).and_then(<[Entry]>::first);
                entry.is_none_or(|entry| entry.holds_in(from)) && from.prediction.load().is_some()
            }
            Input::Linked(class) => class.link(thread).map(|()| true)?,
        };
        if !is_as_expected {
            return Ok(false);
        }
    }
    let Some(generated) = site.generated else { return Ok(true) };
    from.nest_host(thread)?;
    for supertype in generated.interfaces.iter().copied().chain(generated.superclass) {
        if !request(from, supertype, |name| loading::load(thread, from.loader, name))? {
            return Ok(false);
        }
    }
    generated.supertypes().try_for_each(|supertype| supertype.link(thread))?;
    Ok(true)
}

/// Whether an `invokedynamic` has been linked as expected, or could be linked so silently and now has been.
pub fn link_site_silently(from: ClassRef, op: OpPointer) -> bool {
    let Some(site) = prediction_of(from).and_then(|prediction| prediction.site(op)) else { return false };
    if op.link().is_none() && site.inputs.iter().all(|&input| is_met_silently(from, input)) {
        if site.generated.is_none_or(|generated| define_silently(generated, from)) {
            site.rewrite.apply();
        }
    }
    site.rewrite.is_applied()
}

fn is_met_silently(from: ClassRef, input: Input) -> bool {
    match input {
        Input::Type(class) => is_found_silently(from, class),
        Input::Entry(index) => resolve_silently(from, index),
        Input::Linked(class) => class.state() > InitState::Loaded,
    }
}

fn define_silently(generated: ClassRef, host: ClassRef) -> bool {
    let is_ready = |supertype: ClassRef| {
        host.loader.find(supertype.name) == Some(supertype) && supertype.state() > InitState::Loaded
    };
    if nest_host_silently(host).is_none() || !generated.supertypes().all(is_ready) {
        return false;
    }
    adoption::adopt_generated(generated, host);
    generated.initialize_without_code()
}
