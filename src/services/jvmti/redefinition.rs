//! Changing classes, as they are loaded and afterwards.

use std::ffi::CString;

use super::abi::{Error, In, Out, Status};
use super::agents::{Phase, phase};
use super::capabilities::can;
use super::classes::class_of;
use super::environment::Env;
use super::events::{call_back, in_scope, reference};
use crate::execution::debugging::{self, EventKind, Point, thread_id};
use crate::execution::redefinition::{self, ClassFileEvent, Refusal, Transformer};
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;
use crate::services::jni::references::Object;

/// Whether it can retransform is settled when the agent first enables the event.
struct Hook {
    env: Env,
    can_retransform: bool,
}

pub fn show_class_files(env: Env) {
    if !std::mem::replace(&mut env.state.lock().transforms_classes, true) {
        redefinition::add_transformer(Box::leak(Box::new(Hook { env, can_retransform: env.has(can::RETRANSFORM) })));
    }
}

impl Transformer for Hook {
    fn can_retransform(&self) -> bool {
        self.can_retransform
    }

    fn transform(&self, thread: &Thread, event: &ClassFileEvent<'_>, bytes: &[u8]) -> Option<Vec<u8>> {
        let id = matches!(phase(), Phase::Start | Phase::Live).then(|| thread_id(thread))?;
        let function = self.env.state.lock().callback(EventKind::ClassFileLoad, id)?;
        let name = event.name.and_then(|name| CString::new(name).ok());
        let (mut new_len, mut new_bytes) = (0i32, std::ptr::null_mut::<u8>());
        in_scope(thread, || {
            let arguments = [
                reference(thread, event.redefined.map(|class| class.mirror())),
                reference(thread, event.loader.object()),
                name.as_ref().map_or(0, |name| name.as_ptr() as u64),
                reference(thread, event.protection_domain.load()),
                bytes.len() as u64,
                bytes.as_ptr() as u64,
                &raw mut new_len as u64,
                &raw mut new_bytes as u64,
            ];
            call_back(thread, self.env, function, &arguments);
        });
        // SAFETY: the agent has got that many bytes from `Allocate`, and leaves them to the VM.
        (!new_bytes.is_null()).then(|| unsafe {
            let copy = std::slice::from_raw_parts(new_bytes, new_len.max(0) as usize).to_vec();
            libc::free(new_bytes.cast());
            copy
        })
    }
}

#[repr(C)]
pub struct Definition {
    class: Object,
    len: i32,
    bytes: In<u8>,
}

/// A class that has changed loses its breakpoints.
fn conclude(thread: &Thread, classes: &[ClassRef], outcome: Result<(), Refusal>) -> Status {
    outcome.map_err(|refusal| Error::numbered(refusal as u32))?;
    let is_lost = |point, _| matches!(point, Point::Break(method, _) if classes.contains(&method.holder()));
    thread.stop_the_world(|world| debugging::remove_points(world, is_lost));
    Ok(())
}

pub extern "C" fn redefine(env: Env, count: i32, given: In<Definition>) -> Status {
    env.with(can::REDEFINE)?.run(|thread| {
        let mut definitions = Vec::new();
        // SAFETY: each array has the length that comes with it.
        unsafe {
            for Definition { class, len, bytes } in given.slice(count)? {
                definitions.push((class_of(*class)?, bytes.slice(*len)?));
            }
        }
        let classes: Vec<ClassRef> = definitions.iter().map(|&(class, _)| class).collect();
        conclude(thread, &classes, redefinition::redefine(thread, &definitions))
    })
}

pub extern "C" fn retransform(env: Env, count: i32, given: In<Object>) -> Status {
    env.with(can::RETRANSFORM)?.run(|thread| {
        // SAFETY: the array has that length.
        let classes = unsafe { given.slice(count) }?.iter().map(|&class| class_of(class));
        let classes: Vec<ClassRef> = classes.collect::<Result<_, _>>()?;
        conclude(thread, &classes, redefinition::retransform(thread, &classes))
    })
}

pub extern "C" fn is_modifiable(env: Env, class: Object, result: Out<bool>) -> Status {
    env.run(|_| result.set(redefinition::is_modifiable(class_of(class)?)))
}
