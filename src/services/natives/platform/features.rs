//! The JDK's questions about HotSpot's optional features, and its calls to prepare them.

use rustix::fs::{StatVfs, StatVfsMountFlags};
use rvm_macros::native;

use crate::base::config::config;
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::Ref;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

/// A Rust native is bound when its class is loaded, so there is nothing to register.
#[native(
    "java/lang/Class.registerNatives()V",
    "java/lang/ClassLoader.registerNatives()V",
    "java/lang/System.registerNatives()V",
    "java/lang/Thread.registerNatives()V",
    "java/lang/VirtualThread.registerNatives()V" since 21,
    "jdk/internal/vm/Continuation.registerNatives()V" since 21,
    "jdk/internal/foreign/abi/NativeEntryPoint.registerNatives()V" since 21,
    "jdk/internal/foreign/abi/UpcallLinker.registerNatives()V" since 21,
    "jdk/internal/foreign/abi/UpcallStubs.registerNatives()V" since 21,
    "jdk/internal/misc/ScopedMemoryAccess.registerNatives()V",
    "jdk/internal/misc/VM.initialize()V",
    "jdk/internal/perf/Perf.registerNatives()V"
)]
fn register_natives(_: &Thread) {}

#[native("jdk/internal/vm/vector/VectorSupport.registerNatives()I")]
fn register_vector_natives(_: &Thread) -> i32 {
    0
}

/// No vector registers: the Vector API runs its plain Java code.
#[native("jdk/internal/vm/vector/VectorSupport.getMaxLaneCount(Ljava/lang/Class;)I")]
fn max_vector_lanes(_: &Thread, _element: ClassRef) -> i32 {
    -1
}

/// The Vector API asks only in order to choose a library of vector functions, which plain Java code does not call.
#[native("jdk/internal/vm/vector/VectorSupport.getCPUFeatures()Ljava/lang/String;" since 25)]
fn vector_features(thread: &Thread) -> Throws<Ref> {
    runtime::new_string(thread, "")
}

#[native("jdk/internal/misc/PreviewFeatures.isPreviewEnabled()Z" since 21)]
fn is_preview_enabled(_: &Thread) -> bool {
    config().enable_preview
}

/// `-XshowSettings:system` prints the limits of the control groups if this is true. As on `java`, a container is
/// known by their being mounted read-only.
#[native("jdk/internal/platform/CgroupMetrics.isContainerized0()Z" since 21)]
fn is_in_container(_: &Thread) -> bool {
    let is_read_only = |mount: StatVfs| mount.f_flag.contains(StatVfsMountFlags::RDONLY);
    config().container_support && rustix::fs::statvfs("/sys/fs/cgroup").is_ok_and(is_read_only)
}

#[native("jdk/internal/platform/CgroupMetrics.isUseContainerSupport()Z")]
fn respects_containers(_: &Thread) -> bool {
    config().container_support
}

/// rvm neither reads nor writes a class-data sharing archive.
#[native(
    "jdk/internal/misc/CDS.isDumpingClassList0()Z" before 25,
    "jdk/internal/misc/CDS.isDumpingArchive0()Z" before 25,
    "jdk/internal/misc/CDS.isSharingEnabled0()Z" before 25
)]
fn uses_archive(_: &Thread) -> bool {
    false
}

/// None of the bits that say how an archive is in use.
#[native("jdk/internal/misc/CDS.getCDSConfigStatus()I" since 25)]
fn archive_status(_: &Thread) -> i32 {
    0
}

/// The class finds its archived fields null, and computes them.
#[native("jdk/internal/misc/CDS.initializeFromArchive(Ljava/lang/Class;)V")]
fn initialize_from_archive(_: &Thread, _class: Ref) {}

/// Zero means that no archive is being written.
#[native("jdk/internal/misc/CDS.getRandomSeedForDumping()J")]
fn archive_seed(_: &Thread) -> i64 {
    0
}
