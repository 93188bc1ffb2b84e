//! How a call came to its target, in words.

use rvm_abi::layout::FrameShape;

use super::slots;
use crate::addons::inspect::patterns;
use crate::execution::runtime::call_site::{Link, Linkage};
use crate::objects::heap::Ref;
use crate::objects::metadata::MethodRef;
use crate::objects::thread::Frame;

fn link(frame: Frame) -> Option<Link> {
    frame.method.prepared().load()?.call_at(frame.bci())?.link()
}

/// For a call that is about to begin, if its site can tell the target without the VM's help.
pub fn describe_if_linked(frame: Frame, receiver: impl Fn() -> Option<Ref>) -> Option<String> {
    let target = match link(frame)? {
        Link::Static(target) => target,
        Link::Direct(target) => receiver().map(|_| target)?,
        Link::Virtual(site) => site.probe(receiver()?.class())?,
        Link::Dynamic(site) => match site.linkage {
            Linkage::Adapter { target, .. } => target,
            Linkage::Checked { target, interface, .. } => receiver()?.is_instance_of(interface).then_some(target)?,
            Linkage::Failed(_) => return None,
            _ => return Some("calls the target of a method handle".into()),
        },
    };
    Some(describe(frame, receiver, target))
}

/// Reads the receiver of a call that has begun.
///
/// # Safety
/// The result may be called only while `frame` is making a call that has a receiver.
pub unsafe fn outgoing_receiver(frame: Frame) -> impl Fn() -> Option<Ref> {
    // SAFETY: the caller vouches that the first argument is a receiver.
    move || unsafe { frame.pointer.get(FrameShape::argument(0)) }
}

/// `receiver` is used only if the call has one.
pub fn describe(frame: Frame, receiver: impl Fn() -> Option<Ref>, target: MethodRef) -> String {
    // The descriptor is in the symbolic reference, on the line above.
    let target = patterns::name(target);
    match link(frame) {
        Some(Link::Virtual(site)) => {
            let class = receiver().map(|object| slots::type_name(object.class())).unwrap_or_default();
            format!("resolves to {}; receiver {class} selects {target}", patterns::name(site.resolved))
        }
        Some(Link::Dynamic(_)) => format!("is linked to {target}"),
        // A static call stays unlinked while its class is being initialised.
        Some(Link::Static(_) | Link::Direct(_)) | None => format!("resolves to {target}"),
    }
}
