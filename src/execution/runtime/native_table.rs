//! The table through which every tier calls natives. The linker fills it with the functions that `#[native]` marks.

use std::sync::LazyLock;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Acquire;

use hashbrown::HashTable;
use rvm_abi::calls::NativeFn;
use rvm_abi::layout::map;

use crate::base::memory::spread;
use crate::execution::redefinition;
use crate::execution::runtime::Throws;
use crate::objects::jdk::Releases;
use crate::objects::metadata::{MethodRef, Signature};
use crate::objects::thread::Thread;

pub struct Native {
    pub class: &'static str,
    pub name: &'static str,
    pub descriptor: &'static str,
    pub releases: Releases,
    pub has_receiver: bool,
    pub entry: NativeFn,
    /// The same without a frame, for a function that needs no thread. It fails where `entry` would throw.
    pub leaf: Option<NativeFn>,
}

#[linkme::distributed_slice]
pub static NATIVES: [Native];

/// The index of the native that calls a method's C function. Zero means no native, and Rust's follow.
pub const JNI_INDEX: u32 = 1;

const FIRST_INDEX: u32 = 2;

fn table_entry(index: u32) -> *mut NativeFn {
    assert!((index as usize) < map::NATIVES.len() / size_of::<NativeFn>());
    (map::NATIVES.start as *mut NativeFn).wrapping_add(index as usize)
}

/// Fills in the table through which every tier calls natives.
pub fn install(jni: Jni) {
    JNI.get_or_init(|| jni);
    let entries = [jni.call].into_iter().chain(NATIVES.iter().map(|native| native.entry));
    for (index, entry) in (JNI_INDEX..).zip(entries) {
        // SAFETY: the table is reserved memory, and no Java code is running yet.
        unsafe { table_entry(index).write(entry) };
    }
}

#[inline]
pub fn entry(index: u32) -> NativeFn {
    // SAFETY: a method holds only indices that `install` has filled.
    unsafe { table_entry(index).read() }
}

/// The leaf of the native that a method is bound to.
pub fn leaf(method: MethodRef) -> Option<NativeFn> {
    NATIVES[method.header.native.load(Acquire).checked_sub(FIRST_INDEX)? as usize].leaf
}

/// The index of the Rust function that implements or replaces a method.
pub fn find(method: MethodRef) -> Option<u32> {
    if !method.class.is_trusted() || method.is_changed() {
        return None;
    }
    find_by_name(method).or_else(|| find_by_name(redefinition::wrapper_of(method)?))
}

fn find_by_name(method: MethodRef) -> Option<u32> {
    static BY_KEY: LazyLock<HashTable<(u16, u16)>> = LazyLock::new(|| {
        let mut table = HashTable::with_capacity(NATIVES.len());
        for (index, native) in (0..).zip(NATIVES).filter(|(_, native)| native.releases.include_current()) {
            let key = Signature::new(native.name.as_bytes(), native.descriptor.as_bytes()).key;
            table.insert_unique(spread(key.into()), (key, index), |&(key, _)| spread(key.into()));
        }
        table
    });
    let binds = |&(key, index): &(u16, u16)| {
        let native = &NATIVES[usize::from(index)];
        key == method.key
            && [native.class, native.name, native.descriptor].map(str::as_bytes)
                == [method.class.name(), method.name(), method.descriptor()]
    };
    let &(_, index) = BY_KEY.find(spread(method.key.into()), binds)?;
    assert_ne!(NATIVES[usize::from(index)].has_receiver, method.is_static(), "the receiver of {method}");
    Some(FIRST_INDEX + u32::from(index))
}

/// The index of a native that serves generated methods, whatever their descriptors.
pub fn find_by_class(class: &str) -> Option<u32> {
    (FIRST_INDEX..).zip(NATIVES).find(|(_, native)| native.class == class).map(|(index, _)| index)
}

/// How native methods that are not in the table reach their C functions.
#[derive(Clone, Copy)]
pub struct Jni {
    pub call: NativeFn,
    /// Finds a method's C function.
    pub bind: fn(&Thread, MethodRef) -> Throws<()>,
}

static JNI: OnceLock<Jni> = OnceLock::new();

pub fn bind_to_c(thread: &Thread, method: MethodRef) -> Throws<()> {
    (JNI.get().expect("installed at boot").bind)(thread, method)?;
    method.bind_native(JNI_INDEX);
    Ok(())
}
