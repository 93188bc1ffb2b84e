//! Every class of the JDK, or of some jars, passes the verifier, and each of its methods compiles to well-formed code
//! in both tiers and for both CPUs.
//!
//! By default it takes `java.base`'s `java.lang` and `java.util`, and optimises a sample of their methods.
//! `RVM_TEST_WHOLE_JDK` asks for every module, and `RVM_TEST_JARS` for the jars of a class path instead. Nothing is
//! initialised or run.

use std::collections::{BTreeMap, BTreeSet};
use std::env::{split_paths, var_os};
use std::panic::{AssertUnwindSafe, catch_unwind};

use rvm_classfile::{Constant, access};
use rvm_jit::aarch64::{Aarch64, Atomics};
use rvm_jit::masm::MacroAssembler;
use rvm_jit::x64::X64;
use rvm_opt::{Optimiser, Request};

use super::machine_code::{Cpu, check_code, check_optimised};
use super::{in_vm, jdk_tool, output_of};
use crate::base::config::config;
use crate::execution::loading::{self, resolve};
use crate::execution::runtime::call_site::{self, Link};
use crate::execution::runtime::{self, Throws};
use crate::execution::tiering::ahead::{self, StaticCalls};
use crate::execution::tiering::optimising::testing;
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{ClassRef, MethodRef};
use crate::objects::thread::Thread;

/// The usual run optimises one method in so many.
const SAMPLE: usize = 16;

#[test]
fn every_class_verifies_and_compiles() {
    let jars = var_os("RVM_TEST_JARS");
    let listing: String = match &jars {
        Some(jars) => split_paths(jars).map(|jar| output_of(jdk_tool("jar").arg("tf").arg(jar))).collect(),
        None => output_of(jdk_tool("jimage").arg("list").arg(config().java_home.join("lib/modules"))),
    };
    let is_whole = jars.is_some() || var_os("RVM_TEST_WHOLE_JDK").is_some();
    let names: BTreeSet<String> = (listing.lines().filter_map(|line| line.trim().strip_suffix(".class")))
        .filter(|name| !name.ends_with("module-info") && !name.starts_with("META-INF/"))
        .filter(|name| is_whole || name.starts_with("java/lang/") || name.starts_with("java/util/"))
        .map(String::from)
        .collect();

    assert!(in_vm(|thread| check(thread, &names, jars.is_some(), if is_whole { 1 } else { SAMPLE })));
}

/// A jar may name classes of optional libraries, without which HotSpot cannot verify it either.
fn check(thread: &Thread, names: &BTreeSet<String>, may_lack_classes: bool, sample: usize) -> bool {
    let loader = loading::loader_of(jdk::jni::class_loader::GET_SYSTEM.call(thread, &[]).unwrap().get());
    let (mut methods, mut verified, mut lacking, mut refused) = (Vec::new(), 0, 0, 0);
    for name in names {
        thread.poll();
        match loading::load(thread, loader, name.as_bytes()).and_then(|class| verify_and_prepare(thread, class)) {
            Ok(prepared) => {
                verified += 1;
                methods.extend(prepared);
            }
            Err(_) if may_lack_classes && runtime::exception_is(thread, &exceptions::NO_CLASS_DEF_FOUND) => {
                lacking += 1
            }
            Err(_) => {
                let error = thread.exception().unwrap();
                let message = error.get(&jdk::throwable::MESSAGE).map(|message| message.to_text());
                println!("{name}: {}: {}", error.class(), message.unwrap_or_default());
                refused += 1;
            }
        }
        thread.take_exception();
    }
    println!("{verified} classes verified, {refused} refused, {lacking} need a class that is missing");

    let mut static_calls = StaticCalls::new();
    methods.iter().for_each(|&method| link_calls(thread, method, &mut static_calls));
    let mut malformed = 0;
    for mut cpu in [Cpu::x64(), Cpu::aarch64()] {
        let (mut bytes, mut jumps, mut stub_calls, mut positions) = (0, 0, 0, 0);
        for &method in &methods {
            // Other tests collect garbage meanwhile.
            thread.poll();
            let compiled = ahead::translate(&mut cpu.compiler, method, &static_calls);
            match check_code(thread, &cpu, method, &compiled) {
                Ok(listing) => {
                    bytes += compiled.code.len();
                    jumps += listing.targets.len();
                    stub_calls += listing.stubs.len();
                    positions += listing.positions.len();
                }
                Err(fault) => {
                    println!("{method} for {}: {fault}", cpu.name);
                    malformed += 1;
                }
            }
        }
        println!(
            "{} methods compiled to {bytes} bytes for {}: {jumps} jumps, {stub_calls} to stubs, {positions} positions",
            methods.len(),
            cpu.name
        );
        assert!(jumps > 0 && stub_calls > 0, "the disassembler's text is not as expected");
        assert!(positions > 0 || cpu.name != "x86-64", "no store of a position was recognised");
    }
    let methods: Vec<MethodRef> = methods.into_iter().step_by(sample).collect();
    malformed += optimise_all(thread, Cpu::x64(), || X64::new(|| true), &methods, &static_calls);
    malformed += optimise_all(thread, Cpu::aarch64(), || Aarch64::new(Atomics::Lse), &methods, &static_calls);
    malformed == 0 && refused == 0 && verified > lacking
}

