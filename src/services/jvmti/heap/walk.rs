//! `FollowReferences` and `IterateThroughHeap`.

use std::ops::ControlFlow::{self, Break, Continue};

use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::FieldType;

use super::Tags;
use super::graph::{Edge, FieldIndices, Visitor, traverse};
use crate::gc;
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, Shape};
use crate::objects::thread::Thread;
use crate::services::jni::references::Object;
use crate::services::jvmti::abi::{Error, Status};
use crate::services::jvmti::capabilities::can;
use crate::services::jvmti::classes::class_of;
use crate::services::jvmti::environment::Env;
use crate::services::jvmti::members::MethodId;

const VISIT_OBJECTS: i32 = 0x100;
const ABORT: i32 = 0x8000;
/// The filters, each of which leaves such objects out.
const TAGGED: i32 = 0x4;
const UNTAGGED: i32 = 0x8;
const CLASS_TAGGED: i32 = 0x10;
const CLASS_UNTAGGED: i32 = 0x20;

/// A `jvmtiHeapReferenceInfo`, as words.
type Info = [u64; 8];

/// The start of a `jvmtiHeapCallbacks`.
#[repr(C)]
#[allow(clippy::type_complexity, reason = "the specification's signatures")]
pub struct Callbacks {
    object: Option<extern "C" fn(i64, i64, &mut i64, i32, usize) -> i32>,
    reference: Option<extern "C" fn(i32, Option<&Info>, i64, i64, i64, *mut i64, *mut i64, i32, usize) -> i32>,
    field: Option<extern "C" fn(i32, &Info, i64, &mut i64, u64, i32, usize) -> i32>,
    array: Option<extern "C" fn(i64, i64, &mut i64, i32, i32, usize, usize) -> i32>,
    string: Option<extern "C" fn(i64, i64, &mut i64, *const u16, i32, usize) -> i32>,
}

/// An agent's tags, for callbacks to read and change.
pub struct Tagger<'a> {
    pub thread: &'a Thread,
    pub tags: &'a mut Tags,
}

impl Tagger<'_> {
    pub fn class_tag(&self, object: Ref) -> i64 {
        self.tags.get(object.class().mirror())
    }

    pub fn tag(&self, object: Ref) -> i64 {
        self.tags.get(object)
    }

    /// Gives `callback` the tag of the object's class, its size and its own tag.
    pub fn show(&mut self, object: Ref, callback: impl FnOnce(i64, i64, &mut i64) -> i32) -> i32 {
        let mut tag = self.tags.get(object);
        let verdict = callback(self.class_tag(object), object.size() as i64, &mut tag);
        self.tags.set(self.thread, object, tag);
        verdict
    }
}

struct Walk<'a> {
    tagger: Tagger<'a>,
    filter: i32,
    class: Option<ClassRef>,
    callbacks: &'a Callbacks,
    data: usize,
}

fn control(verdict: i32) -> ControlFlow<(), bool> {
    if verdict & ABORT != 0 { Break(()) } else { Continue(verdict & VISIT_OBJECTS != 0) }
}

fn length(object: Ref) -> i32 {
    if object.class().is_array() { object.length() as i32 } else { -1 }
}

fn type_letter(ty: FieldType) -> i32 {
    b"ZBCSIJFD"[ty as usize].into()
}

impl Walk<'_> {
    fn admits(&self, object: Ref) -> bool {
        let own = if self.tagger.tag(object) != 0 { TAGGED } else { UNTAGGED };
        let of_class = if self.tagger.class_tag(object) != 0 { CLASS_TAGGED } else { CLASS_UNTAGGED };
        self.filter & (own | of_class) == 0 && self.class.is_none_or(|class| class == object.class())
    }

    fn info(&self, edge: Edge) -> Option<Info> {
        match edge {
            Edge::Field(index) | Edge::StaticField(index) | Edge::Element(index) => {
                Some([index as u64, 0, 0, 0, 0, 0, 0, 0])
            }
            Edge::Local { thread, depth, frame, slot } => {
                let (tag, id, method) =
                    (self.tagger.tag(thread), thread.get(&jdk::thread::ID), MethodId::of(frame.method));
                Some([tag as u64, id as u64, depth as u64, method.bits(), frame.bci().into(), slot as u64, 0, 0])
            }
            _ => None,
        }
    }
}

