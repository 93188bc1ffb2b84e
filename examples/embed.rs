//! Starts a VM inside this program, and calls the JDK. Run it with `cargo run --example embed`.

use rvm::embed::{Error, Vm};

fn main() -> Result<(), Error> {
    let vm = Vm::start(["-Xmx64m"])?;

    let hypotenuse = vm.call_static("java.lang.Math", "hypot", "(DD)D", [3.0.into(), 4.0.into()])?;
    println!("{hypotenuse:?}");

    let binary = vm.call_static("java.lang.Long", "toBinaryString", "(J)Ljava/lang/String;", [42_i64.into()])?;
    println!("{binary:?}");

    if let Err(error) = vm.call_static("java.lang.Integer", "parseInt", "(Ljava/lang/String;)I", ["many".into()]) {
        println!("{error}");
    }
    vm.exit(0)
}
