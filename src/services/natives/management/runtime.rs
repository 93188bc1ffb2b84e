//! The runtime, class-loading and compilation beans, and which optional features the beans have.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use rvm_macros::native;
use tracing::Level;

use crate::base::config::config;
use crate::base::config::logs::Topic;
use crate::base::counters;
use crate::objects::heap::Ref;
use crate::objects::jdk::management::{VM_MANAGEMENT, supports};
use crate::objects::thread::Thread;

#[native("sun/management/VMManagementImpl.initOptionalSupportFields()V")]
fn declare_features(_: &Thread) {
    use supports::{
        ALLOCATED_BYTES, COMPILATION_TIME, DIAGNOSTIC_COMMANDS, MONITOR_USAGE, OTHERS_CPU_TIME, OWN_CPU_TIME,
        SYNCHRONIZER_USAGE,
    };
    for feature in [
        &ALLOCATED_BYTES,
        &COMPILATION_TIME,
        &DIAGNOSTIC_COMMANDS,
        &OWN_CPU_TIME,
        &OTHERS_CPU_TIME,
        &MONITOR_USAGE,
        &SYNCHRONIZER_USAGE,
    ] {
        VM_MANAGEMENT.get().mirror().set(feature, true);
    }
}

/// The bean declares this unsupported, and refuses to enable it.
#[native("sun/management/VMManagementImpl.isThreadContentionMonitoringEnabled()Z")]
fn is_contention_monitoring_enabled(_: &Thread, _this: Ref) -> bool {
    false
}

/// Whether a recording for HotSpot's AOT cache was under way. Only later updates have it.
#[native("sun/management/VMManagementImpl.endAOTRecording()Z" since 25)]
fn end_aot_recording(_: &Thread, _this: Ref) -> bool {
    false
}

#[native("sun/management/VMManagementImpl.getProcessId()I")]
fn process_id(_: &Thread, _this: Ref) -> i32 {
    std::process::id() as i32
}

#[native("sun/management/VMManagementImpl.getStartupTime()J")]
fn start_time(_: &Thread, _this: Ref) -> i64 {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    now.saturating_sub(counters::STARTED.elapsed()).as_millis() as i64
}

pub fn millis_since_start(time: Instant) -> i64 {
    (time - *counters::STARTED).as_millis() as i64
}

#[native("sun/management/VMManagementImpl.getUptime0()J")]
fn uptime(_: &Thread, _this: Ref) -> i64 {
    millis_since_start(Instant::now())
}

#[native("sun/management/VMManagementImpl.getTotalClassCount()J")]
fn classes_loaded(_: &Thread, _this: Ref) -> i64 {
    counters::CLASSES_LOADED.get() as i64
}

#[native("sun/management/VMManagementImpl.getUnloadedClassCount()J")]
fn classes_unloaded(_: &Thread, _this: Ref) -> i64 {
    counters::CLASSES_UNLOADED.get() as i64
}

#[native("sun/management/VMManagementImpl.getTotalCompileTime()J")]
fn compilation_time(_: &Thread, _this: Ref) -> i64 {
    counters::COMPILATIONS.total().as_millis() as i64
}

#[native("sun/management/VMManagementImpl.getVerboseClass()Z")]
fn logs_classes(_: &Thread, _this: Ref) -> bool {
    tracing::enabled!(target: "class", Level::INFO) || config().logs_topic(Topic::ClassLoad)
}

#[native("sun/management/VMManagementImpl.getVerboseGC()Z")]
fn logs_collections(_: &Thread, _this: Ref) -> bool {
    tracing::enabled!(target: "gc", Level::INFO) || config().logs_topic(Topic::Gc)
}
