//! Builds the C side of JNI and the two programs of a home, and links every executable so that the JDK's libraries
//! take it for `libjvm.so`.

use std::env;
use std::process::Command;

const HOME_SOURCES: &str = "src/lifecycle/launcher/home";

fn main() {
    let root = env!("CARGO_MANIFEST_DIR");
    let exports = format!("{root}/src/services/jni/exports.map");
    println!("cargo::rerun-if-changed=src/services/jni/variadic.c");
    println!("cargo::rerun-if-changed=src/services/jni/exports.map");
    cc::Build::new().file("src/services/jni/variadic.c").opt_level(2).compile("variadic");
    println!("cargo::rustc-link-arg=-Wl,-soname,libjvm.so,--export-dynamic");
    // Unlike `-Wl`, this passes a path with commas intact.
    println!("cargo::rustc-link-arg=-Xlinker");
    println!("cargo::rustc-link-arg=--version-script={exports}");
    println!("cargo::metadata=exports={exports}");

    println!("cargo::rerun-if-changed={HOME_SOURCES}/own_home.h");
    build_for_homes("launcher", &[]);
    let version_script = format!("--version-script={exports}");
    build_for_homes("library", &["-shared", "-Wl,-soname,libjvm.so,-z,nodelete", "-Xlinker", &version_script, "-ldl"]);
    link_command_as_library();
    if env::var("PROFILE").unwrap() == "release" {
        order_functions();
    }
}

/// The kernel maps the pages around each one that is touched, so scattered functions would make most of the code
/// resident in every run. `scripts/order-functions` writes the list, in which a stale name does no harm.
fn order_functions() {
    println!("cargo::rerun-if-changed=function-order.txt");
    let mut script = String::from("SECTIONS { .text.short_runs : {\n");
    for group in std::fs::read_to_string("function-order.txt").unwrap().split("\n\n") {
        let sections: String =
            group.lines().map(|name| format!(".text.{name}17h* .text.unlikely.{name}17h*\n")).collect();
        script += &format!("*({sections})\n");
    }
    script += "} } INSERT BEFORE .text;\n";
    let path = format!("{}/order.ld", env::var("OUT_DIR").unwrap());
    std::fs::write(&path, script).unwrap();
    println!("cargo::rustc-link-arg-bins=-T{path}");
}

fn c_compiler() -> Command {
    cc::Build::new().opt_level_str("s").debug(false).get_compiler().to_command()
}

fn build_for_homes(name: &str, options: &[&str]) {
    let (source, output) = (format!("{HOME_SOURCES}/{name}.c"), format!("{}/{name}", env::var("OUT_DIR").unwrap()));
    println!("cargo::rerun-if-changed={source}");
    let status = c_compiler().args([&source, "-s", "-o", &output]).args(options).status().unwrap();
    assert!(status.success(), "cannot build {source}");
}

/// `cargo install` installs only executables, and glibc refuses to load an ordinary one as a library. So the `rvm`
/// command is a shared library that also has start-up code and an interpreter, which `main.rs` names.
fn link_command_as_library() {
    for argument in ["-shared", "-l:Scrt1.o", "-Wl,-e,_start,-Bsymbolic,-z,defs"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    let launcher = std::fs::read(format!("{}/launcher", env::var("OUT_DIR").unwrap())).unwrap();
    println!("cargo::rustc-env=RVM_INTERPRETER={}", interpreter_of(&launcher));
}

/// The path of the dynamic linker that a little-endian ELF64 program asks for.
fn interpreter_of(program: &[u8]) -> &str {
    const PT_INTERP: usize = 3;
    let number = |at: usize, len: usize| program[at..at + len].iter().rfold(0, |high, &low| high << 8 | low as usize);
    let (table, entry_size, count) = (number(0x20, 8), number(0x36, 2), number(0x38, 2));
    let mut segments = (0..count).map(|index| table + index * entry_size);
    let segment = segments.find(|&at| number(at, 4) == PT_INTERP).expect("the C compiler links dynamically");
    let path = std::ffi::CStr::from_bytes_until_nul(&program[number(segment + 8, 8)..]).unwrap();
    path.to_str().unwrap()
}
