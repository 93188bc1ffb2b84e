//! Methods that the verifier must reject, next to near misses that it must accept. HotSpot confirms each verdict.

mod common;

use rvm_classfile::{VerifyError, access};

use common::builder::Builder;
use common::{JDK, Loader, verdict};

fn class(version: u16, name: &str, descriptor: &str, assembly: &str) -> Vec<u8> {
    let mut class = Builder::new(version);
    class.field(0, "own", "I", &[]);
    class.method(access::PUBLIC, name, descriptor, assembly);
    class.finish()
}

#[test]
fn cases_get_their_verdicts() {
    let mut cases = Vec::new();
    for line in include_str!("verifier_cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let [signs, name, descriptor, assembly] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        for (sign, version) in signs.chars().zip([49, 50, 61]) {
            let expected = if sign == '+' { "accepted" } else { "unlinkable" };
            cases.push((class(version, name, descriptor, assembly), expected, format!("{line} in version {version}")));
        }
    }
    common::assert_verdicts(&cases);
}

#[test]
fn errors_name_the_class_method_offset_and_cause() {
    let bytes = class(61, "m", "([[I)Ljava/lang/String;", "nop aload_1 areturn");
    let message = "Bad type on operand stack: 'int[][]' is not assignable to 'java/lang/String' \
                   in G.m([[I)Ljava/lang/String; at offset 2";
    assert_eq!(Loader::new(&JDK, &bytes).verify(), Err(VerifyError::Rejected(message.into())));
}

#[test]
fn only_the_classes_that_decide_a_question_are_loaded() {
    let asked = |descriptor| {
        let bytes = class(61, "m", descriptor, "aload_1 areturn");
        let mut loader = Loader::new(&JDK, &bytes);
        (loader.verify(), loader.asked)
    };
    assert_eq!(asked("(LA;LB;)LA;"), (Ok(()), vec![]));
    assert_eq!(asked("([LA;)[Ljava/lang/Object;"), (Ok(()), vec![]));
    assert_eq!(asked("(LA;)Ljava/util/List;"), (Ok(()), vec!["java/util/List".into()]));
    assert_eq!(asked("(LA;)LB;"), (Err(VerifyError::Unloadable), vec!["B".into()]));
}

/// A method that spreads `count` locals over all the slots, then branches `count` times under `handlers` handlers.
fn large_method(version: u16, count: usize, handlers: usize) -> Vec<u8> {
    let slots = (0..count).map(|index| 65534 - index * 17);
    let stores: String = slots.map(|slot| format!("iconst_0 wide istore {slot}w ")).collect();
    let branches: String =
        (0..count).map(|index| format!("b{index}: frame=G,I iload_1 ifeq @b{} ", index / 2)).collect();
    let catches: String = (0..handlers)
        .map(|index| {
            format!("h{index}: frame=G,I|java/lang/Throwable athrow catch=b{index},b{},h{index} ", count - 1 - index)
        })
        .collect();
    let mut class = Builder::new(version);
    class.max_locals = 65535;
    class.method(0, "m", "(I)V", &format!("{stores} {branches} return {catches}"));
    class.finish()
}

#[test]
fn thousands_of_locals_branches_and_handlers_are_within_the_limit() {
    assert_eq!(verdict(&large_method(61, 3800, 1000)), ("accepted", String::new()));
    assert_eq!(verdict(&large_method(49, 3800, 20)), ("accepted", String::new()));
    assert_eq!(verdict(&large_method(49, 500, 200)), ("accepted", String::new()));
}

#[test]
fn work_past_the_limit_is_refused() {
    let rows = "catch=a,h,h ".repeat(20_000);
    let (verdict, cause) =
        verdict(&class(61, "m", "()V", &format!("a: return h: frame=|java/lang/Throwable athrow {rows}")));
    assert!(verdict == "unlinkable" && cause.starts_with("Too complex to verify"), "{cause}");
}
