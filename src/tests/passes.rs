//! Snapshots of the optimiser's graph before and after each pass, on the method of that name in `Passes.java`.

use std::fs;

use rvm_jit::x64::X64;
use rvm_opt::{Optimiser, Pass, Request};

use super::machine_code::Cpu;
use super::{in_vm, jdk_tool, output_of};
use crate::execution::loading::{self, Definition, Origin};
use crate::execution::runtime;
use crate::execution::tiering::optimising::testing;
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, MethodRef};
use crate::objects::thread::Thread;

const SHOWN: [Pass; 6] = [Pass::Escape, Pass::Hoist, Pass::Ranges, Pass::Selects, Pass::Vectorise, Pass::Unroll];

#[test]
fn each_pass_does_what_its_snapshot_shows() {
    let folder = tempfile::tempdir().unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests/Passes.java");
    output_of(jdk_tool("javac").arg("-d").arg(folder.path()).arg(source));
    let files = ["Passes$Point.class", "Passes.class"].map(|name| fs::read(folder.path().join(name)).unwrap());

    let listings = in_vm(|thread| {
        let [_, class] = files.each_ref().map(|bytes| define(thread, bytes));
        // The first run resolves what the methods use, and the second fills their profiles.
        let run = || runtime::call_static(thread, method_named(class, "run"), &[]).unwrap();
        run();
        SHOWN.iter().for_each(|pass| testing::keep_profile(method_named(class, pass.name())));
        run();
        SHOWN.map(|pass| listing(method_named(class, pass.name()), pass))
    });
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let _scope = settings.bind_to_scope();
    for (pass, listing) in SHOWN.iter().zip(listings) {
        insta::assert_snapshot!(pass.name(), listing);
    }
}

fn define(thread: &Thread, bytes: &[u8]) -> ClassRef {
    let loader = loading::loader_of(jdk::jni::class_loader::GET_SYSTEM.call(thread, &[]).unwrap().get());
    loading::define(thread, Definition::new(loader, bytes, Origin::Generated)).unwrap()
}

fn method_named(class: ClassRef, name: &str) -> MethodRef {
    class.methods.pointers().find(|method| method.name() == name.as_bytes()).unwrap()
}

/// Each graph that the pass changed, and what became of it once the simplifier had tidied up.
fn listing(method: MethodRef, pass: Pass) -> String {
    let mut optimiser = Optimiser::new(X64::new(|| true), &Cpu::x64().stubs);
    let mut graphs = |skipped| {
        let request = Request { skipped, lists_graphs: true, ..testing::request(method) };
        testing::optimise(&mut optimiser, &request, None).unwrap().graphs
    };
    assert!(graphs(vec![pass]).iter().all(|&(step, _)| step != pass.name()), "{pass:?} cannot be skipped");

    let (graphs, mut text) = (graphs(Vec::new()), String::new());
    for steps in graphs.windows(3).filter(|steps| steps[1].0 == pass.name()) {
        let after = if steps[2].0 == Pass::Simplify.name() { &steps[2] } else { &steps[1] };
        text += &format!("Before:\n{}\nAfter:\n{}\n", steps[0].1, after.1);
    }
    assert!(!text.is_empty(), "{pass:?} did nothing to {method}");
    text
}
