//! Damaged and odd class files. HotSpot confirms each verdict.

mod common;

use rvm_classfile::access::*;
use rvm_classfile::{ClassFile, FormatError};

use common::builder::{Builder, table, words};

/// Whether the class is legal as versions 48 and 61, and how it differs from an empty one.
type Case = ([bool; 2], fn(&mut Builder));

const LEGAL: [bool; 2] = [true, true];
const ILLEGAL: [bool; 2] = [false, false];
const OLD_ONLY: [bool; 2] = [true, false];
const NEW_ONLY: [bool; 2] = [false, true];

fn add_attribute(class: &mut Builder, name: &str, data: &[u8]) {
    let attribute = class.attribute(name, data);
    class.attributes.push(attribute);
}

fn add_constant_field(class: &mut Builder, access: u16, descriptor: &str) {
    let value = class.constant(3, &[0; 4]);
    let attribute = class.attribute("ConstantValue", &words(&[value]));
    class.field(access, "f", descriptor, &[attribute]);
}

/// A method with a `LocalVariableTable` row for each start, length and slot.
fn add_variables(class: &mut Builder, rows: &[[u16; 3]]) {
    let (name, descriptor) = (class.utf8("v"), class.utf8("J"));
    let rows: Vec<_> =
        rows.iter().map(|&[start, length, slot]| words(&[start, length, name, descriptor, slot])).collect();
    let variables = class.attribute("LocalVariableTable", &table(&rows));
    class.raw_method(STATIC, "m", "()V", Some(&[words(&[0, 2, 0, 2, 0x00B1, 0, 1]), variables].concat()));
}

const CASES: &[Case] = &[
    (LEGAL, |_| {}),
    (ILLEGAL, |class| class.access = FINAL | ABSTRACT),
    (OLD_ONLY, |class| class.access = INTERFACE),
    (OLD_ONLY, |class| class.access = MODULE),
    (ILLEGAL, |class| (class.access, class.parent) = (INTERFACE | ABSTRACT, "java/lang/Number")),
    (ILLEGAL, |class| class.parent = "[I"),
    (ILLEGAL, |class| class.name = "[I"),
    (ILLEGAL, |class| class.name = "a.b"),
    (ILLEGAL, |class| class.name = "a//b"),
    (NEW_ONLY, |class| class.name = "a b-c"),
    (ILLEGAL, |class| class.interfaces = vec!["java/lang/Cloneable"; 2]),
    (ILLEGAL, |class| _ = class.constant(1, &[0, 1, 0])),
    (ILLEGAL, |class| _ = class.constant(1, &[0, 2, 0xC1, 0x81])),
    (LEGAL, |class| _ = class.constant(1, &[0, 5, 0xC0, 0x80, 0xED, 0xA0, 0x80])),
    (ILLEGAL, |class| _ = class.constant(2, &[])),
    (ILLEGAL, |class| _ = class.constant(8, &[0, 0])),
    (ILLEGAL, |class| _ = class.reference("G.<clinit>:()V")),
    (ILLEGAL, |class| _ = class.reference("G.<init>:()I")),
    (ILLEGAL, |class| class.field(0, "f", "V", &[])),
    (ILLEGAL, |class| class.field(0, "f", "L;", &[])),
    (ILLEGAL, |class| class.field(0, "f", "La;b;", &[])),
    (ILLEGAL, |class| class.field(0, "", "I", &[])),
    (NEW_ONLY, |class| class.field(0, "<f>", "I", &[])),
    (LEGAL, |class| class.field(0, "f", &("[".repeat(255) + "I"), &[])),
    (ILLEGAL, |class| class.field(0, "f", &("[".repeat(256) + "I"), &[])),
    (ILLEGAL, |class| class.field(FINAL | VOLATILE, "f", "I", &[])),
    (ILLEGAL, |class| ["I", "I"].into_iter().for_each(|it| class.field(0, "f", it, &[]))),
    (LEGAL, |class| ["I", "J"].into_iter().for_each(|it| class.field(0, "f", it, &[]))),
    (LEGAL, |class| add_constant_field(class, STATIC, "Z")),
    (ILLEGAL, |class| add_constant_field(class, STATIC, "J")),
    (LEGAL, |class| add_constant_field(class, 0, "J")),
    (ILLEGAL, |class| class.raw_method(0, "m", "()V", None)),
    (ILLEGAL, |class| class.method(NATIVE, "m", "()V", "return")),
    (ILLEGAL, |class| class.method(0, "m", "()V", "")),
    (ILLEGAL, |class| class.method(0, "m", "()V", &"return ".repeat(65536))),
    (ILLEGAL, |class| class.method(0, "m", "(JJ)V", "return")),
    (ILLEGAL, |class| class.method(0, "m", "(V)V", "return")),
    (NEW_ONLY, |class| class.method(0, "m", "(La)b;)V", "return")),
    (ILLEGAL, |class| class.method(0, "<m>", "()V", "return")),
    (ILLEGAL, |class| class.method(0, "m", "()V", "a: return catch=a,a,a")),
    (ILLEGAL, |class| class.method(PUBLIC | PRIVATE, "m", "()V", "return")),
    (ILLEGAL, |class| class.method(STATIC, "<init>", "()V", "return")),
    (OLD_ONLY, |class| class.method(0, "<clinit>", "()V", "return")),
    (OLD_ONLY, |class| class.method(STATIC, "<clinit>", "(I)V", "return")),
    (LEGAL, |class| class.method(STATIC | NATIVE | PUBLIC | PRIVATE, "<clinit>", "()V", "return")),
    (LEGAL, |class| class.raw_method(STATIC | NATIVE, "m", &format!("({})V", "I".repeat(255)), None)),
    (ILLEGAL, |class| class.raw_method(NATIVE, "m", &format!("({})V", "I".repeat(255)), None)),
    (LEGAL, |class| add_variables(class, &[[0, 2, 0]])),
    (ILLEGAL, |class| add_variables(class, &[[0, 3, 0]])),
    (ILLEGAL, |class| add_variables(class, &[[2, 0, 0]])),
    (ILLEGAL, |class| add_variables(class, &[[0, 2, 1]])),
    (OLD_ONLY, |class| add_variables(class, &[[0, 2, 0]; 2])),
    (LEGAL, |class| add_attribute(class, "Custom", &[1, 2, 3])),
    (ILLEGAL, |class| add_attribute(class, "Deprecated", &[0])),
    (ILLEGAL, |class| add_attribute(class, "SourceFile", &[0, 0])),
    (OLD_ONLY, |class| add_attribute(class, "Signature", &[0])),
    (OLD_ONLY, |class| add_attribute(class, "Record", &[0, 1])),
    (OLD_ONLY, |class| (0..2).for_each(|_| add_attribute(class, "NestMembers", &[0, 0]))),
    (LEGAL, |class| add_attribute(class, "PermittedSubclasses", &[0, 0])),
    (LEGAL, |class| add_attribute(class, "RuntimeVisibleAnnotations", &[9])),
];

