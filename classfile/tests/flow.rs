//! The exact results of the flow analyses on small methods.

mod common;

use rvm_classfile::Kind::{Int, Long, Reference};
use rvm_classfile::{Body, ClassFile, Flow, Label, Outline, access};

use common::builder::Builder;

fn with_body(descriptor: &str, assembly: &str, test: impl FnOnce(&Body, &Flow)) {
    let mut class = Builder::new(49);
    class.method(access::STATIC, "m", descriptor, assembly);
    let bytes = class.finish();
    assert_eq!(common::verdict(&bytes), ("accepted", String::new()));
    let class = ClassFile::parse(&bytes).unwrap();
    let body = class.body(&class.methods[0]).unwrap();
    test(&body, &Flow::of(&body));
}

#[test]
fn a_loop_entered_from_below_has_its_depth_and_extent() {
    with_body(
        "(I)I",
        "lconst_0 goto @test top: iinc 0 -1 test: iload_0 ifgt @top l2i ireturn goto @top",
        |body, flow| {
            let outline = Outline::of(body);
            let labels: Vec<_> = (0..16).filter_map(|bci| Some((bci, outline.label(bci)?))).collect();
            assert_eq!(
                labels,
                [(4, Label { depth: 2, loop_header: true }), (7, Label { depth: 2, loop_header: false })]
            );
            let blocks: Vec<_> =
                flow.graph().blocks().iter().map(|it| (it.start, it.reachable, it.predecessors, it.loop_end)).collect();
            assert_eq!(
                blocks,
                [(0, true, 1, 0), (4, true, 1, 11), (7, true, 2, 0), (11, true, 1, 0), (13, false, 0, 0)]
            );
            assert_eq!(flow.frame_at(body, 4).stack, [Some(Long), None]);
            assert_eq!([4, 7, 11].map(|bci| flow.frame_at(body, bci).live[0]), [true, true, false]);
        },
    );
}

#[test]
fn kinds_survive_a_join_only_if_every_path_agrees() {
    with_body(
        "(Ljava/lang/Object;JI)V",
        "iload_3 ifeq @join aconst_null astore_0 fconst_0 fstore_2 join: return",
        |body, flow| {
            let frame = flow.frame_at(body, 8);
            assert_eq!(frame.locals, [Some(Reference), None, None, Some(Int)]);
            assert_eq!(frame.live, [false; 4]);
            assert_eq!(flow.frame_at(body, 7).locals, [Some(Reference), Some(Long), None, Some(Int)]);
        },
    );
}

#[test]
fn a_handler_sees_locals_as_they_are_before_each_covered_instruction() {
    with_body(
        "(II)I",
        "a: aconst_null astore_1 fconst_0 fstore_0 b: iconst_0 ireturn h: iload_0 ireturn catch=a,b,h",
        |body, flow| {
            assert_eq!(flow.frame_at(body, 6).locals, [Some(Int), None, None, None]);
            assert_eq!(flow.frame_at(body, 6).stack, [Some(Reference)]);
            assert_eq!(flow.frame_at(body, 3).live, [true, false, false, false]);
            assert_eq!([3, 4].map(|bci| flow.frame_at(body, bci).live_in_handlers[0]), [true, false]);
        },
    );
}

#[test]
fn a_handler_is_reachable_only_through_the_code_it_covers() {
    with_body(
        "()V",
        "a: return b: athrow c: athrow d: pop e: pop f: catch=b,c,c catch=a,b,b catch=d,f,e",
        |body, flow| {
            assert_eq!([1, 2, 3, 4].map(|bci| Outline::of(body).label(bci).is_some()), [true, true, false, false]);
            assert_eq!(
                [1, 2, 3, 4].map(|bci| flow.graph().blocks()[flow.graph().block_at(bci)].handler_entry),
                [true, true, false, false]
            );
        },
    );
}
