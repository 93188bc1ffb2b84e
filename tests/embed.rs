//! The embedding API. A process has one VM, so this is one test.

use rvm::embed::{Error, Value, Vm};

#[test]
fn a_rust_program_calls_java() {
    assert!(matches!(Vm::start(["--no-such-option"]), Err(Error::Start(_))));
    assert!(matches!(Vm::start(["Main"]), Err(Error::Start(_))));
    let vm = Vm::start(["-Xmx32m", "-Dgreeting=héllo"]).unwrap();
    assert_eq!(Vm::start(["-Xmx32m"]).unwrap_err(), Error::Start("a process can start only one VM".into()));

    let property = |name: &str, otherwise: Value| {
        let descriptor = "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;";
        vm.call_static("java.lang.System", "getProperty", descriptor, [name.into(), otherwise])
    };
    assert_eq!(property("greeting", Value::Null), Ok("héllo".into()));
    assert_eq!(property("absent", Value::Null), Ok(Value::Null));
    assert_eq!(vm.call_static("java.lang.System", "gc", "()V", []), Ok(Value::Void));
    assert_eq!(property("absent", "🦀".into()), Ok("🦀".into()));
    assert_eq!(vm.call_static("java.lang.Short", "reverseBytes", "(S)S", [0x80_i16.into()]), Ok(i16::MIN.into()));
    assert_eq!(vm.call_static("java.lang.Character", "isDigit", "(C)Z", [0x37_u16.into()]), Ok(true.into()));
    std::thread::scope(|scope| {
        let shift = || vm.call_static("java.lang.Long", "rotateLeft", "(JI)J", [3_i64.into(), 40.into()]);
        assert_eq!(scope.spawn(shift).join().unwrap(), Ok(Value::Long(3 << 40)));
    });

    let failure = |class, name, descriptor, arguments: &[Value]| {
        vm.call_static(class, name, descriptor, arguments).unwrap_err().to_string()
    };
    let (math, zeroes) = ("java.lang.Math", [Value::Int(0), Value::Int(0)]);
    assert_eq!(failure(math, "floorDiv", "(II)I", &zeroes), "java.lang.ArithmeticException: / by zero");
    assert_eq!(failure(math, "none", "()V", &[]), "java.lang.NoSuchMethodError: static void java.lang.Math.none()");
    assert_eq!(failure("no.Such", "f", "()V", &[]), "java.lang.NoClassDefFoundError: no/Such");
    assert_eq!(failure(math, "max", "(JJ)J", &zeroes), "the arguments [Int(0), Int(0)] do not fit (JJ)J");
    assert_eq!(failure(math, "max", "II", &zeroes), "II is not a method descriptor, such as (II)I");
    assert!(failure("java.util.List", "of", "()Ljava/util/List;", &[]).contains("neither a primitive nor a String"));
}
