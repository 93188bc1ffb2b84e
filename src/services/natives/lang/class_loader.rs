//! Finding and defining classes on behalf of Java code.

use std::borrow::Cow;
use std::ops::Range;

use rvm_classfile::text;
use rvm_macros::native;

use crate::execution::loading::{self, Definition, Hidden, Origin, loader_of, resolve};
use crate::execution::runtime::{Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk::class_path::builtin_loader;
use crate::objects::jdk::library::{LOADER_SEARCH_PREFIXES, buffer, class_option};
use crate::objects::metadata::{ClassRef, Loader, Shape, registry};
use crate::objects::thread::Thread;

#[native("java/lang/Class.forName0(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;")]
fn for_name(
    thread: &Thread,
    name: Ref,
    initialize: bool,
    loader: Option<Ref>,
    caller: Option<ClassRef>,
) -> Throws<ClassRef> {
    if name.to_utf8().contains(&b'/') {
        throw!(thread, CLASS_NOT_FOUND, "{}", name.to_text());
    }
    let name = name.to_internal_name();
    let loader = loader_of(loader);
    let is_legal = name.starts_with(b"[") || rvm_classfile::descriptor::is_class_name(&name);
    let found = if is_legal { loading::find(thread, loader, &name)? } else { None };
    let Some(class) = found else { throw!(thread, CLASS_NOT_FOUND, "{}", text::display(&name)) };
    if let Some(caller) = caller {
        resolve::check_package_access(thread, loader, caller, class.innermost())?;
    }
    if initialize {
        class.initialize(thread)?;
    }
    Ok(class)
}

#[native("java/lang/ClassLoader.findBootstrapClass(Ljava/lang/String;)Ljava/lang/Class;")]
fn find_boot_class(thread: &Thread, name: Option<Ref>) -> Throws<Option<ClassRef>> {
    let Some(name) = name else { return Ok(None) };
    loading::find(thread, registry().boot_loader(), &name.to_internal_name())
}

#[native("java/lang/ClassLoader.findLoadedClass0(Ljava/lang/String;)Ljava/lang/Class;")]
fn find_loaded_class(thread: &Thread, this: Ref, name: Option<Ref>) -> Throws<Option<ClassRef>> {
    let Some(loader) = Loader::of(this) else { return Ok(None) };
    let Some(name) = name.map(Ref::to_internal_name) else { return Ok(None) };
    if let Some(class) = loader.find(&name) {
        return Ok(Some(class));
    }
    // A built-in loader asks this as the first step of loading the class, and need not go further if the answer is known.
    let is_loading = thread.frames().nth(2).is_some_and(|frame| builtin_loader::LOAD_CLASS_OR_NULL.is(frame.method));
    if is_loading { loading::built_in_answer(thread, loader, &name) } else { Ok(None) }
}

#[native(
    "java/lang/ClassLoader.defineClass1(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;"
)]
#[expect(clippy::too_many_arguments, reason = "the JDK's signature")]
fn define_from_array(
    thread: &Thread,
    loader: Option<Ref>,
    name: Option<Ref>,
    array: Ref,
    start: i32,
    length: i32,
    domain: Option<Ref>,
    source: Option<Ref>,
) -> Throws<ClassRef> {
    let bytes = copy_region(thread, array, start, length)?;
    define(thread, loader, name, &bytes, domain, source)
}