#[test]
fn cases_get_their_verdicts() {
    let mut classes = Vec::new();
    for (number, (verdicts, change)) in CASES.iter().enumerate() {
        for (&legal, version) in verdicts.iter().zip([48, 61]) {
            let mut class = Builder::new(version);
            change(&mut class);
            classes.push((
                class.finish(),
                if legal { "accepted" } else { "undefinable" },
                format!("case {number} in version {version}"),
            ));
        }
    }
    common::assert_verdicts(&classes);
}

fn check(bytes: &[u8], allow_preview: bool) -> Result<(), FormatError> {
    ClassFile::parse(bytes)?.check_format(rvm_classfile::Accepted { latest: 61, preview: allow_preview })
}

#[test]
fn a_file_of_the_wrong_length_is_refused() {
    let mut class = Builder::new(61);
    add_variables(&mut class, &[[0, 2, 0]]);
    let bytes = class.finish();
    for length in 0..bytes.len() {
        assert_eq!(check(&bytes[..length], false), Err(FormatError::Truncated));
    }
    assert_eq!(
        check(&[bytes, vec![0]].concat(), false).unwrap_err().to_string(),
        "Extra bytes at the end of class file"
    );
}

#[test]
fn errors_have_their_java_class() {
    let error_of = |major, minor, access, allow_preview| {
        let mut class = Builder::new(major);
        class.access = access;
        let mut bytes = class.finish();
        bytes[4..6].copy_from_slice(&words(&[minor]));
        check(&bytes, allow_preview).err().map(|error| error.java_class())
    };
    for (major, minor) in [(44, 0), (56, 9), (60, 65535), (61, 65535), (62, 0)] {
        assert_eq!(error_of(major, minor, 0, false), Some("java/lang/UnsupportedClassVersionError"));
    }
    assert_eq!([error_of(45, 3, 0, false), error_of(55, 9, 0, false), error_of(61, 65535, 0, true)], [None; 3]);
    assert_eq!(error_of(61, 0, MODULE, false), Some("java/lang/NoClassDefFoundError"));
    assert_eq!(error_of(61, 0, ANNOTATION, false), Some("java/lang/ClassFormatError"));
}

#[test]
fn what_an_old_version_ignores_is_hidden() {
    let mut class = Builder::new(48);
    add_attribute(&mut class, "Signature", &[0]);
    class.method(NATIVE, "<clinit>", "()V", "return");
    let bytes = class.finish();
    let class = ClassFile::parse(&bytes).unwrap();
    assert_eq!(class.pool().attributes(class.attributes).get(b"Signature"), None);
    assert_eq!(class.methods[0].access, STATIC);
}
