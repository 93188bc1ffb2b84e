//! What an HPROF file says: names, classes and stack traces, and then the heap. An object's ID is its address.

use std::io;
use std::time::{SystemTime, UNIX_EPOCH};

use hashbrown::HashMap;
use rvm_classfile::{FieldType, access, attribute};

use super::output::Output;
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, FieldRef, Shape, StorageRef};
use crate::objects::thread::{Frame, Thread, World};
use crate::services::diagnostics::objects::{self, Holder};

mod record {
    pub const NAME: u8 = 0x01;
    pub const CLASS: u8 = 0x02;
    pub const FRAME: u8 = 0x04;
    pub const TRACE: u8 = 0x05;
    pub const END: u8 = 0x2c;
}

mod part {
    pub const GLOBAL_ROOT: u8 = 0x01;
    pub const FRAME_ROOT: u8 = 0x03;
    pub const NATIVE_STACK_ROOT: u8 = 0x04;
    pub const CLASS_ROOT: u8 = 0x05;
    pub const THREAD_ROOT: u8 = 0x08;
    pub const CLASS: u8 = 0x20;
    pub const INSTANCE: u8 = 0x21;
    pub const OBJECT_ARRAY: u8 = 0x22;
    pub const PRIMITIVE_ARRAY: u8 = 0x23;
}

const ID_SIZE: usize = 8;
/// A large array is not copied whole.
const BYTES_AT_ONCE: usize = 64 << 10;
/// The trace with no frames, which every object names as where it was allocated. Each thread's follows.
const NO_TRACE: u32 = 1;
/// The static field through which a storage's first class holds the storage's constants.
const CONSTANTS: &[u8] = b"<resolved_references>";

struct Dump<'w> {
    world: &'w World,
    out: Output,
    names: HashMap<Vec<u8>, u64>,
    /// Numbered from one.
    classes: HashMap<ClassRef, u32>,
    first_classes: HashMap<StorageRef, ClassRef>,
    threads: Vec<&'w Thread>,
}

/// Returns the size of the file.
pub fn write(world: &World, out: Output) -> io::Result<u64> {
    let threads = world.threads.iter().copied().filter(|thread| thread.published_object().is_some()).collect();
    let mut dump =
        Dump { world, out, names: HashMap::new(), classes: HashMap::new(), first_classes: HashMap::new(), threads };
    dump.out.bytes(b"JAVA PROFILE 1.0.2\0");
    dump.out.u32(ID_SIZE as u32);
    dump.out.id(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64);

    // Some readers need every class before the first instance.
    let mut classes = Vec::new();
    objects::for_each_object(world, |object| classes.extend(described_class(object)));
    classes.sort_unstable_by_key(|class| class.address());
    classes.iter().for_each(|&class| dump.declare_class(class));
    dump.write_traces();
    classes.iter().for_each(|&class| dump.write_class(class));
    objects::for_each_object(world, |object| dump.write_object(object));
    dump.write_roots();
    dump.out.record(record::END, 0);
    dump.out.finish()
}

/// The mirror of a primitive type is written as a plain instance.
fn described_class(object: Ref) -> Option<ClassRef> {
    (object.class().shape == Shape::Mirror).then(|| ClassRef::from_mirror(object)).filter(|class| !class.is_primitive())
}

fn id_of(object: impl Into<Option<Ref>>) -> u64 {
    object.into().map_or(0, |object| objects::visible(object).address() as u64)
}

fn type_tag(ty: FieldType) -> u8 {
    match ty {
        FieldType::Reference => 2,
        FieldType::Boolean => 4,
        FieldType::Char => 5,
        FieldType::Float => 6,
        FieldType::Double => 7,
        FieldType::Byte => 8,
        FieldType::Short => 9,
        FieldType::Int => 10,
        FieldType::Long => 11,
    }
}

fn size_of_value(ty: FieldType) -> usize {
    if ty == FieldType::Reference { ID_SIZE } else { ty.size() }
}

/// Its own first, then each superclass's.
fn instance_fields(class: ClassRef) -> impl Iterator<Item = FieldRef> {
    class.lineage().flat_map(|class| class.fields.pointers()).filter(|field| !field.is_static())
}