#[native(
    "java/lang/ClassLoader.defineClass2(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;IILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;"
)]
#[expect(clippy::too_many_arguments, reason = "the JDK's signature")]
fn define_from_direct_buffer(
    thread: &Thread,
    loader: Option<Ref>,
    name: Option<Ref>,
    direct: Ref,
    start: i32,
    length: i32,
    domain: Option<Ref>,
    source: Option<Ref>,
) -> Throws<ClassRef> {
    let (address, capacity) = (direct.get(&buffer::ADDRESS), direct.get(&buffer::CAPACITY));
    // SAFETY: the JDK passes only direct buffers, and this native's frame keeps the buffer and its memory.
    let memory = unsafe { std::slice::from_raw_parts(address as *const u8, capacity as usize) };
    let bytes = &memory[region(thread, memory.len(), start, length)?];
    // Bytes outside the module image are copied, since Java code could change them after they have been checked.
    let bytes = match loading::image::image().containing(bytes) {
        Some(in_image) => Cow::Borrowed(in_image),
        None => Cow::Owned(bytes.to_vec()),
    };
    define(thread, loader, name, &bytes, domain, source)
}

fn define(
    thread: &Thread,
    loader: Option<Ref>,
    name: Option<Ref>,
    bytes: &[u8],
    domain: Option<Ref>,
    source: Option<Ref>,
) -> Throws<ClassRef> {
    let name = name.map(Ref::to_internal_name);
    let source = is_searching(thread).then(|| source.map(Ref::to_text).unwrap_or_default());
    let definition =
        Definition::new(loader_of(loader), bytes, source.as_deref().map_or(Origin::Generated, Origin::Location));
    loading::define(thread, Definition { name: name.as_deref(), protection_domain: domain, ..definition })
}

#[native(
    "java/lang/ClassLoader.defineClass0(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BIILjava/security/ProtectionDomain;ZILjava/lang/Object;)Ljava/lang/Class;"
)]
#[expect(clippy::too_many_arguments, reason = "the JDK's signature")]
fn define_beside(
    thread: &Thread,
    _loader: Option<Ref>,
    lookup: ClassRef,
    name: Option<Ref>,
    array: Ref,
    start: i32,
    length: i32,
    domain: Option<Ref>,
    initialize: bool,
    options: i32,
    class_data: Option<Ref>,
) -> Throws<ClassRef> {
    let has = |option: i32| options & option != 0;
    let bytes = copy_region(thread, array, start, length)?;
    let name = name.map(Ref::to_internal_name);
    let domain = thread.root(domain);
    let class_data = thread.root(class_data);
    let nest_host = if has(class_option::NESTMATE) { Some(lookup.nest_host(thread)?) } else { None };
    let hidden = Hidden { nest_host, strong: has(class_option::STRONG), class_data: class_data.load() };
    let definition = Definition {
        name: name.as_deref(),
        protection_domain: domain.load(),
        hidden: has(class_option::HIDDEN).then_some(hidden),
        ..Definition::new(lookup.loader, &bytes, Origin::Generated)
    };
    let class = loading::define(thread, definition)?;
    let _loaded = thread.root(class.mirror());
    if initialize {
        class.initialize(thread)?;
    } else {
        class.link(thread)?;
    }
    Ok(class)
}

/// Whether a loader is looking for a class by name. If none is, the class being defined was generated, whatever
/// source it claims: cglib, for one, gives the location of its own jar.
fn is_searching(thread: &Thread) -> bool {
    let searches = |name: &[u8]| LOADER_SEARCH_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    thread.frames().any(|frame| frame.method.class.shape == Shape::Loader && searches(frame.method.name()))
}

fn copy_region(thread: &Thread, array: Ref, start: i32, length: i32) -> Throws<Vec<u8>> {
    let range = region(thread, array.length(), start, length)?;
    Ok(array.elements()[range].to_vec())
}

fn region(thread: &Thread, size: usize, start: i32, length: i32) -> Throws<Range<usize>> {
    let (first, count) = (start as u32 as usize, length as u32 as usize);
    if start >= 0 && length >= 0 && first + count <= size {
        return Ok(first..first + count);
    }
    if length < 0 {
        throw!(thread, ARRAY_INDEX_OUT_OF_BOUNDS);
    }
    let end = i64::from(start) + i64::from(length);
    throw!(thread, ARRAY_INDEX_OUT_OF_BOUNDS, "Array region {start}..{end} out of bounds for length {size}")
}