impl Visitor for Walk<'_> {
    fn reference(&mut self, edge: Edge, referrer: Option<Ref>, object: Ref) -> ControlFlow<(), bool> {
        let Some(callback) = self.callbacks.reference.filter(|_| self.admits(object)) else { return Continue(true) };
        let (info, data) = (self.info(edge), self.data);
        let referrer_class_tag = referrer.map_or(0, |referrer| self.tagger.class_tag(referrer));
        let mut referrer_tag = referrer.map_or(0, |referrer| self.tagger.tag(referrer));
        let verdict = self.tagger.show(object, |class_tag, size, tag| {
            let tag: *mut i64 = tag;
            let other = match referrer {
                None => std::ptr::null_mut(),
                Some(referrer) if referrer == object => tag,
                Some(_) => &raw mut referrer_tag,
            };
            callback(edge.kind(), info.as_ref(), class_tag, referrer_class_tag, size, tag, other, length(object), data)
        });
        if let Some(referrer) = referrer.filter(|&referrer| referrer != object) {
            self.tagger.tags.set(self.tagger.thread, referrer, referrer_tag);
        }
        control(verdict)
    }

    fn contents(&mut self, fields: &mut FieldIndices, object: Ref) -> ControlFlow<()> {
        if !self.admits(object) {
            return Continue(());
        }
        let (&Callbacks { field, array, string, .. }, data) = (self.callbacks, self.data);
        if let Some(callback) = field {
            let edge = if object.class().shape == Shape::Mirror { Edge::StaticField } else { Edge::Field };
            for (index, field) in fields.of(object).filter(|(_, field)| field.ty != FieldType::Reference) {
                let (info, value) = ([index as u64, 0, 0, 0, 0, 0, 0, 0], field.read(object).slot().0);
                control(self.tagger.show(object, |class_tag, _, tag| {
                    callback(edge(index).kind(), &info, class_tag, tag, value, type_letter(field.ty), data)
                }))?;
            }
        }
        if let Some((callback, ty)) = array.zip(object.element_type().filter(|&ty| ty != FieldType::Reference)) {
            control(self.tagger.show(object, |class_tag, size, tag| {
                callback(class_tag, size, tag, length(object), type_letter(ty), object.address() + ARRAY_ELEMENTS, data)
            }))?;
        }
        let is_text = || object.class() == jdk::STRING.get() && object.get(&jdk::string::VALUE).is_some();
        if let Some(callback) = string.filter(|_| is_text()) {
            let units = object.to_utf16();
            control(self.tagger.show(object, |class_tag, size, tag| {
                callback(class_tag, size, tag, units.as_ptr(), units.len() as i32, data)
            }))?;
        }
        Continue(())
    }
}

fn class_filter(class: Object) -> Result<Option<ClassRef>, Error> {
    (class.bits() != 0).then(|| class_of(class)).transpose()
}

pub extern "C" fn follow_references(
    env: Env,
    filter: i32,
    class: Object,
    start: Object,
    callbacks: Option<&Callbacks>,
    data: usize,
) -> Status {
    env.with(can::TAG_OBJECTS)?.run(|thread| {
        let (class, callbacks) = (class_filter(class)?, callbacks.ok_or(Error::NULL_POINTER)?);
        thread.stop_the_world(|world| {
            let tagger = Tagger { thread, tags: &mut env.tags.lock() };
            traverse(world, start.get(), &mut Walk { tagger, filter, class, callbacks, data });
        });
        Ok(())
    })
}

pub extern "C" fn iterate(env: Env, filter: i32, class: Object, callbacks: Option<&Callbacks>, data: usize) -> Status {
    env.with(can::TAG_OBJECTS)?.run(|thread| {
        let (class, callbacks) = (class_filter(class)?, callbacks.ok_or(Error::NULL_POINTER)?);
        _ = gc::with_live_objects(thread, |_, objects| {
            let tagger = Tagger { thread, tags: &mut env.tags.lock() };
            let (mut walk, mut fields) = (Walk { tagger, filter, class, callbacks, data }, FieldIndices::default());
            for object in objects {
                if let Some(callback) = callbacks.object.filter(|_| walk.admits(object)) {
                    control(
                        walk.tagger
                            .show(object, |class_tag, size, tag| callback(class_tag, size, tag, length(object), data)),
                    )?;
                }
                walk.contents(&mut fields, object)?;
            }
            Continue(())
        });
        Ok(())
    })
}
