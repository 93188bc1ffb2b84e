//! `Continuation` and `VirtualThread`.

use rvm_macros::native;

use crate::execution::runtime::{Throws, continuations, throw};
use crate::objects::heap::{Handle, Ref};
use crate::objects::thread::continuation::take_unblocked;
use crate::objects::thread::{Thread, is_debuggable};

/// A debugger suspends OS threads, and edits frames on their stacks. For it, the JDK gives each virtual thread one.
#[native("jdk/internal/vm/ContinuationSupport.isSupported0()Z" since 21)]
fn is_supported(_: &Thread) -> bool {
    !is_debuggable()
}

#[native("jdk/internal/vm/Continuation.enterSpecial(Ljdk/internal/vm/Continuation;ZZ)V" since 21)]
fn enter(thread: &Thread, continuation: Handle<'_>, is_resumed: bool, is_virtual_thread: bool) -> Throws<()> {
    continuations::enter(thread, continuation, is_resumed, is_virtual_thread)
}

/// Its caller gets zero when the continuation is resumed.
#[native("jdk/internal/vm/Continuation.doYield()I" since 21)]
fn give_way(thread: &Thread) -> Throws<i32> {
    // SAFETY: this is that native.
    unsafe { continuations::yield_now(thread) }.map(|reason| reason as i32)
}

#[native("jdk/internal/vm/Continuation.isPinned0(Ljdk/internal/vm/ContinuationScope;)I" since 21)]
fn pinned_reason(thread: &Thread, scope: Option<Ref>) -> i32 {
    for mount in thread.mounts() {
        if let Some(reason) = thread.pinned(mount) {
            return reason as i32;
        }
        if mount.scope() == scope {
            break;
        }
    }
    0
}

#[native("jdk/internal/vm/Continuation.pin()V" since 21)]
fn pin(thread: &Thread) -> Throws<()> {
    let Some(mount) = thread.mount() else { return Ok(()) };
    let Some(pins) = mount.pins.get().checked_add(1) else { throw!(thread, ILLEGAL_STATE, "pin overflow") };
    mount.pins.set(pins);
    Ok(())
}

#[native("jdk/internal/vm/Continuation.unpin()V" since 21)]
fn unpin(thread: &Thread) -> Throws<()> {
    let Some(mount) = thread.mount() else { return Ok(()) };
    let Some(pins) = mount.pins.get().checked_sub(1) else { throw!(thread, ILLEGAL_STATE, "not pinned") };
    mount.pins.set(pins);
    Ok(())
}

#[native("java/lang/VirtualThread.takeVirtualThreadListToUnblock()Ljava/lang/VirtualThread;" since 25)]
fn unblocked(thread: &Thread) -> Option<Ref> {
    take_unblocked(thread)
}

/// These report to JVMTI's agents. One that asks to hear of virtual threads has them run without continuations.
#[native("java/lang/VirtualThread.notifyJvmtiStart()V" since 21, "java/lang/VirtualThread.notifyJvmtiEnd()V" since 21)]
fn report_life(_this: Ref) {}

#[native(
    "java/lang/VirtualThread.notifyJvmtiMount(Z)V" since 21,
    "java/lang/VirtualThread.notifyJvmtiUnmount(Z)V" since 21,
    "java/lang/VirtualThread.notifyJvmtiHideFrames(Z)V" since 21 before 25
)]
fn report_transition(_this: Ref, _hides_frames: bool) {}

#[native("java/lang/VirtualThread.notifyJvmtiDisableSuspend(Z)V" since 25)]
fn report_critical_section(_is_entered: bool) {}

/// An event for the flight recorder, which rvm does not have.
#[native("java/lang/VirtualThread.postPinnedEvent(Ljava/lang/String;)V" since 25)]
fn report_pinning(_: &Thread, _operation: Option<Ref>) {}
