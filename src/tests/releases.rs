//! What the VM assumes of a JDK holds for each one that is installed.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::process::Command;

use regex_lite::Regex;
use rvm_classfile::{Body, spell};

use super::in_vm;
use super::jdks::Jdk;
use crate::execution::loading;
use crate::execution::runtime::native_table::NATIVES;
use crate::objects::jdk::{self, known::DECLARED};
use crate::objects::metadata::{MethodRef, Signature, registry};
use crate::objects::thread::Thread;

/// The internal methods for which the JIT has code of its own. Its other intrinsics are fixed by their specifications.
const COMPILED_INLINE: [(&str, &str, &str); 3] = [
    ("java/lang/StringUTF16", "getChar", "([BI)C"),
    ("java/lang/StringUTF16", "putChar", "([BII)V"),
    ("jdk/internal/util/Preconditions", "checkIndex", "(IILjava/util/function/BiFunction;)I"),
];

#[test]
fn each_known_member_exists() {
    let mut missing = Vec::new();
    in_vm(|thread| {
        for declared in DECLARED.iter().filter(|declared| declared.class().exists()) {
            let class = declared.class();
            if class.load(thread).is_err() {
                thread.take_exception();
                missing.push(class.name.to_owned());
            } else if let Some(member) = declared.missing() {
                missing.push(format!("{}.{member}", class.name));
            }
        }
    });
    assert!(DECLARED.len() > 300, "found only {} names", DECLARED.len());
    assert!(missing.is_empty(), "JDK {} lacks {missing:#?}", jdk::release().number);
}

#[test]
fn each_replaced_method_is_as_it_was() {
    let lines = include_str!("replaced_methods.txt").lines().filter(|line| !line.starts_with('#'));
    let reviewed: HashMap<&str, &str> = lines.filter_map(|line| line.split_once(' ')).collect();
    let unreviewed = in_vm(|thread| {
        let natives = NATIVES.iter().filter(|native| native.releases.include_current());
        let replaced = natives.map(|native| (native.class, native.name, native.descriptor)).chain(COMPILED_INLINE);
        let mut unreviewed = BTreeSet::new();
        for (class, name, descriptor) in replaced {
            let Some(method) = find(thread, class, name, descriptor) else { continue };
            let Some(body) = method.body() else { continue };
            let (key, found) = (format!("{class}.{name}{descriptor}"), fingerprint(&body));
            let found = format!("{}:{found:08x}", jdk::release().number);
            if reviewed.get(&*key).is_none_or(|known| !known.split(' ').any(|known| known == found)) {
                unreviewed.insert(format!("{key} {found}\n"));
            }
        }
        unreviewed
    });
    assert!(
        unreviewed.is_empty(),
        "rvm replaces these methods, but not as this JDK has them. Check each replacement against the JDK's source, and \
         then add the fingerprint to src/tests/replaced_methods.txt:\n{}",
        String::from_iter(unreviewed)
    );
}

fn find(thread: &Thread, class: &str, name: &str, descriptor: &str) -> Option<MethodRef> {
    let class = loading::find(thread, registry().boot_loader(), class.as_bytes()).unwrap()?;
    class.declared_method(&Signature::new(name.as_bytes(), descriptor.as_bytes()))
}

/// A hash of the instructions, with each constant by value: its index changes with the rest of the class.
fn fingerprint(body: &Body<'_>) -> u32 {
    let index = Regex::new(r"#\d+").unwrap();
    let mut text = String::new();
    for (bci, _) in body.code.instructions() {
        writeln!(text, "{}", index.replace_all(&spell(body, bci), "")).unwrap();
    }
    crc32fast::hash(text.as_bytes())
}

/// A process has one VM, so each other JDK needs a process of its own.
#[test]
fn the_other_jdks_pass_too() {
    for jdk in Jdk::others() {
        let mut tests = Command::new(std::env::current_exe().unwrap());
        tests.args(["tests::releases::each_", "tests::natives::"]).env("JAVA_HOME", &jdk.home);
        let output = tests.output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("test result: ok. 3 passed"), "on JDK {}:\n{report}", jdk.release);
    }
}
