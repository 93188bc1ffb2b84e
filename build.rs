//! Builds the C side of JNI, and links every executable so that the JDK's libraries take it for `libjvm.so`.

fn main() {
    let root = env!("CARGO_MANIFEST_DIR");
    println!("cargo::rerun-if-changed=src/services/jni/variadic.c");
    println!("cargo::rerun-if-changed=src/services/jni/exports.map");
    cc::Build::new().file("src/services/jni/variadic.c").opt_level(2).compile("variadic");
    println!("cargo::rustc-link-arg=-Wl,-soname,libjvm.so,--export-dynamic");
    // Unlike `-Wl`, this passes a path with commas intact.
    println!("cargo::rustc-link-arg=-Xlinker");
    println!("cargo::rustc-link-arg=--version-script={root}/src/services/jni/exports.map");
    println!("cargo::metadata=exports={root}/src/services/jni/exports.map");
}
