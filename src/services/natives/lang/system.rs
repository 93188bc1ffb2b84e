//! `System`, `Runtime` and `Shutdown`.

use rvm_macros::native;

use crate::base::config::config;
use crate::execution::runtime;
use crate::gc;
use crate::objects::heap::Ref;
use crate::objects::heap::spaces::SPACES;
use crate::objects::jdk;
use crate::objects::thread::Thread;

#[native("java/lang/System.setIn0(Ljava/io/InputStream;)V")]
fn set_in(_: &Thread, stream: Option<Ref>) {
    jdk::SYSTEM.get().mirror().set(&jdk::system::IN, stream);
}

#[native("java/lang/System.setOut0(Ljava/io/PrintStream;)V")]
fn set_out(_: &Thread, stream: Option<Ref>) {
    jdk::SYSTEM.get().mirror().set(&jdk::system::OUT, stream);
}

#[native("java/lang/System.setErr0(Ljava/io/PrintStream;)V")]
fn set_err(_: &Thread, stream: Option<Ref>) {
    jdk::SYSTEM.get().mirror().set(&jdk::system::ERR, stream);
}

#[native("java/lang/Runtime.availableProcessors()I")]
fn processors(_: &Thread, _this: Ref) -> i32 {
    config().processors as i32
}

#[native("java/lang/Runtime.freeMemory()J")]
fn free_memory(_: &Thread, _this: Ref) -> i64 {
    let spaces = SPACES.lock();
    (spaces.capacity() - spaces.used()) as i64
}

#[native("java/lang/Runtime.totalMemory()J")]
fn total_memory(_: &Thread, _this: Ref) -> i64 {
    SPACES.lock().capacity() as i64
}

#[native("java/lang/Runtime.maxMemory()J")]
fn max_memory(_: &Thread, _this: Ref) -> i64 {
    SPACES.lock().max_heap as i64
}

#[native("java/lang/Runtime.gc()V")]
fn collect(thread: &Thread, _this: Ref) {
    if config().explicit_gc {
        gc::collect(thread, gc::Cause::Requested);
    }
}

/// A notice to the VM, which has nothing to do until `halt0`.
#[native("java/lang/Shutdown.beforeHalt()V")]
fn before_halt(_: &Thread) {}

#[native("java/lang/Shutdown.halt0(I)V")]
fn halt(thread: &Thread, status: i32) {
    runtime::exit(thread, status)
}
