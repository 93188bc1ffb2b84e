//! `Object` and `String`.

use std::time::Duration;

use rvm_macros::native;

use crate::execution::runtime::{self, Throws, monitors, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

#[native("java/lang/Object.getClass()Ljava/lang/Class;")]
fn class(_: &Thread, this: Ref) -> ClassRef {
    this.class()
}

#[native("java/lang/Object.hashCode()I", "java/lang/System.identityHashCode(Ljava/lang/Object;)I")]
fn identity_hash(thread: &Thread, object: Option<Ref>) -> i32 {
    object.map_or(0, |object| thread.identity_hash(object))
}

#[native("java/lang/Object.clone()Ljava/lang/Object;")]
fn clone(thread: &Thread, this: Ref) -> Throws<Ref> {
    if !jdk::CLONEABLE.is_supertype_of(this.class()) {
        throw!(thread, CLONE_NOT_SUPPORTED, "{}", this.class());
    }
    runtime::clone_object(thread, this)
}

#[native("java/lang/Object.notify()V")]
fn notify(thread: &Thread, this: Ref) -> Throws<()> {
    monitors::notify(thread, this, false)
}

#[native("java/lang/Object.notifyAll()V")]
fn notify_all(thread: &Thread, this: Ref) -> Throws<()> {
    monitors::notify(thread, this, true)
}

#[native("java/lang/Object.wait(J)V" before 21, "java/lang/Object.wait0(J)V" since 21)]
fn wait(thread: &Thread, this: Ref, millis: i64) -> Throws<()> {
    timeout(thread, millis)?;
    // SAFETY: this is that native.
    unsafe { runtime::continuations::wait(thread, this, millis as u64) }
}

pub(super) fn timeout(thread: &Thread, millis: i64) -> Throws<Duration> {
    let Ok(millis) = u64::try_from(millis) else { throw!(thread, ILLEGAL_ARGUMENT, "timeout value is negative") };
    Ok(Duration::from_millis(millis))
}

#[native("java/lang/String.intern()Ljava/lang/String;")]
fn intern(_: &Thread, this: Ref) -> Ref {
    this.intern()
}

#[native("java/lang/StringUTF16.isBigEndian()Z" before 25)]
fn is_big_endian(_: &Thread) -> bool {
    cfg!(target_endian = "big")
}
