//! Doing a run's loading and linking again, with the VM's ordinary operations and without running its code.
//!
//! Whatever cannot be done so, because it needs a class to be initialised or one that the profile lacks, is left for
//! the run that meets it.

use std::sync::atomic::Ordering::Relaxed;

use rvm_classfile::{Constant, access};

use super::profile::{ClassUse, MethodUse, Profile, built_in_loaders};
use crate::config::DEFAULT_JIT_THRESHOLD;
use crate::jdk::boot_state::RESTRICTED_PACKAGES;
use crate::loading::{self, Definition, Origin, image::image, resolve};
use crate::metadata::{ClassRef, LoaderRef, MethodRef, registry};
use crate::natives::binding;
use crate::runtime::Throws;
use crate::runtime::call_site::{self, Link};
use crate::thread::Thread;
use crate::tiering::ahead::{self, Heat, StaticCalls};

/// Returns how many methods were compiled, and how many had to be left out.
pub fn replay(thread: &Thread, profile: &Profile<'_>, with_class_path: bool) -> (u64, u64) {
    let loaders = built_in_loaders();
    let load = |class: &ClassUse<'_>| attempt(thread, load(thread, loaders[class.loader], class)).flatten();
    let classes: Vec<Option<ClassRef>> =
        profile.0.iter().map(|class| (with_class_path || class.in_image.is_some()).then(|| load(class))?).collect();
    let loaded = || profile.0.iter().zip(&classes).filter_map(|(used, class)| Some((used, (*class)?)));

    for (used, class) in loaded() {
        used.resolved.iter().for_each(|&index| _ = attempt(thread, resolve_entry(thread, class, index)));
    }
    let (mut prepared, mut static_calls, mut left_out) = (Vec::new(), StaticCalls::new(), 0);
    for (class_use, class) in profile.0.iter().zip(&classes) {
        for used in &class_use.methods {
            let method = class.map(|class| class.methods.pointer(used.index));
            match method.filter(|method| attempt(thread, prepare(thread, *method)) == Some(true)) {
                Some(method) => {
                    link_calls(thread, method, used, &classes, &mut static_calls);
                    prepared.push((method, used.heat));
                }
                None => left_out += 1,
            }
        }
    }
    arm_counters();
    let warm = prepared.into_iter().filter(|&(method, heat)| heat != Heat::Cold && method.prepared.load().is_some());
    (warm.filter(|&(method, heat)| ahead::compile(method, heat, &static_calls)).count() as u64, left_out)
}

/// The builder only interprets, so the counters that lead to compilation have yet to be set.
pub fn arm_counters() {
    registry()
        .classes()
        .flat_map(|class| class.methods.pointers())
        .for_each(|method| method.arm_counters(DEFAULT_JIT_THRESHOLD));
}

fn attempt<T>(thread: &Thread, result: Throws<T>) -> Option<T> {
    result.inspect_err(|_| _ = thread.take_exception()).ok()
}

fn load(thread: &Thread, loader: LoaderRef, used: &ClassUse<'_>) -> Throws<Option<ClassRef>> {
    let class = match loader.find(used.name) {
        None if !loader.is_boot() => {
            let bytes = used.in_image.map_or(used.bytes, |(start, len)| &image().bytes[start..start + len]);
            let class = loading::define(thread, Definition::new(loader, bytes, Origin::Cache))?;
            class.provenance.store(used.provenance, Relaxed);
            class.awaits_admission.store(true, Relaxed);
            registry().last_provenance.fetch_max(used.provenance, Relaxed);
            Some(class)
        }
        _ => loading::find(thread, loader, used.name)?,
    };
    class.filter(|_| used.verified).map_or(Ok(()), |class| class.link_verified(thread)).map(|()| class)
}

fn resolve_entry(thread: &Thread, from: ClassRef, index: u16) -> Throws<()> {
    match from.pool().get(index) {
        Some(Constant::String(_)) => resolve::constant(thread, from, index).map(drop),
        Some(Constant::Class(_)) if is_open_to(thread, from, index)? => resolve::class(thread, from, index).map(drop),
        Some(Constant::Field(member)) if is_open_to(thread, from, member.class)? => {
            resolve::field(thread, from, index).map(drop)
        }
        Some(Constant::Method(member)) if is_open_to(thread, from, member.class)? => {
            resolve::method(thread, from, index).map(drop)
        }
        _ => Ok(()),
    }
}

/// Whether a class reference resolves in every run. The one that was profiled may have changed its modules' exports,
/// and a later one may install a security manager.
fn is_open_to(thread: &Thread, from: ClassRef, index: u16) -> Throws<bool> {
    if resolve::is_resolved(from, index) {
        return Ok(true);
    }
    let class = loading::find(thread, from.loader, from.pool().class_name(index))?;
    let is_restricted =
        |class: ClassRef| !from.loader.is_boot() && class.innermost().name.starts_with(RESTRICTED_PACKAGES);
    Ok(class.is_some_and(|class| !is_restricted(class) && loading::access::class_refusal(from, class).is_none()))
}

/// Returns false for a method in a C library, whose address is for each run to find.
fn prepare(thread: &Thread, method: MethodRef) -> Throws<bool> {
    if !method.is_prepared() {
        if method.is(access::NATIVE) && binding::find(method).is_none() {
            return Ok(false);
        }
        method.prepare(thread)?;
    }
    method.quicken_resolved(thread).map(|()| true)
}

fn link_calls(
    thread: &Thread,
    method: MethodRef,
    used: &MethodUse,
    classes: &[Option<ClassRef>],
    static_calls: &mut StaticCalls,
) {
    for call in &used.calls {
        match attempt(thread, call_site::link_ahead(thread, method, call.bci)).flatten() {
            Some(Link::Static(target)) => _ = static_calls.insert((method, call.bci), target),
            Some(Link::Virtual(site)) => {
                for receiver in call.receivers.iter().filter_map(|&position| classes[position]) {
                    attempt(thread, site.select(thread, (method, call.bci), receiver));
                }
                site.has_several_targets.store(call.several_targets, Relaxed);
                if call.megamorphic {
                    site.give_up();
                }
            }
            _ => {}
        }
    }
}
