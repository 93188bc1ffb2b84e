//! Runs every analysis over a verified class, and holds them to each other and to the instructions.

use rvm_classfile::{
    Attributes, Body, ClassFile, Code, ConstantPool, Flow, Instruction, Kind, Outline, attribute, descriptor,
    inline_subroutines, null_pointer_message, spell,
};

/// Frames take time in proportion to the method, so a long method has only this many looked at.
const SAMPLES: usize = 24;

pub fn check(class: &ClassFile) {
    let tables = class.fields.iter().chain(&class.methods).map(|member| member.attributes);
    tables
        .chain([class.attributes])
        .for_each(|table| read_attributes(class.pool(), class.pool().attributes(table), table == class.attributes));
    for body in class.methods.iter().filter_map(|method| class.body(method)) {
        match inline_subroutines(&body) {
            Ok(Some(data)) => check_method(&Body { code: Code::parse(&data), ..body }),
            Ok(None) => check_method(&body),
            Err(error) => {
                assert!(error.to_string().contains("65535 bytes") || error.to_string().contains("limit"), "{error}")
            }
        }
    }
}

/// The typed readers must not panic on what the format check lets through.
fn read_attributes(pool: ConstantPool, attributes: Attributes, of_class: bool) {
    if let Some(data) = attributes.get(b"RuntimeVisibleAnnotations") {
        attribute::annotation_types(pool, data).for_each(drop);
    }
    if let Some(data) = attributes.get(b"Signature") {
        pool.utf8(attribute::index(data));
    }
    if of_class && let Some(data) = attributes.get(b"SourceFile") {
        pool.utf8(attribute::index(data));
    }
    if of_class && let Some(data) = attributes.get(b"NestHost") {
        pool.class_name(attribute::index(data));
    }
    for name in [b"NestMembers".as_slice(), b"PermittedSubclasses"] {
        if of_class && let Some(data) = attributes.get(name) {
            for class in attribute::class_list(data) {
                pool.class_name(class);
            }
        }
    }
    if of_class && let Some(data) = attributes.get(b"BootstrapMethods") {
        for index in 0..u16::from_be_bytes([data[0], data[1]]) {
            assert!(pool.get(attribute::bootstrap_method(data, index).handle).is_some());
        }
    }
    if of_class && let Some(data) = attributes.get(b"InnerClasses") {
        attribute::inner_classes(data).for_each(|row| _ = pool.class_name(row.inner));
    }
    if of_class && let Some(data) = attributes.get(b"Record") {
        for component in attribute::record_components(pool, data) {
            assert!(descriptor::is_field(pool.utf8(component.descriptor)));
            read_attributes(pool, component.attributes, false);
        }
    }
}

fn check_method(body: &Body) {
    let (outline, flow) = (Outline::of(body), Flow::of(body));
    for block in flow.graph().blocks() {
        match outline.label(block.start) {
            Some(label) => {
                assert!(block.reachable);
                assert_eq!(label.loop_header, block.loop_header);
                assert_eq!(usize::from(label.depth), flow.frame_at(body, block.start).stack.len());
            }
            None => assert!(block.predecessors <= 1 && !block.handler_entry && !block.loop_header),
        }
    }
    let reachable: Vec<_> = body
        .code
        .instructions()
        .filter(|&(bci, _)| flow.graph().blocks()[flow.graph().block_at(bci)].reachable)
        .collect();
    for &(bci, instruction) in reachable.iter().step_by(reachable.len().div_ceil(SAMPLES)) {
        let frame = flow.frame_at(body, bci);
        assert!(frame.stack.len() >= instruction.stack_effect(body.pool).0.into());
        assert!(frame.stack.len() <= body.code.max_stack.into());
        for slot in 0..frame.live.len() {
            let is_second_half = slot > 0 && frame.locals[slot - 1].is_some_and(|kind| kind.slots() == 2);
            assert!(!frame.live[slot] || frame.locals[slot].is_some() || is_second_half, "local {slot} at {bci}");
            assert!(frame.live[slot] || !frame.live_in_handlers[slot]);
        }
        match instruction {
            Instruction::Load(kind, slot) => {
                assert_eq!((frame.locals[usize::from(slot)], frame.live[usize::from(slot)]), (Some(kind), true));
            }
            Instruction::Store(kind, slot) => {
                assert_eq!(frame.stack[frame.stack.len() - usize::from(kind.slots())], Some(kind));
                assert_eq!(frame.live[usize::from(slot)], frame.live_in_handlers[usize::from(slot)]);
            }
            Instruction::GetField(_) | Instruction::Throw | Instruction::ArrayLength => {
                assert_eq!(frame.stack.last(), Some(&Some(Kind::Reference)));
                assert!(null_pointer_message(body, bci).is_some());
            }
            Instruction::Jsr(_) | Instruction::Ret(_) => panic!("a subroutine is left at {bci}"),
            _ => assert!(!spell(body, bci).is_empty()),
        }
    }
}
