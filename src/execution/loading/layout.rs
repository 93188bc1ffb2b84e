//! Building a class's metadata: where its fields go, its methods, and its mirror.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicUsize};

use rvm_abi::layout::object::{ALIGNMENT, HEADER_SIZE};
use rvm_abi::layout::{ClassHeader, MethodHeader};
use rvm_classfile::{ClassFile, Code, FieldType, Member, access};

use super::tables::{self, Vtable};
use crate::base::config::config;
use crate::base::memory::{AtomicPtr, Bytes, Ptr, Slice};
use crate::execution::runtime::Throws;
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::{
    Class, ClassRef, Field, InitState, LoaderRef, Method, ModuleRef, PackageRef, Shape, Signature, Source, StorageRef,
};
use crate::objects::thread::Thread;

pub struct Blueprint<'a> {
    pub file: &'a ClassFile<'a>,
    /// A lasting copy of the file's bytes.
    pub bytes: Bytes,
    pub hidden_name: Option<Bytes>,
    pub storage: StorageRef,
    pub loader: LoaderRef,
    pub package: PackageRef,
    pub superclass: Option<ClassRef>,
    pub interfaces: &'a [ClassRef],
}

/// A class with no members, for the builders to fill in.
pub fn blank_class(name: Bytes, storage: StorageRef, loader: LoaderRef, package: PackageRef) -> Class {
    Class {
        header: ClassHeader::default(),
        instance_size: 0,
        reference_offsets: Slice::EMPTY,
        shape: Shape::Plain,
        state: AtomicU8::new(InitState::Loaded as u8),
        access: 0,
        storage,
        name_bytes: name,
        source: Source::default(),
        loader,
        package,
        superclass: None,
        interfaces: Slice::EMPTY,
        interface_table: Slice::EMPTY,
        fields: Slice::EMPTY,
        methods: Slice::EMPTY,
        resolved: Slice::EMPTY,
        static_reference_offsets: Slice::EMPTY,
        mirror_size: jdk::release().mirror_statics_offset,
        fields_end: HEADER_SIZE as u32,
        vtable_len: 0,
        depth: 0,
        hidden: false,
        magic: false,

        has_final_fields: false,
        provenance: AtomicU16::new(0),
        has_constrained_methods: Default::default(),
        is_unrequested: AtomicBool::new(false),
        is_known_to_application: AtomicBool::new(false),
        prediction: AtomicPtr::empty(),
        hashes_taken: AtomicU32::new(0),
        array_class: AtomicPtr::empty(),
        nest_host: AtomicPtr::empty(),
        version_of: None,
        revision: AtomicPtr::empty(),
        initializer: AtomicUsize::new(0),
    }
}

pub fn build(thread: &Thread, blueprint: &Blueprint<'_>) -> Throws<ClassRef> {
    let &Blueprint { file, bytes, storage, loader, superclass, .. } = blueprint;
    let arena = &storage.arena;
    let offsets = arena.copy(&file.offsets);
    let pool = rvm_classfile::ConstantPool::new(&bytes, &offsets);
    // SAFETY: the name is part of `bytes`, which last as long as the class.
    let name = blueprint.hidden_name.unwrap_or(unsafe { Bytes::borrowed(pool.class_name(file.this_class)) });
    let signatures: Vec<_> = file
        .methods
        .iter()
        .map(|method| Signature::new(pool.utf8(method.name), pool.utf8(method.descriptor)))
        .collect();
    let vtable = Vtable::plan(thread, blueprint, &signatures)?;

    let mut class = blank_class(name, storage, loader, blueprint.package);
    class.source = source_of(file, bytes, offsets);
    class.set_access(file.access);
    class.superclass = superclass;
    class.interfaces = arena.copy(blueprint.interfaces);
    class.resolved = arena.defaults(offsets.len());
    class.vtable_len = vtable.len();
    class.depth = superclass.map_or(0, |parent| parent.depth + 1);
    class.hidden = blueprint.hidden_name.is_some();
    if class.hidden {
        class.header.flags |= ClassHeader::HIDDEN;
    }
    class.magic = superclass.is_some_and(|parent| parent.magic)
        || loader.is_boot() && &*name == jdk::MAGIC_ACCESSOR.name.as_bytes();
    class.shape = jdk::special_shape(&name).or(superclass.map(|parent| parent.shape)).unwrap_or(Shape::Plain);
    class.has_final_fields =
        file.fields.iter().any(|field| field.access & (access::FINAL | access::STATIC) == access::FINAL);
    // An empty `finalize`, like `Object`'s, needs no call.
    let finalize = jdk::object::FINALIZE.signature();
    let own_finalizer = file.methods.iter().zip(&signatures).find(|(method, own)| {
        own.key == finalize.key && own.name == finalize.name && method.access & (access::STATIC | access::PRIVATE) == 0
    });
    let has_finalizer = own_finalizer.map_or(superclass.is_some_and(|parent| parent.has_finalizer()), |(method, _)| {
        pool.attributes(method.attributes).get(b"Code").is_none_or(|code| Code::parse(code).bytecode.len() > 1)
    });

    class.header.has_finalizer = (has_finalizer && config().finalization).into();
    let class = arena.put_with_prefix(vtable.len() as usize * size_of::<u32>(), |address| {
        // SAFETY: the class is about to be written there, and nothing follows this pointer until it is.
        let this: ClassRef = unsafe { Ptr::at(address) };
        lay_out_fields(&mut class, this, file);
        let methods = file.methods.iter().zip(&signatures).enumerate();
        class.methods = arena.collect(
            methods.map(|(index, (method, signature))| new_method(this, method, signature.key, vtable.index_of(index))),
        );
        let inherited = superclass.map_or([0; _], |parent| parent.header.display);
        let depth = (!class.is_interface()).then_some(usize::from(class.depth));
        tables::set_display(&mut class, this, inherited, depth);
        tables::set_interfaces(&mut class);
        class
    });
    vtable.fill(class);
    class.resolved[usize::from(file.this_class)].store(class.address(), Relaxed);
    Ok(class)
}

