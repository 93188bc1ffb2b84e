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
use crate::base::memory::{AtomicPtr, Ptr, Slice};
use crate::execution::interpreter::{OpPointer, Rewrite};
use crate::execution::invoke::shortcuts::Input;
use crate::execution::loading::resolve::{self, Resolved};
use crate::execution::loading::{self, constraints};
use crate::execution::runtime::call_site::Link;
use crate::execution::runtime::{self, Throws};
use crate::objects::jdk;
use crate::objects::metadata::{Class, ClassRef, FieldRef, InitState, MethodRef};
use crate::objects::thread::Thread;

pub struct Prediction {
    /// Each class comes just before the members that are named through it. An entry's position is its *number*.
    pub entries: Slice<Entry>,
    /// Sorted by the address of the instruction.
    pub sites: Slice<DynamicCall>,
    /// The classes that the verifier asked for, in order, if it passed the class.
    pub verified_against: Option<Slice<ClassRef>>,
    /// Whether one of its methods overrides or implements another loader's, and so imposes loader constraints.
    pub constrains_overrides: bool,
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
    fn member(&self) -> Option<(ClassRef, u16, &[u8])> {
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
    /// For an entry that may have been resolved, and so have lost its number.
    fn is_met_silently(&self, from: ClassRef, index: u16) -> bool {
        // One with no prediction has been resolved all along.
        self.number_of(from, index).is_none_or(|number| resolve_silently(from, number))
    }

    pub fn number_of(&self, from: ClassRef, index: u16) -> Option<u16> {
        let order = |index: u16, class_index: u16| (class_index, index != class_index, index);
        let wanted = order(index, class_index_of(from, index));
        self.entries
            .binary_search_by_key(&wanted, |entry| order(entry.index, entry.class_index))
            .ok()
            .map(|at| at as u16)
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

impl Class {
    pub(super) fn prediction(&self) -> &AtomicPtr<Prediction> {
        // SAFETY: nothing else uses the field.
        unsafe { self.prediction.cast() }
    }
}

/// The class entry that a field or method is named through; for any other entry, itself.
pub fn class_index_of(from: ClassRef, index: u16) -> u16 {
    match from.pool().get(index) {
        Some(Constant::Field(_) | Constant::Method(_)) => from.pool().member(index).class,
        _ => index,
    }
}

/// The prediction for a class that a loader has adopted.
fn prediction_of(class: ClassRef) -> Option<Ptr<Prediction>> {
    class.prediction().load().filter(|_| !class.loader.is_stand_in())
}

/// The entry with this number has just been resolved in the usual way.
pub fn entry_resolved(from: ClassRef, number: u16) {
    if let Some(prediction) = prediction_of(from)
        && prediction.entries[usize::from(number)].holds_in(from)
    {
        confirm_with_members(from, &prediction.entries[usize::from(number)..]);
    }
}

/// Confirms the first of `entries`, and if that is a class, the members that are named through it.
fn confirm_with_members(from: ClassRef, entries: &[Entry]) {
    let [first, rest @ ..] = entries else { return };
    first.confirm(from);
    if !first.holds_in(from) {
        return;
    }
    for member in rest.iter().take_while(|member| member.class_index == first.index) {
        // The others are left until they are used, since most programs never use them all.
        if !member.is_conditional {
            member.confirm(from);
        }
    }
}

/// Whether the entry with this number has resolved as expected, or could be resolved so silently and now has been.
pub fn resolve_silently(from: ClassRef, number: u16) -> bool {
    let Some(prediction) = prediction_of(from) else { return false };
    let entries = &prediction.entries[usize::from(number)..];
    let entry = &entries[0];
    if resolve::prediction(from, entry.index).is_some() {
        let is_silent = match entry.target {
            Target::Class(class) => is_found_silently(from, class),
            member => {
                class_silently(from, entry.class_index) == Some(entry.class)
                    && (!entry.is_conditional || member.meets_conditions_for(from))
            }
        };
        // Confirming its class confirms a member that has no conditions.
        if is_silent && resolve::prediction(from, entry.index).is_some() {
            confirm_with_members(from, entries);
        }
    }
    entry.holds_in(from)
}

/// What a class entry has resolved to, or has now been resolved to silently.
fn class_silently(from: ClassRef, index: u16) -> Option<ClassRef> {
    if let Some(number) = resolve::prediction(from, index) {
        resolve_silently(from, number);
    }
    Resolved::known(from, index)
}

/// Whether `from` would get `class` for its name, with nothing asked of its loader or of a security manager.
fn is_found_silently(from: ClassRef, class: ClassRef) -> bool {
    let class = class.innermost();
    class.is_primitive()
        || from.loader.has(class)
            && !jdk::has_security_manager()
            && !may_be_restricted(from, class)
            && loading::access::class_refusal(from, class).is_none()
}

/// Whether the JDK's security manager, if the program installs it later, could refuse `from` the class's package.
fn may_be_restricted(from: ClassRef, class: ClassRef) -> bool {
    let is_within_jdk_loader = class.loader.trusted && class.loader == from.loader;
    if class.name().starts_with(b"java/") || is_within_jdk_loader {
        return false;
    }
    class.name().starts_with(b"sun/") || class.loader.trusted && !class.package.is_exported_to_all()
}

fn nest_host_silently(class: ClassRef) -> Option<ClassRef> {
    class.nest_host.load().or_else(|| match class.nest_host_entry() {
        None => Some(class.join_nest(None)),
        Some(index) => Some(class.join_nest(Some(class_silently(class, index)?))),
    })
}

fn has_loaded(from: ClassRef, expected: ClassRef) -> bool {
    from.prediction().load().is_some() && from.loader.has(expected)
}

/// Has `from` ask for a class by name, through `ask`, and returns whether it got the one expected.
fn request(from: ClassRef, expected: ClassRef, ask: impl FnOnce(&[u8]) -> Throws<ClassRef>) -> Throws<bool> {
    // A collection drops the prediction if it unloads a class that the prediction names.
    let stands = || from.prediction().load().is_some();
    if !stands() {
        return Ok(false);
    }
    // The name may be unloaded with its class while the loader runs.
    let name = expected.name().to_vec();
    Ok(ask(&name)? == expected && stands())
}

/// Whether the class is known to verify. The verdict depends only on the class file and on the classes that the
/// verifier asks for. While they are as expected, each is just the one that it would have asked for next.
pub fn is_verified(thread: &Thread, class: ClassRef) -> Throws<bool> {
    let Some(requests) = prediction_of(class).and_then(|prediction| prediction.verified_against) else {
        return Ok(false);
    };
    for &expected in requests.iter() {
        if !has_loaded(class, expected) && !request(class, expected, |name| loading::load(thread, class.loader, name))?
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether the class is known to put no loader constraints on the methods that it overrides.
pub fn overrides_freely(class: ClassRef) -> bool {
    prediction_of(class).is_some_and(|prediction| !prediction.constrains_overrides)
}

/// The saved link of an `invokedynamic`, if the shortcut would make the same.
pub fn link_site(thread: &Thread, from: ClassRef, op: OpPointer) -> Throws<Option<Link>> {
    let Some(prediction) = prediction_of(from) else { return Ok(None) };
    let Some(site) = prediction.site(op) else { return Ok(None) };
    // Each attempt to link makes a class of its own, so one that has failed is not tried again.
    if site.generated.is_some_and(|generated| generated.state() == InitState::Failed) {
        return Ok(None);
    }
    if !request_inputs(thread, from, &prediction, site).unwrap_or(false) {
        // Linking afresh meets the same failure, if there was one.
        thread.take_exception();
        return Ok(None);
    }
    if let Some(generated) = site.generated {
        adoption::adopt_generated(generated, from);
        // Only a lambda's class can fail here, and its metafactory wraps the error.
        let outcome = generated.constrain_overrides(thread).and_then(|()| generated.initialize(thread));
        outcome.map_err(|_| runtime::throw_wrapping(thread, &jdk::exceptions::INTERNAL))?;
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
                from.prediction().load().is_some() && prediction.is_met_silently(from, index)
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
        if !has_loaded(from, supertype) && !request(from, supertype, |name| loading::load(thread, from.loader, name))? {
            return Ok(false);
        }
    }
    for supertype in generated.supertypes() {
        supertype.link(thread)?;
    }
    Ok(true)
}

/// Whether an `invokedynamic` has been linked as expected, or could be linked so silently and now has been.
pub fn link_site_silently(from: ClassRef, op: OpPointer) -> bool {
    let Some(prediction) = prediction_of(from) else { return false };
    let Some(site) = prediction.site(op) else { return false };
    if op.link().is_none()
        && site.inputs.iter().all(|&input| is_met_silently(from, input))
        && site.generated.is_none_or(|generated| define_silently(generated, from))
    {
        site.rewrite.apply();
    }
    site.rewrite.is_applied()
}

fn is_met_silently(from: ClassRef, input: Input) -> bool {
    match input {
        Input::Type(class) => is_found_silently(from, class),
        Input::Entry(index) => prediction_of(from).is_some_and(|prediction| prediction.is_met_silently(from, index)),
        Input::Linked(class) => class.state() > InitState::Loaded,
    }
}

fn define_silently(generated: ClassRef, host: ClassRef) -> bool {
    let is_ready = |supertype: ClassRef| host.loader.has(supertype) && supertype.state() > InitState::Loaded;
    let adds_constraints = generated.prediction().load().is_none_or(|prediction| prediction.constrains_overrides);
    if adds_constraints || nest_host_silently(host).is_none() || !generated.supertypes().all(is_ready) {
        return false;
    }
    adoption::adopt_generated(generated, host);
    generated.initialize_without_code()
}
