//! The functions of `Math` that HotSpot also replaces, and those of `StrictMath` that have only one right answer.
//!
//! They are correctly rounded, which keeps all that `Math` promises (one ulp, semi-monotonicity, exact powers) and gives
//! the same digits on every machine. The rest of both classes is the JDK's own fdlibm.

use rvm_macros::native;

macro_rules! unary {
    ($($function:ident = $implementation:path: $($method:literal),*;)*) => {$(
        #[native($($method),*)]
        fn $function(value: f64) -> f64 {
            $implementation(value)
        }
    )*};
}

unary! {
    sin = pxfm::f_sin: "java/lang/Math.sin(D)D";
    cos = pxfm::f_cos: "java/lang/Math.cos(D)D";
    tan = pxfm::f_tan: "java/lang/Math.tan(D)D";
    exp = pxfm::f_exp: "java/lang/Math.exp(D)D";
    log = pxfm::f_log: "java/lang/Math.log(D)D";
    log10 = pxfm::f_log10: "java/lang/Math.log10(D)D";
    sqrt = f64::sqrt: "java/lang/Math.sqrt(D)D", "java/lang/StrictMath.sqrt(D)D";
    floor = f64::floor: "java/lang/Math.floor(D)D", "java/lang/StrictMath.floor(D)D";
    ceil = f64::ceil: "java/lang/Math.ceil(D)D", "java/lang/StrictMath.ceil(D)D";
    rint = f64::round_ties_even: "java/lang/Math.rint(D)D", "java/lang/StrictMath.rint(D)D";
}

/// Unlike C, Java gives no answer for ±1 to an infinite or undefined power.
#[native("java/lang/Math.pow(DD)D")]
fn pow(base: f64, exponent: f64) -> f64 {
    match exponent {
        2.0 => base * base,
        _ if base.abs() == 1.0 && !exponent.is_finite() => f64::NAN,
        _ => pxfm::f_pow(base, exponent),
    }
}

#[native("java/lang/Math.fma(DDD)D")]
fn fma_double(a: f64, b: f64, c: f64) -> f64 {
    a.mul_add(b, c)
}

#[native("java/lang/Math.fma(FFF)F")]
fn fma_float(a: f32, b: f32, c: f32) -> f32 {
    a.mul_add(b, c)
}
