//! Decides what the word after the options names, and sets the properties through which the JDK learns of it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::options::{Mode, Options};
use super::{Result, class_path, concat};
use crate::base::config::{Entry, Program};
use crate::lifecycle::launcher::error;
use crate::objects::jdk::releases::FeatureRelease;

/// The class path that an option or the environment gives.
pub fn class_path(options: &mut Options) -> Option<OsString> {
    options.class_path.take().or_else(|| Some(class_path::expand_wildcards(&env::var_os("CLASSPATH")?)))
}

/// `None` if no program was named.
pub fn resolve(options: &mut Options) -> Result<Option<Program>> {
    let Some(target) = options.target.take() else {
        if options.request.is_some() {
            return Ok(None);
        }
        return match options.mode {
            Some(Mode::Jar) => Err(error!("-jar needs a jar file")),
            Some(Mode::Source) => Err(error!("--source needs a source file")),
            _ => Ok(None),
        };
    };
    let mut arguments = std::mem::take(&mut options.arguments);
    let given = class_path(options);
    let or_here = |given: Option<OsString>| given.unwrap_or_else(|| ".".into());
    let ends_with = |suffix: &str| target.as_bytes().ends_with(suffix.as_bytes());

    let (entry, class_path) = match options.mode {
        Some(Mode::Jar) => {
            Path::new(&target).metadata().map_err(|cause| error!("cannot read {}: {cause}", target.display()))?;
            (Entry::Jar(target.clone()), target.clone())
        }
        Some(Mode::Module) => {
            let module = target.as_bytes().split(|&byte| byte == b'/').next().unwrap_or_default();
            options.set_property("jdk.module.main", OsStr::from_bytes(module));
            (Entry::Module(target.clone()), given.unwrap_or_default())
        }
        Some(Mode::Source) => (Entry::Source, given.unwrap_or_default()),
        None if ends_with(".java") && Path::new(&target).exists() => (Entry::Source, or_here(given)),
        None if ends_with(".class") => {
            let (name, root) = class_path::locate(target.as_ref())?;
            let class_path = given.map_or_else(|| root.clone().into(), |rest| concat([&root, &":", &rest]));
            (Entry::Class(name.into()), class_path)
        }
        None if ends_with(".jar") && Path::new(&target).is_file() => {
            return Err(error!("{0} is a jar; run it with `rvm -jar {0}`", target.display()));
        }
        None => (Entry::Class(target.clone()), or_here(given)),
    };

    if let Entry::Source = entry {
        arguments.insert(0, target);
        options.add_numbered("jdk.module.addmods", "ALL-DEFAULT".as_ref());
        options.vm_arguments.push("--add-modules=ALL-DEFAULT".into());
    }
    options.set_property("java.class.path", &class_path);
    Ok(Some(Program { entry, arguments }))
}

/// Sets the properties that say how the program was launched, which depend on the JDK.
pub fn describe(options: &mut Options, program: &Program, release: &FeatureRelease) {
    let mut command: OsString = match &program.entry {
        Entry::Class(name) | Entry::Jar(name) | Entry::Module(name) => name.clone(),
        Entry::Source => {
            for (name, value) in release.source_properties {
                options.set_property(name, value.as_ref());
            }
            release.source_launcher.into()
        }
    };
    for argument in &program.arguments {
        command.push(" ");
        command.push(argument);
    }
    options.set_property("sun.java.command", &command);
    options.set_property("sun.java.launcher", "SUN_STANDARD".as_ref());
}
