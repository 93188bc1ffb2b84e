//! Shorthands over `dynasm!`, which needs to see each operand's size and form in the source.
//!
//! In an instruction given to these macros, `R(reg)` is a general register of the chosen width, `SIZE` is
//! that width as an operand size, and `MEMORY` is the chosen address in its shortest encoding.

/// Replaces the placeholders, one token at a time.
macro_rules! fill {
    ($ops:expr, $r:tt $size:tt $memory:tt [$($done:tt)*]) => {
        dynasmrt::dynasm!($ops; .arch x64; $($done)*)
    };
    ($ops:expr, $r:tt $size:tt $memory:tt [$($done:tt)*] R $($rest:tt)*) => {
        fill!($ops, $r $size $memory [$($done)* $r] $($rest)*)
    };
    ($ops:expr, $r:tt $size:tt $memory:tt [$($done:tt)*] SIZE $($rest:tt)*) => {
        fill!($ops, $r $size $memory [$($done)* $size] $($rest)*)
    };
    ($ops:expr, $r:tt $size:tt $memory:tt [$($done:tt)*] MEMORY $($rest:tt)*) => {
        fill!($ops, $r $size $memory [$($done)* $memory] $($rest)*)
    };
    ($ops:expr, $r:tt $size:tt $memory:tt [$($done:tt)*] $token:tt $($rest:tt)*) => {
        fill!($ops, $r $size $memory [$($done)* $token] $($rest)*)
    };
}

macro_rules! asm {
    ($masm:ident; $($code:tt)*) => {{
        dynasmrt::dynasm!($masm.ops; .arch x64; $($code)*);
    }};
}

macro_rules! sized {
    ($masm:ident, $width:expr; $($code:tt)*) => {
        match $width {
            Width::W32 => { fill!($masm.ops, Rd DWORD _ [] $($code)*); }
            Width::W64 => { fill!($masm.ops, Rq QWORD _ [] $($code)*); }
        }
    };
}

/// Chooses between a single-precision instruction and its double-precision twin.
macro_rules! scalar {
    ($masm:ident, $width:expr; $single:tt | $double:tt $($operands:tt)*) => {
        match $width {
            Width::W32 => asm!($masm; $single $($operands)*),
            Width::W64 => asm!($masm; $double $($operands)*),
        }
    };
}

macro_rules! memory {
    ($masm:ident, $address:expr; $($code:tt)*) => {
        match $address {
            Address::Absolute(at) => { fill!($masm.ops, _ _ [at as i32] [] $($code)*); }
            Address::Offset(base, offset) => match (base, i8::try_from(offset)) {
                (RBP, Ok(short)) => { fill!($masm.ops, _ _ [BYTE rbp + short] [] $($code)*); }
                (RBP, Err(_)) => { fill!($masm.ops, _ _ [rbp + offset] [] $($code)*); }
                (_, Ok(short)) => { fill!($masm.ops, _ _ [BYTE Rq(base) + short] [] $($code)*); }
                (_, Err(_)) => { fill!($masm.ops, _ _ [Rq(base) + offset] [] $($code)*); }
            },
            Address::Indexed { base, index, shift, offset } => match shift {
                0 => { fill!($masm.ops, _ _ [BYTE Rq(base) + Rq(index) * 1 + offset] [] $($code)*); }
                1 => { fill!($masm.ops, _ _ [BYTE Rq(base) + Rq(index) * 2 + offset] [] $($code)*); }
                2 => { fill!($masm.ops, _ _ [BYTE Rq(base) + Rq(index) * 4 + offset] [] $($code)*); }
                _ => { fill!($masm.ops, _ _ [BYTE Rq(base) + Rq(index) * 8 + offset] [] $($code)*); }
            },
        }
    };
}

/// Emits the one of ten instructions, given in the order of `Condition`, that tests `$condition`.
macro_rules! conditional {
    ($masm:ident, $condition:expr; [$e:tt $ne:tt $l:tt $ge:tt $g:tt $le:tt $b:tt $ae:tt $a:tt $be:tt] $($operands:tt)*) => {
        match $condition {
            Condition::Equal => asm!($masm; $e $($operands)*),
            Condition::NotEqual => asm!($masm; $ne $($operands)*),
            Condition::Less => asm!($masm; $l $($operands)*),
            Condition::GreaterOrEqual => asm!($masm; $ge $($operands)*),
            Condition::Greater => asm!($masm; $g $($operands)*),
            Condition::LessOrEqual => asm!($masm; $le $($operands)*),
            Condition::Below => asm!($masm; $b $($operands)*),
            Condition::AboveOrEqual => asm!($masm; $ae $($operands)*),
            Condition::Above => asm!($masm; $a $($operands)*),
            Condition::BelowOrEqual => asm!($masm; $be $($operands)*),
        }
    };
}
