//! Linking a call instruction, and finding the method that a linked one runs. The tiers share each site.

use rvm_abi::layout::FrameShape;
use rvm_classfile::descriptor::{self, Summary};
use rvm_classfile::{FieldType, Instruction, InvokeKind};

use super::inline_cache::{self, VirtualSite};
use super::{Thrown, Throws, exception_is, non_null, preserving_arguments, throw, throw_known, throw_null_pointer};
use crate::base::memory::Ptr;
use crate::execution::interpreter::OpPointer;
use crate::execution::loading::lookup;
use crate::execution::loading::resolve::{self, Resolved};
use crate::execution::{hooks, invoke, redefinition, runtime};
use crate::objects::heap::{Place, Ref};
use crate::objects::jdk::invoke::{lambda_form, member_name, method_handle};
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{ClassRef, Method, MethodRef};
use crate::objects::thread::{Frame, FramePointer, Thread};

#[derive(Clone, Copy)]
pub enum Link {
    /// A static method whose class needs no check.
    Static(MethodRef),
    /// A private, final or super method, or a constructor.
    Direct(MethodRef),
    Virtual(Ptr<VirtualSite>),
    Dynamic(Ptr<DynamicSite>),
}

/// An `invokedynamic`, a call of a signature-polymorphic method, or a direct call that must test its receiver.
pub struct DynamicSite {
    pub linkage: Linkage,
    pub has_receiver: bool,
    /// The slots that the site's own arguments fill.
    pub slots: u16,
    result: Option<FieldType>,
}

#[derive(Clone, Copy)]
pub enum Linkage {
    /// Calls a static method, whose class is initialised, with the site's arguments and then the appendix.
    /// The caller's storage must keep the method loaded.
    Adapter { target: MethodRef, appendix: Option<Place> },
    /// `MethodHandle.invokeBasic`: the receiver's form says what to call.
    InvokeBasic,
    /// `linkToStatic`: the last argument is a `MemberName` for the target.
    LinkToStatic,
    /// `linkToSpecial`: as for a static method, but the first argument must not be null.
    LinkToSpecial,
    /// `linkToVirtual` and `linkToInterface`: the first argument selects the target.
    LinkToVirtual,
    /// One target, for any receiver that implements `interface`, which the verifier leaves unchecked. It is an
    /// `invokespecial` within that interface, or else an `invokeinterface` of a private or final method.
    Checked { target: MethodRef, interface: ClassRef, special: bool },
    /// Linking threw the error in this cell.
    Failed(Place),
}

/// Links the call that `frame`, the newest, is at, and returns the method to run this time. Its
/// arguments lie above the frame.
///
/// # Safety
/// The frame must be at a call, with its arguments in place above it.
pub unsafe fn link_and_select(thread: &Thread, frame: Frame) -> Throws<MethodRef> {
    let prepared = frame.method.prepared().load().expect("a running method");
    // SAFETY: the caller vouches for it.
    unsafe { link_site_and_select(thread, frame, prepared.call_at(frame.bci()).expect("a call instruction")) }
}

/// The same, given the instruction that holds the call's site.
///
/// # Safety
/// As for [`link_and_select`].
pub unsafe fn link_site_and_select(thread: &Thread, frame: Frame, site: OpPointer) -> Throws<MethodRef> {
    // SAFETY: the caller vouches for it.
    unsafe {
        let (bci, prepared) = (site.bci, frame.method.prepared().load().expect("a running method"));
        let link = match site.link() {
            Some(link) => link,
            None => {
                let (Instruction::Invoke(kind, index), _) = Instruction::decode(prepared.code().bytecode, bci) else {
                    unreachable!("a call")
                };
                // A static initialiser may make many calls to its own class, none of which can be linked yet.
                if kind == InvokeKind::Static
                    && let Some(target) = Method::known(frame.method.class, index)
                        .filter(|target| target.is_static() && !target.is_polymorphic())
                    && target.class.is_being_initialized_by(thread)
                    && !target.class.is_ready_for(frame.method)
                {
                    return Ok(target);
                }
                let descriptor = frame.method.class.pool().descriptor_of(index);
                let has_receiver = !matches!(kind, InvokeKind::Static | InvokeKind::Dynamic);
                let receiver = has_receiver.then(|| frame.pointer.get(FrameShape::argument(0))).flatten();
                let link = || link(thread, frame.method, site, kind, index, receiver);
                match preserving_arguments(thread, descriptor, has_receiver, link)? {
                    // Other threads must still wait for the class, so the site stays as it is.
                    Link::Static(target) if !target.class.is_ready_for(frame.method) => return Ok(target),
                    link => site.set_link(link),
                }
            }
        };
        link.select(thread, frame)
    }
}

