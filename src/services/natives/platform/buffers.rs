//! Memory that the VM lends to the JDK as direct buffers: the module image and performance counters.

use std::path::Path;

use rvm_macros::native;

use crate::base::config::config;
use crate::execution::loading::image::image;
use crate::execution::runtime::Throws;
use crate::objects::heap::Ref;
use crate::objects::jdk::library::direct_byte_buffer;
use crate::objects::jdk::stack::SCOPED_MEMORY_ACCESS;
use crate::objects::thread::Thread;

/// A `ByteBuffer` over memory that it does not own.
///
/// # Safety
/// `capacity` bytes at `address` must stay valid for as long as Java code uses the buffer.
pub unsafe fn new_direct_buffer(thread: &Thread, address: usize, capacity: i32) -> Throws<Ref> {
    let address = (address as i64).into();
    if direct_byte_buffer::NEW.exists() {
        direct_byte_buffer::NEW.construct(thread, &[address, capacity.into()])
    } else {
        direct_byte_buffer::NEW_WITH_LONG_CAPACITY.construct(thread, &[address, i64::from(capacity).into()])
    }
}

/// Sharing the VM's mapping lets the JDK's loaders define its classes in place.
#[native("jdk/internal/jimage/NativeImageBuffer.getNativeMap(Ljava/lang/String;)Ljava/nio/ByteBuffer;")]
fn mapped_image(thread: &Thread, path: Ref) -> Throws<Option<Ref>> {
    let bytes = image().bytes;
    if Path::new(&path.to_text()) != config().java_home.join("lib/modules") {
        return Ok(None);
    }
    let Ok(capacity) = i32::try_from(bytes.len()) else { return Ok(None) };
    // SAFETY: the image is never unmapped, and the JDK only reads it.
    unsafe { new_direct_buffer(thread, bytes.as_ptr() as usize, capacity) }.map(Some)
}

/// All that the initialiser does is load the library that `mapped_image` stands in for.
#[native("jdk/internal/jimage/NativeImageBuffer.<clinit>()V")]
fn skip_image_library(_: &Thread) {}

#[native("jdk/internal/perf/Perf.createLong(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;")]
fn new_counter(thread: &Thread, _this: Ref, _name: Ref, _variability: i32, _units: i32, value: i64) -> Throws<Ref> {
    let address = Box::into_raw(Box::new(value)) as usize;
    // SAFETY: the box is never freed.
    unsafe { new_direct_buffer(thread, address, size_of::<i64>() as i32) }
}

#[native("jdk/internal/perf/Perf.createByteArray(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;")]
fn new_text_counter(
    thread: &Thread,
    _this: Ref,
    _name: Ref,
    _variability: i32,
    _units: i32,
    value: Ref,
    length: i32,
) -> Throws<Ref> {
    let mut bytes = value.elements::<u8>().to_vec();
    bytes.resize(bytes.len().max(length.max(0) as usize), 0);
    let address = bytes.leak().as_mut_ptr() as usize;
    // SAFETY: the bytes are never freed, and there are at least `length` of them.
    unsafe { new_direct_buffer(thread, address, length) }
}

#[native(
    "jdk/internal/misc/ScopedMemoryAccess.closeScope0(Ljdk/internal/misc/ScopedMemoryAccess$Scope;Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z" before 21
)]
fn close_shared_scope(thread: &Thread, _this: Ref, _scope: Ref, _error: Ref) -> bool {
    await_scoped_accesses(thread);
    true
}

#[native("jdk/internal/misc/ScopedMemoryAccess.closeScope0(Ljdk/internal/foreign/MemorySessionImpl;)Z" since 21 before 25)]
fn try_to_close_session(thread: &Thread, _this: Ref, _session: Ref) -> bool {
    await_scoped_accesses(thread);
    true
}

#[native(
    "jdk/internal/misc/ScopedMemoryAccess.closeScope0(Ljdk/internal/foreign/MemorySessionImpl;Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V" since 25
)]
fn close_session(thread: &Thread, _this: Ref, _session: Ref, _error: Ref) {
    await_scoped_accesses(thread);
}

/// A scope that is closing already refuses new accesses, so it is closed once each thread has been seen outside one.
fn await_scoped_accesses(thread: &Thread) {
    let class = SCOPED_MEMORY_ACCESS.get();
    let is_accessing = |other: &&Thread| {
        other.frames().any(|frame| frame.method.holder() == class && frame.method.name().ends_with(b"Internal"))
    };
    let mut accessing: Vec<_> = thread.stop_the_world(|world| {
        // Optimised code may have checked the scope before a loop.
        crate::execution::tiering::optimising::invalidate_running(world);
        world.threads.iter().copied().filter(is_accessing).collect()
    });
    while !accessing.is_empty() {
        thread.blocking(std::thread::yield_now);
        thread.stop_the_world(|world| accessing.retain(|other| world.threads.contains(other) && is_accessing(other)));
    }
}
