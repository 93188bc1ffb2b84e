//! The installed JDK as test data: `java.base`, or every module if `RVM_TEST_WHOLE_JDK` is set.

mod common;

use classfile_parser::attribute_info::{bootstrap_methods_attribute_parser, code_attribute_parser};
use classfile_parser::constant_info::ConstantInfo;
use rvm_classfile::{Attributes, ClassFile, Code, Constant, Instruction, attribute, spell, text};

use common::{JDK, run, verdict};

#[test]
fn every_class_verifies_and_its_analyses_agree() {
    assert!(JDK.len() > 5000);
    for (name, bytes) in JDK.iter() {
        assert_eq!(verdict(bytes), ("accepted", String::new()), "{}", text::display(name));
    }
}

#[test]
fn the_index_agrees_with_classfile_parser() {
    for bytes in JDK.values() {
        let (ours, theirs) = (ClassFile::parse(bytes).unwrap(), classfile_parser::class_parser(bytes).unwrap().1);
        let pool = ours.pool();
        assert_eq!((ours.this_class, ours.super_class), (theirs.this_class, theirs.super_class));
        assert_eq!((ours.access, &ours.interfaces), (theirs.access_flags.bits(), &theirs.interfaces));
        assert_eq!(pool.len(), theirs.const_pool.len() + 1);
        for (index, constant) in (1..).zip(&theirs.const_pool) {
            match (pool.get(index), constant) {
                (Some(Constant::Utf8(a)), ConstantInfo::Utf8(b)) => {
                    assert_eq!(a, b.bytes);
                    assert_eq!(text::from_utf16(&text::to_utf16(a)), a);
                }
                (Some(Constant::Integer(a)), ConstantInfo::Integer(b)) => assert_eq!(a, b.value),
                (Some(Constant::Long(a)), ConstantInfo::Long(b)) => assert_eq!(a, b.value),
                (Some(Constant::Float(a)), ConstantInfo::Float(b)) => assert_eq!(a.to_bits(), b.value.to_bits()),
                (Some(Constant::Double(a)), ConstantInfo::Double(b)) => assert_eq!(a.to_bits(), b.value.to_bits()),
                (Some(Constant::Class(a)), ConstantInfo::Class(b)) => assert_eq!(a, pool.utf8(b.name_index)),
                (Some(Constant::String(a)), ConstantInfo::String(b)) => assert_eq!(a, pool.utf8(b.string_index)),
                (Some(Constant::Field(a)), ConstantInfo::FieldRef(b)) => {
                    assert_eq!(
                        (a.class, (a.name, a.descriptor)),
                        (b.class_index, pool.name_and_type(b.name_and_type_index))
                    );
                }
                (Some(Constant::Method(a)), ConstantInfo::MethodRef(b)) => {
                    assert_eq!((a.class, a.interface), (b.class_index, false))
                }
                (Some(Constant::Method(a)), ConstantInfo::InterfaceMethodRef(b)) => {
                    assert_eq!((a.class, a.interface), (b.class_index, true))
                }
                (Some(Constant::NameAndType(name, descriptor)), ConstantInfo::NameAndType(b)) => {
                    assert_eq!((name, descriptor), (pool.utf8(b.name_index), pool.utf8(b.descriptor_index)));
                }
                (Some(Constant::MethodHandle { kind, member }), ConstantInfo::MethodHandle(b)) => {
                    assert_eq!((kind, member), (b.reference_kind, b.reference_index));
                }
                (Some(Constant::MethodType(a)), ConstantInfo::MethodType(b)) => {
                    assert_eq!(a, pool.utf8(b.descriptor_index))
                }
                (Some(Constant::InvokeDynamic { bootstrap, .. }), ConstantInfo::InvokeDynamic(b)) => {
                    assert_eq!(bootstrap, b.bootstrap_method_attr_index);
                }
                (None, ConstantInfo::Unusable) => {}
                different => panic!("{different:?}"),
            }
        }

        let fields = theirs.fields.iter().map(|it| (it.name_index, it.descriptor_index, &it.attributes));
        let methods = theirs.methods.iter().map(|it| (it.name_index, it.descriptor_index, &it.attributes));
        assert_eq!((ours.fields.len(), ours.methods.len()), (fields.len(), methods.len()));
        for (member, (name, descriptor, attributes)) in
            ours.fields.iter().chain(&ours.methods).zip(fields.chain(methods))
        {
            assert_eq!((member.name, member.descriptor), (name, descriptor));
            let expected = attributes.iter().map(|it| (pool.utf8(it.attribute_name_index), it.info.as_slice()));
            assert!(pool.attributes(member.attributes).eq(expected));
            compare_attributes(pool.attributes(member.attributes));
        }
        compare_attributes(pool.attributes(ours.attributes));
    }
}

