//! Throwing and catching from C.

use std::io::Write;

use jni_sys::{JNI_ERR, JNI_OK};
use rvm_classfile::text;

use super::env::{Env, Text};
use super::references::Object;
use crate::base::output;
use crate::execution::runtime;
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::services::natives::signals;

pub extern "C" fn throw(env: Env, exception: Object) -> i32 {
    env.run(|thread| {
        let Ok(exception) = exception.non_null(thread) else { return JNI_ERR };
        runtime::throw_object(thread, exception);
        JNI_OK
    })
}

pub extern "C" fn throw_new(env: Env, class: Object, message: Text) -> i32 {
    env.run(|thread| {
        let message = message.get().map(|message| text::display(message.to_bytes()));
        let Ok(class) = class.class(thread) else { return JNI_ERR };
        runtime::throw_new(thread, class, message.as_deref(), None);
        JNI_OK
    })
}

pub extern "C" fn occurred(env: Env) -> Object {
    env.run(|thread| Object::local(thread, thread.exception()))
}

pub extern "C" fn check(env: Env) -> bool {
    env.run(|thread| thread.exception().is_some())
}

pub extern "C" fn clear(env: Env) {
    env.run(|thread| thread.take_exception());
}

pub extern "C" fn describe(env: Env) {
    env.run(|thread| {
        let Some(exception) = thread.take_exception() else { return };
        let name = thread.object().and_then(|object| object.get(&jdk::thread::NAME));
        output::print(&format!("Exception in thread \"{}\" ", name.map(Ref::to_text).unwrap_or_default()));
        _ = jdk::throwable::PRINT_STACK_TRACE.call(thread, &[exception.into()]);
        thread.take_exception();
    });
}

pub extern "C" fn fatal_error(env: Env, message: Text) -> ! {
    _ = writeln!(std::io::stdout(), "FATAL ERROR in native method: {}", text::display(message.bytes()));
    signals::die(Some(env.thread()))
}
