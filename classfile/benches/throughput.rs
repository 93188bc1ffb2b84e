//! Times each stage over the classes of `java.base`: `cargo bench -p rvm-classfile`.

#[path = "../tests/common/mod.rs"]
mod common;

use std::hint::black_box;
use std::time::Instant;

use rvm_classfile::{ClassFile, Flow, Hierarchy, Outline, Unloadable, verify};

use common::{JDK, Loader};

/// Records a loader's answers, then replays them, so that loading is not part of the time.
struct Replay<'a> {
    loader: Loader<'a>,
    answers: Vec<bool>,
    next: usize,
}

impl Replay<'_> {
    fn answer(&mut self, ask: impl FnOnce(&mut Loader) -> Result<bool, Unloadable>) -> Result<bool, Unloadable> {
        if self.next == self.answers.len() {
            self.answers.push(ask(&mut self.loader)?);
        }
        self.next += 1;
        Ok(self.answers[self.next - 1])
    }
}

impl Hierarchy for Replay<'_> {
    fn superclass(&mut self, name: &[u8]) -> Result<Option<Vec<u8>>, Unloadable> {
        self.loader.superclass(name)
    }

    fn is_interface(&mut self, name: &[u8]) -> Result<bool, Unloadable> {
        self.answer(|loader| loader.is_interface(name))
    }

    fn is_subclass(&mut self, name: &[u8], ancestor: &[u8]) -> Result<bool, Unloadable> {
        self.answer(|loader| loader.is_subclass(name, ancestor))
    }

    fn is_protected_elsewhere(
        &mut self,
        class: &[u8],
        name: &[u8],
        descriptor: &[u8],
        is_method: bool,
    ) -> Result<bool, Unloadable> {
        self.answer(|loader| loader.is_protected_elsewhere(class, name, descriptor, is_method))
    }
}

fn report(stage: &str, bytes: usize, input: &str, mut work: impl FnMut()) {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    let best = (0..10).map(time).min().unwrap();
    println!("{stage:14}{:6.0} MB/s of {input}", bytes as f64 / best.as_secs_f64() / 1e6);
}

fn main() {
    let classes: Vec<_> = JDK.values().map(|bytes| ClassFile::parse(bytes).unwrap()).collect();
    let bodies: Vec<_> =
        classes.iter().flat_map(|class| class.methods.iter().filter_map(|it| class.body(it))).collect();
    let mut replays: Vec<_> =
        JDK.values().map(|bytes| Replay { loader: Loader::new(&JDK, bytes), answers: Vec::new(), next: 0 }).collect();
    let (files, code) = (JDK.values().map(Vec::len).sum(), bodies.iter().map(|body| body.code.bytecode.len()).sum());

    report("parse", files, "class files", || JDK.values().for_each(|bytes| drop(black_box(ClassFile::parse(bytes)))));
    report("check_format", files, "class files", || {
        classes.iter().for_each(|class| class.check_format(rvm_classfile::Accepted::ALL).unwrap())
    });
    report("verify", code, "bytecode", || {
        for replay in &mut replays {
            replay.next = 0;
            verify(replay.loader.current, replay).unwrap();
        }
    });
    report("outline", code, "bytecode", || bodies.iter().for_each(|body| drop(black_box(Outline::of(body)))));
    report("flow", code, "bytecode", || bodies.iter().for_each(|body| drop(black_box(Flow::of(body)))));
}
