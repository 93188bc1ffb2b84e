//! Shorthands over `dynasm!`, which needs to see each operand's size in the source.
//!
//! In an instruction given to `sized!`, `R(reg)` is a general register of the chosen width, `RSP(reg)` is the
//! same where the instruction could name the stack pointer, and `F(reg)` is a floating-point register.

/// Replaces the placeholders, one token at a time.
macro_rules! fill {
    ($masm:ident, $r:tt $rsp:tt $f:tt [$($done:tt)*]) => { asm!($masm; $($done)*) };
    ($masm:ident, $r:tt $rsp:tt $f:tt [$($done:tt)*] R $($rest:tt)*) => {
        fill!($masm, $r $rsp $f [$($done)* $r] $($rest)*)
    };
    ($masm:ident, $r:tt $rsp:tt $f:tt [$($done:tt)*] RSP $($rest:tt)*) => {
        fill!($masm, $r $rsp $f [$($done)* $rsp] $($rest)*)
    };
    ($masm:ident, $r:tt $rsp:tt $f:tt [$($done:tt)*] F $($rest:tt)*) => {
        fill!($masm, $r $rsp $f [$($done)* $f] $($rest)*)
    };
    ($masm:ident, $r:tt $rsp:tt $f:tt [$($done:tt)*] $token:tt $($rest:tt)*) => {
        fill!($masm, $r $rsp $f [$($done)* $token] $($rest)*)
    };
}

macro_rules! asm {
    ($masm:ident; $($code:tt)*) => {{
        dynasmrt::dynasm!($masm.ops; .arch aarch64; $($code)*);
    }};
}

macro_rules! sized {
    ($masm:ident, $width:expr; $($code:tt)*) => {
        match $width {
            Width::W32 => fill!($masm, W WSP S [] $($code)*),
            Width::W64 => fill!($masm, X XSP D [] $($code)*),
        }
    };
}

/// Emits the instruction with the name of `$flags` between its two parts.
macro_rules! conditional {
    ($masm:ident, $flags:expr; [$($before:tt)*] [$($after:tt)*]) => {
        match $flags {
            Flags::Eq => asm!($masm; $($before)* eq $($after)*),
            Flags::Ne => asm!($masm; $($before)* ne $($after)*),
            Flags::Hs => asm!($masm; $($before)* hs $($after)*),
            Flags::Lo => asm!($masm; $($before)* lo $($after)*),
            Flags::Mi => asm!($masm; $($before)* mi $($after)*),
            Flags::Pl => asm!($masm; $($before)* pl $($after)*),
            Flags::Hi => asm!($masm; $($before)* hi $($after)*),
            Flags::Ls => asm!($masm; $($before)* ls $($after)*),
            Flags::Ge => asm!($masm; $($before)* ge $($after)*),
            Flags::Lt => asm!($masm; $($before)* lt $($after)*),
            Flags::Gt => asm!($masm; $($before)* gt $($after)*),
            Flags::Le => asm!($masm; $($before)* le $($after)*),
        }
    };
}