/// A version of `original` from a file with the same schema, whose `methods` are in the original's order. It has no
/// vtable and no mirror.
pub fn build_version(original: ClassRef, storage: StorageRef, file: &ClassFile<'_>, methods: &[Member]) -> ClassRef {
    let arena = &storage.arena;
    let mut class = blank_class(original.name_bytes, storage, original.loader, original.package);
    class.version_of = Some(original);
    class.source = source_of(file, arena.copy(file.bytes).into(), arena.copy(&file.offsets));
    class.resolved = arena.defaults(file.offsets.len());
    class.resolved[usize::from(file.this_class)].store(original.address(), Relaxed);
    class.set_access(original.access);
    class.set_state(InitState::Linked);
    class.superclass = original.superclass;
    class.interfaces = original.interfaces;
    class.interface_table = original.interface_table;
    class.header.display = original.header.display;
    class.header.interface_mask = original.header.interface_mask;
    class.shape = original.shape;
    class.magic = original.magic;
    class.has_final_fields = original.has_final_fields;
    arena.put_with_prefix(0, |address| {
        // SAFETY: the class is about to be written there, and nothing follows this pointer until it is.
        let this: ClassRef = unsafe { Ptr::at(address) };
        let fields = file.fields.iter().zip(original.fields.iter());
        class.fields =
            arena.collect(fields.map(|(new, old)| Field { offset: old.offset, ..new_field(this, file, new) }));
        let methods = methods.iter().zip(original.methods.iter());
        class.methods = arena.collect(methods.map(|(new, old)| new_method(this, new, old.key, old.vtable_index)));
        class
    })
}

fn source_of(file: &ClassFile<'_>, bytes: Bytes, offsets: Slice<u32>) -> Source {
    let &ClassFile { attributes, this_class, major_version, .. } = file;
    Source { bytes, offsets, attributes_offset: attributes, this_class, major_version }
}

fn new_method(class: ClassRef, member: &Member, key: u16, vtable_index: u32) -> Method {
    Method {
        header: MethodHeader {
            entry: AtomicUsize::new(rvm_jit::INTERPRET_STUB),
            register_entry: AtomicU32::new(rvm_jit::REGISTER_STUB as u32),
            ..MethodHeader::default()
        },
        binding: AtomicU32::new(0),
        prepared_code: AtomicPtr::empty(),
        class,
        key,
        attributes_offset: member.attributes,
        vtable_index,
        name_index: member.name,
        descriptor_index: member.descriptor,
        access: member.access,
        packed_summary: AtomicU16::new(0),
        traits: AtomicU8::new(0),
        overriding: AtomicU8::new(0),
    }
}

/// It has no offset yet.
fn new_field(class: ClassRef, file: &ClassFile<'_>, member: &Member) -> Field {
    Field {
        class,
        name_index: member.name,
        descriptor_index: member.descriptor,
        access: member.access,
        ty: FieldType::of(file.pool().utf8(member.descriptor)).unwrap_or(FieldType::Reference),
        offset: 0,
        attributes_offset: member.attributes,
    }
}

