//! The JDK's questions about HotSpot's optional features, and its calls to prepare them.

use rvm_macros::native;

use crate::base::config::config;
use crate::objects::heap::Ref;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

/// A Rust native is bound when its class is loaded, so there is nothing to register.
#[native(
    "java/lang/Class.registerNatives()V",
    "java/lang/ClassLoader.registerNatives()V",
    "java/lang/System.registerNatives()V",
    "java/lang/Thread.registerNatives()V",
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

#[native("jdk/internal/platform/CgroupMetrics.isUseContainerSupport()Z")]
fn respects_containers(_: &Thread) -> bool {
    config().container_support
}

/// rvm neither reads nor writes a class-data sharing archive.
#[native(
    "jdk/internal/misc/CDS.isDumpingClassList0()Z",
    "jdk/internal/misc/CDS.isDumpingArchive0()Z",
    "jdk/internal/misc/CDS.isSharingEnabled0()Z"
)]
fn uses_archive(_: &Thread) -> bool {
    false
}

/// The class finds its archived fields null, and computes them.
#[native("jdk/internal/misc/CDS.initializeFromArchive(Ljava/lang/Class;)V")]
fn initialize_from_archive(_: &Thread, _class: Ref) {}

/// Zero means that no archive is being written.
#[native("jdk/internal/misc/CDS.getRandomSeedForDumping()J")]
fn archive_seed(_: &Thread) -> i64 {
    0
}
