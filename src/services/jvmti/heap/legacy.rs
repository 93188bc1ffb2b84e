//! The heap functions of JVMTI 1.0.

use std::ops::ControlFlow::{self, Break, Continue};

use super::graph::{Edge, Visitor, traverse};
use super::walk::Tagger;
use crate::gc;
use crate::objects::heap::Ref;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;
use crate::services::jni::references::Object;
use crate::services::jvmti::abi::{Error, Status, require};
use crate::services::jvmti::capabilities::can;
use crate::services::jvmti::classes::class_of;
use crate::services::jvmti::environment::Env;
use crate::services::jvmti::members::MethodId;

const ABORT: i32 = 0;
const CONTINUE: i32 = 1;
const TAGGED: i32 = 1;
const UNTAGGED: i32 = 2;
/// What `Edge::kind` has more than the number of a root here.
const ROOT_KINDS: i32 = 20;

type OnObject = extern "C" fn(i64, i64, &mut i64, usize) -> i32;
type OnRoot = extern "C" fn(i32, i64, i64, &mut i64, usize) -> i32;
type OnLocal = extern "C" fn(i32, i64, i64, &mut i64, i64, i32, MethodId, i32, usize) -> i32;
type OnReference = extern "C" fn(i32, i64, i64, &mut i64, i64, i32, usize) -> i32;

#[derive(Clone, Copy)]
struct Callbacks {
    root: Option<OnRoot>,
    local: Option<OnLocal>,
    reference: Option<OnReference>,
    data: usize,
}

struct Walk<'a>(Tagger<'a>, Callbacks);

impl Visitor for Walk<'_> {
    fn reference(&mut self, edge: Edge, referrer: Option<Ref>, object: Ref) -> ControlFlow<(), bool> {
        let Self(tagger, Callbacks { root, local, reference, data }) = self;
        let verdict = match (edge, referrer) {
            (Edge::Local { thread, depth, frame, slot }, _) => local.map(|callback| {
                let (thread_tag, method) = (tagger.tag(thread), MethodId::of(frame.method));
                tagger.show(object, |class_tag, size, tag| {
                    callback(edge.kind() - ROOT_KINDS, class_tag, size, tag, thread_tag, depth, method, slot, *data)
                })
            }),
            (_, None) => root.map(|callback| {
                tagger.show(object, |class_tag, size, tag| {
                    callback(edge.kind() - ROOT_KINDS, class_tag, size, tag, *data)
                })
            }),
            (_, Some(referrer)) => reference.map(|callback| {
                let (kind, index) = match edge {
                    Edge::Field(index) | Edge::StaticField(index) | Edge::Element(index) => (edge.kind(), index),
                    Edge::Superclass => (Edge::Class.kind(), -1),
                    _ => (edge.kind(), -1),
                };
                let referrer_tag = tagger.tag(referrer);
                tagger.show(object, |class_tag, size, tag| {
                    callback(kind, class_tag, size, tag, referrer_tag, index, *data)
                })
            }),
        };
        match verdict.unwrap_or(CONTINUE) {
            ABORT => Break(()),
            verdict => Continue(verdict == CONTINUE && reference.is_some()),
        }
    }
}

fn follow(env: Env, start: Object, callbacks: Callbacks) -> Status {
    env.with(can::TAG_OBJECTS)?.run(|thread| {
        thread.stop_the_world(|world| {
            traverse(world, start.get(), &mut Walk(Tagger { thread, tags: &mut env.tags.lock() }, callbacks));
        });
        Ok(())
    })
}

pub extern "C" fn follow_from_object(env: Env, start: Object, reference: Option<OnReference>, data: usize) -> Status {
    require(start.bits() != 0, Error::INVALID_OBJECT)?;
    require(reference.is_some(), Error::NULL_POINTER)?;
    follow(env, start, Callbacks { root: None, local: None, reference, data })
}

pub extern "C" fn follow_from_roots(
    env: Env,
    root: Option<OnRoot>,
    local: Option<OnLocal>,
    reference: Option<OnReference>,
    data: usize,
) -> Status {
    follow(env, Object::default(), Callbacks { root, local, reference, data })
}

fn visit(
    env: Env,
    thread: &Thread,
    class: Option<ClassRef>,
    filter: i32,
    callback: Option<OnObject>,
    data: usize,
) -> Status {
    let callback = callback.ok_or(Error::NULL_POINTER)?;
    gc::with_live_objects(thread, |_, objects| {
        let mut tagger = Tagger { thread, tags: &mut env.tags.lock() };
        for object in objects.filter(|object| class.is_none_or(|class| object.is_instance_of(class))) {
            let is_wanted = filter & if tagger.tag(object) != 0 { TAGGED } else { UNTAGGED } != 0;
            if is_wanted && tagger.show(object, |class_tag, size, tag| callback(class_tag, size, tag, data)) == ABORT {
                break;
            }
        }
    });
    Ok(())
}

pub extern "C" fn iterate(env: Env, filter: i32, callback: Option<OnObject>, data: usize) -> Status {
    env.with(can::TAG_OBJECTS)?.run(|thread| visit(env, thread, None, filter, callback, data))
}

pub extern "C" fn iterate_instances(
    env: Env,
    class: Object,
    filter: i32,
    callback: Option<OnObject>,
    data: usize,
) -> Status {
    env.with(can::TAG_OBJECTS)?.run(|thread| visit(env, thread, Some(class_of(class)?), filter, callback, data))
}