fn compare_attributes(attributes: Attributes) {
    if let Some(data) = attributes.get(b"Code") {
        let (ours, theirs) = (Code::parse(data), code_attribute_parser(data).unwrap().1);
        assert_eq!(
            (ours.max_stack, ours.max_locals, ours.bytecode),
            (theirs.max_stack, theirs.max_locals, &*theirs.code)
        );
        let rows = theirs.exception_table.iter().map(|row| (row.start_pc, row.end_pc, row.handler_pc, row.catch_type));
        assert!(ours.handlers().map(|row| (row.start, row.end, row.handler, row.catch_type)).eq(rows));
    }
    if let Some(data) = attributes.get(b"BootstrapMethods") {
        for (index, theirs) in (0..).zip(bootstrap_methods_attribute_parser(data).unwrap().1.bootstrap_methods) {
            let ours = attribute::bootstrap_method(data, index);
            assert_eq!((ours.handle, ours.arguments), (theirs.bootstrap_method_ref, theirs.bootstrap_arguments));
        }
    }
}

#[test]
fn instructions_are_spelled_as_javap_spells_them() {
    let collapse = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    for name in
        ["java/math/BigDecimal", "java/util/DualPivotQuicksort", "java/util/stream/Collectors", "java/util/Formatter"]
    {
        let listing = run("javap", &[&"-c", &"-p", &name]);
        let is_instruction = |line: &String| {
            line.split_once(": ").is_some_and(|(bci, rest)| bci.parse::<u16>().is_ok() && rest.parse::<u16>().is_err())
        };
        let mut expected = listing.lines().map(collapse).filter(is_instruction);
        let class = ClassFile::parse(&JDK[name.as_bytes()]).unwrap();
        for body in class.methods.iter().filter_map(|method| class.body(method)) {
            for (bci, instruction) in body.code.instructions() {
                let ours = collapse(&format!("{bci}: {}", spell(&body, bci))).replace(&format!(" {name}."), " ");
                let theirs = expected.next().unwrap();
                match instruction {
                    Instruction::Switch(_) => assert_eq!(ours.split('{').next(), theirs.split('{').next()),
                    _ => assert_eq!(ours, theirs),
                }
            }
        }
        assert_eq!(expected.next(), None);
    }
}

#[test]
fn attributes_are_read_by_type() {
    let class = ClassFile::parse(&JDK[b"java/lang/Deprecated".as_slice()]).unwrap();
    let (pool, attributes) = (class.pool(), class.pool().attributes(class.attributes));
    let annotations = attribute::annotation_types(pool, attributes.get(b"RuntimeVisibleAnnotations").unwrap());
    assert!(
        annotations
            .map(text::display)
            .eq(["Documented", "Retention", "Target"].map(|name| format!("Ljava/lang/annotation/{name};")))
    );

    let class = ClassFile::parse(&JDK[b"java/lang/constant/ClassDesc".as_slice()]).unwrap();
    let permitted =
        attribute::class_list(class.pool().attributes(class.attributes).get(b"PermittedSubclasses").unwrap());
    assert!(permitted.iter().any(|&index| class.pool().class_name(index).ends_with(b"/PrimitiveClassDescImpl")));

    let class = ClassFile::parse(&JDK[b"java/util/Map$Entry".as_slice()]).unwrap();
    let mut rows = attribute::inner_classes(class.pool().attributes(class.attributes).get(b"InnerClasses").unwrap());
    let own = rows.find(|row| row.inner == class.this_class).unwrap();
    assert_eq!(
        (class.pool().class_name(own.outer), class.pool().utf8(own.name)),
        (&b"java/util/Map"[..], &b"Entry"[..])
    );
}
