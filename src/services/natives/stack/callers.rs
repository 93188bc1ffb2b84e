//! Who is calling, for access checks, the security manager and scoped values.

use rvm_classfile::access;
use rvm_macros::native;

use crate::execution::runtime::reflection::is_relay;
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::Ref;
use crate::objects::jdk::stack::{
    ACCESS_CONTEXT, ACCESS_CONTROLLER, PROTECTION_DOMAIN, access_context, access_controller,
};
use crate::objects::jdk::{self, reflect};
use crate::objects::metadata::{ClassRef, MethodRef};
use crate::objects::thread::{Frame, Thread};
use crate::services::natives::reflect::new_class_array;

/// The methods on the stack below the native's own, newest first.
fn callers(thread: &Thread) -> impl Iterator<Item = MethodRef> {
    thread.current_frames().skip(1).map(|frame| frame.method)
}

/// # Safety
/// The local must hold a live reference.
unsafe fn reference_in(frame: Frame, local: u16) -> Option<Ref> {
    // SAFETY: the caller vouches for it.
    unsafe { Ref::new(frame.peek_reference(frame.method.frame_shape().local(local))?.0 as usize) }
}

#[native("jdk/internal/reflect/Reflection.getCallerClass()Ljava/lang/Class;")]
fn caller_class(thread: &Thread) -> Option<ClassRef> {
    callers(thread).skip(1).find(|method| !is_relay(*method)).map(|method| method.class)
}

#[native("java/lang/SecurityManager.getClassContext()[Ljava/lang/Class;" before 25)]
fn class_context(thread: &Thread, _this: Ref) -> Throws<Ref> {
    let methods = callers(thread).filter(|method| !is_relay(*method) && !method.is(access::NATIVE));
    new_class_array(thread, &methods.map(|method| method.class).collect::<Vec<_>>())
}

#[native("jdk/internal/misc/VM.latestUserDefinedLoader0()Ljava/lang/ClassLoader;")]
fn latest_user_loader(thread: &Thread) -> Option<Ref> {
    let is_accessor =
        |class| reflect::METHOD_ACCESSOR.is_supertype_of(class) || reflect::CONSTRUCTOR_ACCESSOR.is_supertype_of(class);
    let caller = callers(thread).find(|method| !method.class.loader.trusted && !is_accessor(method.class))?;
    caller.class.loader.object()
}

/// The protection domains down to the newest `doPrivileged`; null if that leaves nothing to check.
#[native("java/security/AccessController.getStackAccessControlContext()Ljava/security/AccessControlContext;" before 25)]
fn stack_context(thread: &Thread) -> Throws<Option<Ref>> {
    // SAFETY: it is asked only for the reference parameters of `executePrivileged`, which keeps them alive.
    let local = |frame: Frame, index| unsafe { reference_in(frame, index) };
    let controller = ACCESS_CONTROLLER.get();
    let is_privileged = |frame: &Frame| {
        frame.method.holder() == controller && frame.method.name() == access_controller::EXECUTE_PRIVILEGED
    };

    let privileged = thread.current_frames().find(is_privileged);
    let mirrors =
        thread.current_frames().take_while(|frame| !is_privileged(frame)).map(|frame| frame.method.class.mirror());
    let mirrors = mirrors.chain(privileged.and_then(|frame| local(frame, access_controller::CALLER_LOCAL)));
    let mut domains: Vec<Ref> = mirrors.filter_map(|mirror| mirror.get(&jdk::class::PROTECTION_DOMAIN)).collect();
    domains.dedup();
    let given = thread.root(privileged.and_then(|frame| local(frame, access_controller::CONTEXT_LOCAL)));
    if domains.is_empty() && privileged.is_some() && given.load().is_none() {
        return Ok(None);
    }

    let domains = if domains.is_empty() {
        None
    } else {
        Some(runtime::new_array_holding(thread, PROTECTION_DOMAIN.get(), domains)?)
    };
    let domains = thread.root(domains);
    let context = runtime::new_instance(thread, ACCESS_CONTEXT.initialized(thread)?)?;
    context.set(&access_context::DOMAINS, domains.load());
    context.set(&access_context::PRIVILEGED_CONTEXT, given.load());
    context.set(&access_context::IS_PRIVILEGED, privileged.is_some());
    context.set(&access_context::IS_AUTHORIZED, true);
    Ok(Some(context))
}

#[native("java/security/AccessController.getInheritedAccessControlContext()Ljava/security/AccessControlContext;" before 25)]
fn inherited_context(thread: &Thread) -> Option<Ref> {
    thread.current_object()?.get(&jdk::thread::INHERITED_CONTEXT)
}

#[native("java/lang/Thread.findScopedValueBindings()Ljava/lang/Object;" since 21)]
fn scoped_value_bindings(thread: &Thread) -> Option<Ref> {
    let binders = [jdk::THREAD.find(), jdk::SCOPED_VALUE_CARRIER.find()];
    let binds =
        |frame: &Frame| binders.contains(&Some(frame.method.holder())) && frame.method.name() == jdk::thread::RUN_WITH;
    let frame = thread.current_frames().find(binds)?;
    // SAFETY: the local is a reference parameter, which the method keeps alive until it has undone the bindings.
    unsafe { reference_in(frame, jdk::thread::BINDINGS_LOCAL) }
}

/// A hint against escape analysis, which being native achieves.
#[native("java/security/AccessController.ensureMaterializedForStackWalk(Ljava/lang/Object;)V" before 25, "java/lang/Thread.ensureMaterializedForStackWalk(Ljava/lang/Object;)V" since 21)]
fn materialize(_object: Option<Ref>) {}
