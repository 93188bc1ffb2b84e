//! Modules. The JDK's own code changes them.

use hashbrown::HashSet;

use super::abi::{Error, Out, Status, give_array, local_references, require};
use super::classes::class_of;
use super::environment::Env;
use crate::execution::{loading, runtime};
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk::debugging::modules;
use crate::objects::jdk::{self, KnownMethod, exceptions};
use crate::objects::metadata::{LoaderRef, registry};
use crate::objects::thread::Thread;
use crate::services::jni::env::Text;
use crate::services::jni::references::Object;

pub extern "C" fn get_all(env: Env, count: Out<i32>, array: Out<*mut Object>) -> Status {
    env.run(|thread| {
        let built_in = jdk::debugging::built_in_loaders().map(|object| loading::loader_of(Some(object)));
        let loaders: HashSet<LoaderRef> = registry().classes().map(|class| class.loader).chain(built_in).collect();
        let modules: HashSet<_> = (loaders.iter())
            .flat_map(|loader| {
                loader.packages().into_iter().map(|package| package.module).chain([loader.unnamed_module()])
            })
            .collect();
        give_array(local_references(thread, modules.iter().filter_map(|module| module.object())), &count, &array)
    })
}

pub extern "C" fn get_named(env: Env, loader: Object, package: Text, result: Out<Object>) -> Status {
    env.run(|thread| {
        let is_loader = loader.get().is_none_or(|object| jdk::CLASS_LOADER.is_supertype_of(object.class()));
        require(is_loader, Error::ILLEGAL_ARGUMENT)?;
        let package =
            loading::loader_of(loader.get()).find_package(package.get().ok_or(Error::NULL_POINTER)?.to_bytes());
        let module = package.map(|package| package.module).filter(|module| module.name.is_some());
        result.set(Object::local(thread, module.and_then(|module| module.object())))
    })
}

fn module_of(given: Object) -> Result<Ref, Error> {
    let object = given.get().ok_or(Error::NULL_POINTER)?;
    require(jdk::MODULE.is_supertype_of(object.class()), Error::INVALID_MODULE).map(|()| object)
}

/// An unnamed module needs no change.
fn change(thread: &Thread, method: &KnownMethod, module: Object, rest: &[JavaValue]) -> Status {
    let module = module_of(module)?;
    if module.get(&jdk::module::NAME).is_some() && method.call(thread, &[&[module.into()], rest].concat()).is_err() {
        let is_misuse = runtime::exception_is(thread, &exceptions::ILLEGAL_ARGUMENT);
        return Err(if is_misuse { Error::ILLEGAL_ARGUMENT } else { Error::INTERNAL });
    }
    Ok(())
}

pub extern "C" fn add_reads(env: Env, module: Object, other: Object) -> Status {
    env.run(|thread| change(thread, &modules::ADD_READS, module, &[module_of(other)?.into()]))
}

pub extern "C" fn add_package<const OPENS: bool>(env: Env, module: Object, package: Text, other: Object) -> Status {
    env.run(|thread| {
        let package = runtime::new_string_from_utf8(thread, package.get().ok_or(Error::NULL_POINTER)?.to_bytes())?;
        let method = if OPENS { &modules::ADD_OPENS } else { &modules::ADD_EXPORTS };
        change(thread, method, module, &[package.into(), module_of(other)?.into()])
    })
}

pub extern "C" fn add_uses(env: Env, module: Object, service: Object) -> Status {
    env.run(|thread| change(thread, &modules::ADD_USES, module, &[class_of(service)?.mirror().into()]))
}

pub extern "C" fn add_provides(env: Env, module: Object, service: Object, provider: Object) -> Status {
    env.run(|thread| {
        let classes = [class_of(service)?, class_of(provider)?].map(|class| class.mirror().into());
        change(thread, &modules::ADD_PROVIDES, module, &classes)
    })
}

pub extern "C" fn is_modifiable(env: Env, module: Object, result: Out<bool>) -> Status {
    env.run(|_| module_of(module).and_then(|_| result.set(true)))
}