fn lay_out_fields(class: &mut Class, this: ClassRef, file: &ClassFile<'_>) {
    let arena = &class.storage.arena;
    let mut fields: Vec<Field> = file.fields.iter().map(|field| new_field(this, file, field)).collect();

    let mut end = class.superclass.map_or(class.fields_end, |parent| parent.fields_end);
    let mut references = class.superclass.map_or(Vec::new(), |parent| parent.reference_offsets.to_vec());
    let inherited = references.len();
    for &(_, ty) in jdk::injected_fields(class.name()) {
        references.extend((ty == FieldType::Reference).then_some(end));
        end += ty.size() as u32;
    }
    class.fields_end = pack(fields.iter_mut().filter(|field| !field.is_static()), end, &mut references);
    class.instance_size = class.fields_end.next_multiple_of(ALIGNMENT as u32);
    assert!(
        class.shape != Shape::Mirror || class.instance_size <= jdk::release().mirror_statics_offset,
        "this JDK's Class is too large"
    );
    class.reference_offsets = match class.superclass {
        Some(parent) if parent.shape == Shape::Plain && matches!(class.shape, Shape::Reference(_)) => {
            references.retain(|&offset| offset != jdk::reference::REFERENT.offset());
            arena.copy(&references)
        }
        Some(parent) if references.len() == inherited => parent.reference_offsets,
        _ => arena.copy(&references),
    };

    references.clear();
    let statics_end = pack(fields.iter_mut().filter(|field| field.is_static()), class.mirror_size, &mut references);
    class.mirror_size = statics_end.next_multiple_of(ALIGNMENT as u32);
    class.static_reference_offsets = arena.copy(&references);
    class.fields = arena.collect(fields);
}

/// Gives fields aligned offsets from `end`, always taking the widest that fits there, and returns the new end.
fn pack<'a>(fields: impl Iterator<Item = &'a mut Field>, mut end: u32, references: &mut Vec<u32>) -> u32 {
    let mut fields: Vec<_> = fields.collect();
    fields.sort_by_key(|field| std::cmp::Reverse(field.ty.size()));
    // As on HotSpot, an object starts with a primitive if it has one. Libraries find `AccessibleObject.override` so.
    if end == HEADER_SIZE as u32
        && let Some(index) = fields.iter().position(|field| field.ty != FieldType::Reference)
    {
        let first = fields.remove(index);
        first.offset = end;
        end += first.ty.size() as u32;
    }
    let mut groups: Vec<_> = fields
        .chunk_by_mut(|a, b| a.ty.size() == b.ty.size())
        .map(|group| (group[0].ty.size() as u32, group.iter_mut()))
        .collect();
    while groups.iter().any(|(_, group)| group.len() > 0) {
        let fitting = groups.iter_mut().filter(|(size, _)| end.is_multiple_of(*size));
        let Some(field) = fitting.into_iter().find_map(|(_, group)| group.next()) else {
            end += 1;
            continue;
        };
        field.offset = end;
        references.extend((field.ty == FieldType::Reference).then_some(end));
        end += field.ty.size() as u32;
    }
    end
}

/// Makes the `java.lang.Class` of a class that has none yet.
pub fn create_mirror(class: ClassRef) -> Ref {
    // SAFETY: the layout has worked out the mirror's size.
    let mirror = unsafe { class.storage.new_pinned(jdk::CLASS.get(), class.mirror_size as usize, None) };
    mirror.set(&jdk::class::METADATA, class.address() as i32);
    // The marker may come upon the mirror as soon as anything refers to it.
    std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
    mirror.set(&jdk::class::COMPONENT_TYPE, class.element().map(|element| element.mirror()));
    if jdk::class::MODIFIERS.exists() {
        let modifiers = class.modifiers();
        mirror.set(&jdk::class::MODIFIERS, modifiers);
        class.header.modifiers.store(u32::from(modifiers) | ClassHeader::HAS_MODIFIERS, Relaxed);
        mirror.set(&jdk::class::IS_PRIMITIVE, class.is_primitive());
    }
    if let Some(superclass) = class.superclass.filter(|_| !class.is_interface()) {
        class.header.superclass_mirror.store(superclass.mirror().address() as u32, Relaxed);
    }
    class.header.mirror.store(mirror.address() as u32, Relaxed);
    complete_mirror(class);
    mirror
}

/// Gives a mirror its loader and module. An adopted class needs this again, as do those older than `java.base`.
pub fn complete_mirror(class: ClassRef) {
    class.mirror().set(&jdk::class::LOADER, class.loader.object());
    class.mirror().set(&jdk::class::MODULE, class.module().object());
}

impl ModuleRef {
    /// Ties the module to its `java.lang.Module`.
    pub fn bind(self, object: Ref) {
        *self.cell.lock() = Some(self.loader.storage.new_cell_address(object));
        object.set(&jdk::module::METADATA, self.address() as i32);
    }

    /// The module that a `java.lang.Module` stands for, unless it is a named one not yet defined.
    pub fn of(object: Ref) -> Option<Self> {
        // This binds the loader's unnamed module.
        super::loader_of(object.get(&jdk::module::LOADER));
        // SAFETY: `bind` alone writes this field, and the object keeps the module's loader alive.
        unsafe { Ptr::new(object.get(&jdk::module::METADATA) as u32) }
    }
}