fn size_of_fields(class: ClassRef) -> u32 {
    instance_fields(class).map(|field| size_of_value(field.ty) as u32).sum()
}

impl Dump<'_> {
    /// A name must first be asked for before the heap begins.
    fn name(&mut self, text: &[u8]) -> u64 {
        let next = self.names.len() as u64 + 1;
        *self.names.entry_ref(text).or_insert_with(|| {
            self.out.record(record::NAME, ID_SIZE + text.len());
            self.out.id(next);
            self.out.bytes(text);
            next
        })
    }

    fn declare_class(&mut self, class: ClassRef) {
        for field in class.fields.iter() {
            self.name(field.name());
        }
        if !class.is_array() {
            self.first_classes.entry(class.storage).or_insert(class);
        }
        self.name(CONSTANTS);
        let (name, serial) = (self.name(class.name()), self.classes.len() as u32 + 1);
        self.classes.insert(class, serial);
        self.out.record(record::CLASS, 8 + 2 * ID_SIZE);
        self.out.u32(serial);
        self.out.id(id_of(class.mirror()));
        self.out.u32(NO_TRACE);
        self.out.id(name);
    }

    fn write_traces(&mut self) {
        self.write_trace(0, 0..0);
        let mut frames = 1;
        for (serial, thread) in (1..).zip(self.threads.clone()) {
            let first = frames;
            for frame in thread.frames() {
                self.write_frame(frames, frame);
                frames += 1;
            }
            self.write_trace(serial, first..frames);
        }
    }

    fn write_trace(&mut self, thread: u32, frames: std::ops::Range<u32>) {
        self.out.record(record::TRACE, 12 + frames.len() * ID_SIZE);
        for number in [NO_TRACE + thread, thread, frames.len() as u32] {
            self.out.u32(number);
        }
        frames.for_each(|frame| self.out.id(frame.into()));
    }

    fn write_frame(&mut self, id: u32, frame: Frame) {
        const UNKNOWN_LINE: i32 = -1;
        const NATIVE_LINE: i32 = -3;
        let (method, class) = (frame.method, frame.method.class);
        let file = class.attribute(b"SourceFile").map(|data| class.pool().utf8(attribute::index(data)));
        let names = [method.name(), method.descriptor(), file.unwrap_or(b"Unknown Source")].map(|text| self.name(text));
        let line = method.code().and_then(|code| code.line_number(class.pool(), frame.bci())).map(i32::from);
        self.out.record(record::FRAME, 8 + 4 * ID_SIZE);
        self.out.id(id.into());
        names.into_iter().for_each(|name| self.out.id(name));
        self.out.u32(self.classes.get(&method.holder()).copied().unwrap_or(0));
        self.out.u32(line.unwrap_or(if method.is(access::NATIVE) { NATIVE_LINE } else { UNKNOWN_LINE }) as u32);
    }

    fn write_value(&mut self, ty: FieldType, value: JavaValue) {
        let bits = if ty == FieldType::Reference { id_of(value.get::<Option<Ref>>()) } else { value.slot().0 };
        self.out.bytes(&bits.to_be_bytes()[size_of::<u64>() - size_of_value(ty)..]);
    }

    fn write_class(&mut self, class: ClassRef) {
        let mirror = class.mirror();
        self.out.part(part::CLASS);
        self.out.id(id_of(mirror));
        self.out.u32(NO_TRACE);
        let [signers, domain] = [&jdk::class::SIGNERS, &jdk::class::PROTECTION_DOMAIN].map(|field| mirror.get(field));
        for object in
            [class.superclass.map(|parent| parent.mirror()), class.loader.object(), signers, domain, None, None]
        {
            self.out.id(id_of(object));
        }
        self.out.u32(size_of_fields(class));
        // No entries of the constant pool follow.
        self.out.u16(0);

        let (statics, fields): (Vec<_>, Vec<_>) = class.fields.iter().partition(|field| field.is_static());
        let holds_constants = self.first_classes.get(&class.storage) == Some(&class);
        self.out.u16((statics.len() as u16).saturating_add(holds_constants.into()));
        for field in &statics {
            self.write_field(field.name(), field.ty);
            self.write_value(field.ty, field.read_static());
        }
        if holds_constants && statics.len() < u16::MAX.into() {
            self.write_field(CONSTANTS, FieldType::Reference);
            self.out.id(class.storage.address().into());
        }
        self.out.u16(fields.len() as u16);
        fields.iter().for_each(|field| self.write_field(field.name(), field.ty));
        if holds_constants {
            let constants: Vec<_> = objects::constants_of(class.storage).map(Some).collect();
            self.write_references(class.storage.address().into(), jdk::object_array(), constants.into_iter());
        }
    }

    fn write_field(&mut self, name: &[u8], ty: FieldType) {
        self.out.id(self.names[name]);
        self.out.u8(type_tag(ty));
    }

    fn write_object(&mut self, object: Ref) {
        let class = object.class();
        match class.shape {
            Shape::Array(FieldType::Reference) => self.write_references(id_of(object), class, object.references()),
            Shape::Array(ty) => {
                let length = self.begin_array(part::PRIMITIVE_ARRAY, id_of(object), ty, object.length());
                self.out.u8(type_tag(ty));
                if ty == FieldType::Byte {
                    return object.elements::<u8>().chunks(BYTES_AT_ONCE).for_each(|bytes| self.out.bytes(bytes));
                }
                for element in (0..length).filter_map(|index| object.element(index)) {
                    self.write_value(ty, element.read(false));
                }
            }
            _ if described_class(object).is_some() => {}
            _ => {
                self.out.part(part::INSTANCE);
                self.out.id(id_of(object));
                self.out.u32(NO_TRACE);
                self.out.id(id_of(class.mirror()));
                self.out.u32(size_of_fields(class));
                instance_fields(class).for_each(|field| self.write_value(field.ty, field.read(object)));
            }
        }
    }

    fn write_references(&mut self, id: u64, class: ClassRef, elements: impl ExactSizeIterator<Item = Option<Ref>>) {
        let length = self.begin_array(part::OBJECT_ARRAY, id, FieldType::Reference, elements.len());
        self.out.id(id_of(class.mirror()));
        elements.take(length).for_each(|element| self.out.id(id_of(element)));
    }

    /// Returns how many of the elements a record has room for.
    fn begin_array(&mut self, tag: u8, id: u64, ty: FieldType, length: usize) -> usize {
        let header = ID_SIZE + 8 + if ty == FieldType::Reference { ID_SIZE } else { 1 };
        let length = length.min((u32::MAX as usize - 1 - header) / size_of_value(ty));
        self.out.sized_part(tag, header + length * size_of_value(ty));
        self.out.id(id);
        self.out.u32(NO_TRACE);
        self.out.u32(length as u32);
        length
    }

    fn write_root(&mut self, tag: u8, object: Ref, details: &[u32]) {
        self.out.part(tag);
        self.out.id(id_of(object));
        details.iter().for_each(|&detail| self.out.u32(detail));
    }

    fn write_roots(&mut self) {
        let serials: HashMap<*const Thread, u32> =
            self.threads.iter().map(|&it| std::ptr::from_ref(it)).zip(1..).collect();
        for (serial, object) in (1..).zip(self.threads.clone().iter().filter_map(|thread| thread.published_object())) {
            self.write_root(part::THREAD_ROOT, object, &[serial, NO_TRACE + serial]);
        }
        let serial_of = |thread: &Thread| serials.get(&std::ptr::from_ref(thread)).copied();
        objects::for_each_root(self.world, |object, holder| match holder {
            Holder::Thread(thread) if thread.published_object() == Some(object) => {}
            Holder::Thread(thread) if serial_of(thread).is_some() => {
                self.write_root(part::NATIVE_STACK_ROOT, object, serial_of(thread).as_slice());
            }
            Holder::Frame(thread, depth) if serial_of(thread).is_some() => {
                self.write_root(part::FRAME_ROOT, object, &[serial_of(thread).unwrap_or_default(), depth as u32]);
            }
            // The two words are the ID of the reference itself.
            _ => self.write_root(part::GLOBAL_ROOT, object, &[0, 0]),
        });
        let permanent: Vec<ClassRef> = self.classes.keys().copied().filter(|class| class.storage.permanent).collect();
        permanent.into_iter().for_each(|class| self.write_root(part::CLASS_ROOT, class.mirror(), &[]));
    }
}
