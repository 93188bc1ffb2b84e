//! Every native method of `java.base` has an implementation, or is listed as unsupported in the manual.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::process::Command;

use regex_lite::Regex;
use rvm_classfile::{ClassFile, access, text};

use super::{jdk_tool, output_of};
use crate::base::config::config;
use crate::execution::runtime::native_table::NATIVES;

/// The `JVM_*` functions that C code may call. The others throw.
const WORKING_EXPORTS: [&str; 12] = [
    "JVM_ActiveProcessorCount",
    "JVM_CurrentTimeMillis",
    "JVM_FindLibraryEntry",
    "JVM_IsStaticallyLinked",
    "JVM_IsSupportedJNIVersion",
    "JVM_LoadLibrary",
    "JVM_NanoTime",
    "JVM_NativePath",
    "JVM_RawMonitorCreate",
    "JVM_RawMonitorEnter",
    "JVM_RawMonitorExit",
    "JVM_UnloadLibrary",
];

/// Replaced methods that only some updates of a release have.
const IN_SOME_UPDATES: [(&str, &str); 2] =
    [("sun/security/provider/SHA3", "keccak"), ("java/lang/ref/Reference", "get0")];
/// Classes whose C functions are not found by name in those libraries. The first registers its own, and the second is
/// for the libffi linker, whose library few JDKs ship.
const BOUND_OTHERWISE: [&str; 2] = ["java/nio/MappedMemoryUtils", "jdk/internal/foreign/abi/fallback/LibFallback"];

struct Method {
    class: String,
    name: String,
    descriptor: String,
    access: u16,
}

fn methods_of_java_base() -> Vec<Method> {
    let folder = tempfile::tempdir().unwrap();
    let mut extract = jdk_tool("jimage");
    extract.args(["extract", "--include", "regex:/java.base/.*[.]class", "--dir"]).arg(folder.path());
    output_of(extract.arg(config().java_home.join("lib/modules")));
    let mut methods = Vec::new();
    for entry in walkdir::WalkDir::new(folder.path()) {
        let entry = entry.unwrap();
        if entry.file_type().is_dir() {
            continue;
        }
        let bytes = fs::read(entry.path()).unwrap();
        let file = ClassFile::parse(&bytes).unwrap();
        let string = |index| text::display(file.pool().utf8(index)).into_owned();
        methods.extend(file.methods.iter().map(|method| Method {
            class: text::display(file.name().unwrap()).into_owned(),
            name: string(method.name),
            descriptor: string(method.descriptor),
            access: method.access,
        }));
    }
    methods
}

/// Each JNI function of the module's libraries by its short name, and whether it does its own work.
fn c_functions() -> HashMap<String, bool> {
    let libraries =
        ["java", "jimage", "net", "nio", "zip"].map(|name| config().java_home.join(format!("lib/lib{name}.so")));
    let listing = output_of(Command::new("objdump").arg("-d").args(libraries));
    let label = Regex::new(r"^\S+ <(Java_\w+?)(__[A-Z_]\w*|__)?[@>]").unwrap();
    let import = Regex::new(r"<(JVM_\w+)@").unwrap();
    let function = |code: &str| {
        let does_work = import.captures_iter(code).all(|call| WORKING_EXPORTS.contains(&&call[1]));
        Some((label.captures(code)?[1].to_owned(), does_work))
    };
    listing.split("\n\n").filter_map(function).collect()
}

fn c_name(method: &Method) -> String {
    let mangle = |name: &str| name.replace('_', "_1").replace('$', "_00024").replace('/', "_");
    format!("Java_{}_{}", mangle(&method.class), mangle(&method.name))
}

#[test]
fn every_native_is_implemented_or_documented() {
    let manual = include_str!("../../docs/compatibility.md");
    let (methods, c_functions) = (methods_of_java_base(), c_functions());
    let rust: HashSet<_> = NATIVES
        .iter()
        .filter(|native| native.releases.include_current())
        .map(|native| (native.class, native.name, native.descriptor))
        .collect();

    let natives: Vec<_> = methods.iter().filter(|method| method.access & access::NATIVE != 0).collect();
    assert!(natives.len() > 500, "found only {} natives", natives.len());
    let missing: Vec<_> = natives
        .into_iter()
        // The VM links each call of a signature-polymorphic method.
        .filter(|method| !(method.class.starts_with("java/lang/invoke/") && method.access & access::VARARGS != 0))
        .filter(|method| !BOUND_OTHERWISE.contains(&&*method.class))
        .filter(|method| !rust.contains(&(&*method.class, &*method.name, &*method.descriptor)))
        .filter(|method| c_functions.get(&c_name(method)) != Some(&true))
        .map(|method| format!("`{}.{}`", method.class.rsplit('/').next().unwrap(), method.name))
        .filter(|name| !manual.contains(name))
        .collect();
    assert!(missing.is_empty(), "neither implemented nor in docs/compatibility.md: {missing:#?}");

    let classes: HashSet<_> = methods.iter().map(|method| &*method.class).collect();
    let declared: HashSet<_> =
        methods.iter().map(|method| (&*method.class, &*method.name, &*method.descriptor)).collect();
    let stray: Vec<_> = rust
        .difference(&declared)
        .filter(|(class, name, _)| classes.contains(class) && !IN_SOME_UPDATES.contains(&(class, name)))
        .collect();
    assert!(stray.is_empty(), "bound to no method: {stray:#?}");
}