fn link(
    thread: &Thread,
    caller: MethodRef,
    site: OpPointer,
    kind: InvokeKind,
    index: u16,
    receiver: Option<Ref>,
) -> Throws<Link> {
    let (from, receiver) = (caller.class, thread.root(receiver));
    runtime::require_room_for_metadata(thread, from.storage, 0)?;
    let dynamic = |linkage| Link::dynamic(from, kind, from.pool().descriptor_of(index), linkage);
    if kind == InvokeKind::Dynamic {
        let predicted =
            if redefinition::has_changed_linkers() { Ok(None) } else { hooks::cache().link_site(thread, from, site) };
        let link = match predicted {
            Ok(Some(predicted)) => Ok(predicted),
            Ok(None) => invoke::link_call_site(thread, from, index).map(dynamic),
            Err(Thrown) => Err(Thrown),
        };
        if link.is_err() && exception_is(thread, &exceptions::LINKAGE) {
            site.set_link(dynamic(Linkage::Failed(from.storage.new_cell(thread.exception()))));
        }
        return link;
    }
    let resolved = resolve::method(thread, from, index)?;
    if let Some(predicted) = site.link() {
        return Ok(predicted);
    }
    let named = resolve::class(thread, from, from.pool().member(index).class)?;
    if resolved.is_static() != (kind == InvokeKind::Static) {
        let expected = if kind == InvokeKind::Static { "Expected static" } else { "Expecting non-static" };
        throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "{expected} method '{}'", resolved.in_java());
    }
    Ok(match kind {
        _ if resolved.is_polymorphic() => {
            dynamic(invoke::link_polymorphic(thread, caller, index, resolved, receiver.load())?)
        }
        InvokeKind::Static => resolved.class.initialize(thread).map(|()| Link::Static(resolved))?,
        _ => link_instance_call(thread, from, kind, named, resolved)?,
    })
}

fn link_instance_call(
    thread: &Thread,
    from: ClassRef,
    kind: InvokeKind,
    named: ClassRef,
    resolved: MethodRef,
) -> Throws<Link> {
    let special = kind == InvokeKind::Special;
    if !special && !resolved.binds_directly() {
        return Ok(Link::Virtual(from.storage.arena.put(VirtualSite::new(named, resolved))));
    }
    let holder = from.original();
    let (target, interface) =
        if special { (lookup::select_special(thread, holder, named, resolved)?, holder) } else { (resolved, named) };
    Ok(if interface.is_interface() && !target.is_constructor() && !from.is_in_unpatched_boot_module() {
        Link::dynamic(from, kind, target.descriptor(), Linkage::Checked { target, interface, special })
    } else {
        Link::Direct(target)
    })
}

/// Links a call that has not been reached, if its method has been resolved. A static call to a class that is not yet
/// initialised is returned but left unlinked.
pub fn link_ahead(thread: &Thread, caller: MethodRef, site: OpPointer) -> Throws<Option<Link>> {
    let (from, code) = (caller.class, caller.code().expect("a prepared method"));
    let (kind, index) = match Instruction::decode(code.bytecode, site.bci).0 {
        Instruction::Invoke(kind, index) if kind != InvokeKind::Dynamic => (kind, index),
        _ => return Ok(None),
    };
    let is_plain = |method: &MethodRef| !method.is_polymorphic() && method.is_static() == (kind == InvokeKind::Static);
    let Some(resolved) = Method::known(from, index).filter(is_plain) else { return Ok(None) };
    if resolved.is_static() && !resolved.class.is_ready_for(caller) {
        return Ok(Some(Link::Static(resolved)));
    }
    let link = match resolved.is_static() {
        true => Link::Static(resolved),
        false => {
            let named = resolve::class(thread, from, from.pool().member(index).class)?;
            link_instance_call(thread, from, kind, named, resolved)?
        }
    };
    Ok(Some(site.set_link(link)))
}

/// Throws the error for a receiver that has failed the test of [`Linkage::Checked`].
pub fn refuse_receiver(thread: &Thread, class: ClassRef, interface: ClassRef, special: bool) -> Thrown {
    if !special {
        return lookup::require_interface(thread, class, interface).expect_err("the receiver has failed");
    }
    let message = format!("Receiver class {class} must be the current class or a subtype of interface {interface}");
    throw_known(thread, &exceptions::ILLEGAL_ACCESS, Some(&message))
}