/// Optimises each method for calls, and for entry at its last loop. Returns the number of failures.
fn optimise_all<M: MacroAssembler>(
    thread: &Thread,
    mut cpu: Cpu,
    masm: impl Fn() -> M,
    methods: &[MethodRef],
    static_calls: &StaticCalls,
) -> usize {
    let mut optimiser = Optimiser::new(masm(), &cpu.stubs);
    let (mut entries, mut bytes, mut declined, mut failures) = (0, 0, BTreeMap::<_, usize>::new(), 0);
    for &method in methods {
        thread.poll();
        let last_loop = ahead::translate(&mut cpu.compiler, method, static_calls).loop_entries.last().map(|it| it.0);
        for loop_header in [None].into_iter().chain(last_loop.map(Some)) {
            let request = Request { loop_header, ..testing::request(method) };
            let optimise = AssertUnwindSafe(|| testing::optimise(&mut optimiser, &request, Some(static_calls)));
            entries += 1;
            let fault = match catch_unwind(optimise) {
                Ok(Ok(optimised)) => {
                    bytes += optimised.compiled.code.len();
                    check_optimised(&cpu, &optimised).err()
                }
                Ok(Err(reason)) => {
                    *declined.entry(reason).or_default() += 1;
                    None
                }
                Err(_) => {
                    optimiser = Optimiser::new(masm(), &cpu.stubs);
                    Some("the optimiser panicked".into())
                }
            };
            if let Some(fault) = fault {
                println!("{method}, optimised for {} with the loop entry {loop_header:?}: {fault}", cpu.name);
                failures += 1;
            }
        }
    }
    println!("{entries} entries of {} methods optimised to {bytes} bytes for {}", methods.len(), cpu.name);
    for (reason, count) in &declined {
        println!("  {count} declined, as {reason}");
    }
    assert!(declined.values().sum::<usize>() * 100 <= entries, "the optimiser declines more than 1%");
    failures
}

/// Also resolves what it can, so that the compiler has more to do than to call the VM at each site.
fn verify_and_prepare(thread: &Thread, class: ClassRef) -> Throws<Vec<MethodRef>> {
    class.link(thread)?;
    if class.loader.is_boot() {
        class.verify(thread)?;
    }
    for index in 1..class.pool().len() as u16 {
        _ = match class.pool().get(index) {
            Some(Constant::String(_)) => resolve::constant(thread, class, index).map(drop),
            Some(Constant::Class(_)) => resolve::class(thread, class, index).map(drop),
            Some(Constant::Field(_)) => resolve::field(thread, class, index).map(drop),
            Some(Constant::Method(_)) => resolve::method(thread, class, index).map(drop),
            _ => Ok(()),
        };
        thread.take_exception();
    }
    let with_code = || class.methods.pointers().filter(|method| !method.is(access::ABSTRACT | access::NATIVE));
    with_code().filter(|method| !method.is_prepared()).try_for_each(|method| method.prepare(thread))?;
    Ok(with_code().filter(|method| !method.runs_natively()).collect())
}

/// Each virtual call is shown the class that declares its method, which gives the compiler something to inline.
fn link_calls(thread: &Thread, method: MethodRef, static_calls: &mut StaticCalls) {
    for call in method.prepared().load().unwrap().calls() {
        match call_site::link_ahead(thread, method, call) {
            Ok(Some(Link::Static(target))) => _ = static_calls.insert((method, call.bci), target),
            Ok(Some(Link::Virtual(site))) if site.resolved.class.is_interface() => site.give_up(),
            Ok(Some(Link::Virtual(site))) => _ = site.select(thread, (method, call.bci), site.resolved.class),
            _ => {}
        }
        thread.take_exception();
    }
}
