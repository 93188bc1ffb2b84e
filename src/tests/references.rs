//! The checks that keep safe Rust from misusing an object.

use super::in_vm;
use crate::execution::runtime;
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk::{self, exceptions};

#[test]
#[cfg_attr(debug_assertions, should_panic(expected = "held across a possible collection"))]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no stamps")]
fn a_raw_reference_cannot_cross_the_loading_of_a_class() {
    in_vm(|thread| {
        let cause = runtime::new_string(thread, "cause").unwrap();
        exceptions::LINKAGE.load(thread).unwrap();
        cause.class()
    });
}

#[test]
fn a_cause_survives_the_making_of_its_exception() {
    in_vm(|thread| {
        runtime::throw_known(thread, &exceptions::ARITHMETIC, Some("first"));
        runtime::throw_caused(thread, &exceptions::LINKAGE, Some("second"), thread.take_exception());
        let cause = thread.take_exception().unwrap().get(&jdk::throwable::CAUSE).unwrap();
        assert_eq!(cause.get(&jdk::throwable::MESSAGE).unwrap().to_text(), "first");
    });
}

#[test]
#[should_panic(expected = "a reference and a number are confused")]
fn a_number_cannot_become_a_reference() {
    JavaValue::from(4096i64).get::<Option<Ref>>();
}

#[test]
#[should_panic(expected = "has no field")]
fn a_field_cannot_be_written_in_an_object_of_another_class() {
    in_vm(|thread| runtime::new_instance(thread, jdk::OBJECT.get()).unwrap().set(&jdk::throwable::DEPTH, 1));
}

#[test]
#[should_panic(expected = "not an array of references")]
fn an_array_of_numbers_cannot_be_read_as_references() {
    in_vm(|thread| runtime::new_array_from(thread, &[4096i32]).unwrap().reference_at(0).is_some());
}

#[test]
#[should_panic(expected = "out of bounds")]
fn elements_cannot_be_written_past_the_end() {
    in_vm(|thread| runtime::new_array_from(thread, &[1u8, 2]).unwrap().write_elements(1, &[3u8, 4]));
}
