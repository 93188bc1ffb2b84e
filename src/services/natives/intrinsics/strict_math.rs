//! JDK 17's `StrictMath`, which is C. Its functions ignore their `JNIEnv` and cannot block, so they are called as leaves.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use rvm_macros::native;

use crate::base::library::Library;

fn address_of(name: &str) -> usize {
    let symbol = CString::new(format!("Java_java_lang_StrictMath_{name}")).expect("a name has no NUL");
    let address = Library::JAVA.find(&symbol);
    assert_ne!(address, 0, "libjava has no StrictMath.{name}");
    address
}

macro_rules! fdlibm {
    ($($name:ident($($argument:ident),*): $method:literal;)*) => {$(
        #[allow(non_snake_case, reason = "it is the Java method's name")]
        #[native($method before 21)]
        fn $name($($argument: f64),*) -> f64 {
            type Function = unsafe extern "C" fn(*mut c_void, *mut c_void, $($argument: f64),*) -> f64;
            static ADDRESS: LazyLock<usize> = LazyLock::new(|| address_of(stringify!($name)));
            // SAFETY: that is the method's JNI signature, and the function uses neither pointer.
            unsafe { std::mem::transmute::<usize, Function>(*ADDRESS)(null_mut(), null_mut(), $($argument),*) }
        }
    )*};
}

fdlibm! {
    sin(x): "java/lang/StrictMath.sin(D)D";
    cos(x): "java/lang/StrictMath.cos(D)D";
    tan(x): "java/lang/StrictMath.tan(D)D";
    asin(x): "java/lang/StrictMath.asin(D)D";
    acos(x): "java/lang/StrictMath.acos(D)D";
    atan(x): "java/lang/StrictMath.atan(D)D";
    sinh(x): "java/lang/StrictMath.sinh(D)D";
    cosh(x): "java/lang/StrictMath.cosh(D)D";
    tanh(x): "java/lang/StrictMath.tanh(D)D";
    log(x): "java/lang/StrictMath.log(D)D";
    log10(x): "java/lang/StrictMath.log10(D)D";
    log1p(x): "java/lang/StrictMath.log1p(D)D";
    expm1(x): "java/lang/StrictMath.expm1(D)D";
    atan2(y, x): "java/lang/StrictMath.atan2(DD)D";
    IEEEremainder(x, y): "java/lang/StrictMath.IEEEremainder(DD)D";
}
