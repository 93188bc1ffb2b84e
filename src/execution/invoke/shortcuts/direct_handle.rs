//! A call, with exactly the right type, of a method handle that stands for one method or constructor.

use rvm_classfile::Instruction::{Dup, New};
use rvm_classfile::{InvokeKind, access};

use super::guarded::Guarded;
use crate::execution::invoke::constants::Prototype;
use crate::execution::invoke::member_name;
use crate::execution::runtime::call_site::target_of;
use crate::objects::heap::Ref;
use crate::objects::jdk::invoke::reference_kind::*;
use crate::objects::jdk::invoke::{direct_method_handle, method_handle};

/// Leaves the result on the stack.
pub(super) fn write(code: &mut Guarded, handle: Ref) -> Option<()> {
    let member = handle.get(&direct_method_handle::MEMBER)?;
    let kind = Some(member_name::kind_of(member)).filter(|kind| *kind > PUT_STATIC)?;
    let method = target_of(member);
    let owner = code.may_keep(method.class)?;
    if Prototype::of(handle.get(&method_handle::TYPE)?)? != code.site || method.is_static() != (kind == INVOKE_STATIC) {
        return None;
    }
    let invoke = match kind {
        INVOKE_STATIC => InvokeKind::Static,
        _ if method.is_constructor() => {
            let made = Some(owner).filter(|owner| *owner == code.site.result && !owner.is(access::ABSTRACT))?;
            let made = code.class.class_constant(made);
            code.class.emit_all([New(made), Dup]);
            InvokeKind::Special
        }
        _ => {
            let receiver = code.site.parameters.first().copied().filter(|receiver| receiver.is_subtype_of(owner))?;
            code.require_instance(0, receiver);
            match kind {
                INVOKE_SPECIAL if !method.binds_directly() => return None,
                _ if owner.is_interface() => InvokeKind::Interface,
                _ => InvokeKind::Virtual,
            }
        }
    };
    for parameter in 0..code.site.parameters.len() {
        code.load(parameter);
    }
    code.class.call(invoke, owner, method);
    Some(())
}