impl Link {
    pub fn dynamic(from: ClassRef, kind: InvokeKind, descriptor: &[u8], linkage: Linkage) -> Self {
        let has_receiver = kind.has_receiver();
        let Summary { parameter_slots, result } = descriptor::summary(descriptor);
        let slots = parameter_slots + u16::from(has_receiver);
        Self::Dynamic(from.storage.arena.put(DynamicSite { linkage, has_receiver, slots, result }))
    }

    /// What the call's descriptor says.
    pub fn summary(self) -> Summary {
        match self {
            Self::Static(target) | Self::Direct(target) => target.summary(),
            // A target has run, and so has been summarised already.
            Self::Virtual(site) => site.receivers().next().map_or(site.resolved, |(_, target)| target).summary(),
            Self::Dynamic(site) => {
                Summary { parameter_slots: site.slots - u16::from(site.has_receiver), result: site.result }
            }
        }
    }

    /// The method to run for the arguments above `frame`. Collects garbage only if it fails.
    ///
    /// # Safety
    /// The frame must be at this call, with its arguments in place above it.
    pub unsafe fn select(self, thread: &Thread, frame: Frame) -> Throws<MethodRef> {
        // SAFETY: the caller vouches for it.
        unsafe {
            let receiver = || non_null(thread, frame.pointer.get(FrameShape::argument(0)));
            match self {
                Self::Static(target) => Ok(target),
                Self::Direct(target) => receiver().map(|_| target),
                Self::Virtual(site) => {
                    let class = receiver()?.class();
                    let target = site.select(thread, (frame.method, frame.bci()), class)?;
                    if frame.is_optimised() {
                        site.remember_in_table(class, target);
                    }
                    Ok(target)
                }
                Self::Dynamic(site) => match (site.target(frame.pointer), site.linkage) {
                    (Some(target), _) => Ok(target),
                    (None, Linkage::Failed(error)) => {
                        // As on `java`, a call site remembers its error without the cause.
                        let error = non_null(thread, error.load())?;
                        let message = error.get(&jdk::throwable::MESSAGE).map(Ref::to_text);
                        Err(super::throw_new(thread, error.class(), message.as_deref(), None))
                    }
                    (None, Linkage::LinkToVirtual) => {
                        let member = non_null(thread, frame.pointer.get(FrameShape::argument(site.slots - 1)))?;
                        inline_cache::select_by_table(thread, receiver()?.class(), target_of(member))
                    }
                    (None, Linkage::Checked { interface, special, .. }) => {
                        Err(refuse_receiver(thread, receiver()?.class(), interface, special))
                    }
                    (None, _) => Err(throw_null_pointer(thread)),
                },
            }
        }
    }
}

/// The method that a resolved `MemberName` stands for.
#[inline]
pub fn target_of(member: Ref) -> MethodRef {
    // SAFETY: `java.lang.invoke` passes only resolved method members here, and each keeps its class loaded.
    unsafe { Ptr::at(member.get(&member_name::TARGET) as u32) }
}

impl DynamicSite {
    /// The target, unless finding it takes a search or an exception. Adds the appendix to the arguments.
    ///
    /// # Safety
    /// The frame must be at this call, with its arguments in place above it.
    #[inline]
    pub unsafe fn target(&self, frame: FramePointer) -> Option<MethodRef> {
        // SAFETY: the caller vouches for it.
        unsafe {
            let argument = |index: u16| frame.get::<Option<Ref>>(FrameShape::argument(index));
            match self.linkage {
                Linkage::Adapter { .. } if self.has_receiver && argument(0).is_none() => None,
                Linkage::Adapter { target, appendix } => {
                    frame.set(FrameShape::argument(self.slots), appendix.and_then(Place::load::<Option<Ref>>));
                    Some(target)
                }
                Linkage::InvokeBasic => argument(0)?.get(&method_handle::FORM)?.get(&lambda_form::ENTRY).map(target_of),
                Linkage::LinkToStatic => argument(self.slots - 1).map(target_of),
                Linkage::LinkToSpecial => argument(0).and(argument(self.slots - 1)).map(target_of),
                Linkage::LinkToVirtual => {
                    let (class, method) = (argument(0)?.class(), target_of(argument(self.slots - 1)?));
                    (method.vtable_index < class.vtable_len).then(|| class.vtable(method.vtable_index))
                }
                Linkage::Checked { target, interface, .. } => argument(0)?.is_instance_of(interface).then_some(target),
                Linkage::Failed(_) => None,
            }
        }
    }
}
