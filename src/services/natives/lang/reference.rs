//! `java.lang.ref`: the hand-over from the collector to the JDK's reference handler.

use rvm_macros::native;

use crate::base::config::config;
use crate::gc::references;
use crate::objects::heap::Ref;
use crate::objects::jdk::reference::REFERENT;
use crate::objects::thread::Thread;

#[native("java/lang/ref/Reference.getAndClearReferencePendingList()Ljava/lang/ref/Reference;")]
fn take_pending(_: &Thread) -> Option<Ref> {
    references::take_pending()
}

#[native("java/lang/ref/Reference.hasReferencePendingList()Z")]
fn has_pending(_: &Thread) -> bool {
    references::has_pending()
}

#[native("java/lang/ref/Reference.waitForReferencePendingList()V")]
fn wait_for_pending(thread: &Thread) {
    references::wait_for_pending(thread);
}

#[native(
    "java/lang/ref/Reference.refersTo0(Ljava/lang/Object;)Z",
    "java/lang/ref/PhantomReference.refersTo0(Ljava/lang/Object;)Z"
)]
fn refers_to(_: &Thread, this: Ref, object: Option<Ref>) -> bool {
    this.get(&REFERENT) == object
}

/// Only later updates have it.
#[native("java/lang/ref/Reference.get0()Ljava/lang/Object;")]
fn referent(_: &Thread, this: Ref) -> Option<Ref> {
    this.get(&REFERENT)
}

#[native("java/lang/ref/Reference.clear0()V", "java/lang/ref/PhantomReference.clear0()V" since 25)]
fn clear(_: &Thread, this: Ref) {
    this.set(&REFERENT, None);
}

#[native("java/lang/ref/Finalizer.isFinalizationEnabled()Z" since 21)]
fn is_finalization_enabled(_: &Thread) -> bool {
    config().finalization
}

/// A notice for HotSpot's flight recorder.
#[native("java/lang/ref/Finalizer.reportComplete(Ljava/lang/Object;)V" since 21)]
fn note_finalized(_: &Thread, _object: Option<Ref>) {}
