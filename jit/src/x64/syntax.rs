//! Shorthands over `dynasm!`, which needs to see each operand's size and form in the source.

macro_rules! asm {
    ($masm:ident; $($code:tt)*) => {{
        dynasmrt::dynasm!($masm.ops; .arch x64; $($code)*);
    }};
}

/// Code that uses no label, as a `Snippet`.
macro_rules! snippet {
    ($($code:tt)*) => {{
        let mut code = super::encoding::Snippet::default();
        dynasmrt::dynasm!(code; .arch x64; $($code)*);
        code
    }};
}

/// As `asm!`, for code that uses no label and no byte register, and so may lose its first REX prefix.
macro_rules! short {
    ($masm:ident; $($code:tt)*) => { $masm.emit_without_empty_rex(snippet!($($code)*)) };
}

/// Replaces each `R`, one token at a time.
macro_rules! fill {
    ($emit:ident $masm:ident $r:tt [$($done:tt)*]) => { $emit!($masm; $($done)*) };
    ($emit:ident $masm:ident $r:tt [$($done:tt)*] R $($rest:tt)*) => { fill!($emit $masm $r [$($done)* $r] $($rest)*) };
    ($emit:ident $masm:ident $r:tt [$($done:tt)*] $token:tt $($rest:tt)*) => {
        fill!($emit $masm $r [$($done)* $token] $($rest)*)
    };
}

/// Code in which `R(reg)` is a general register of the given width. It may use no label.
macro_rules! sized {
    ($masm:ident, $width:expr; $($code:tt)*) => {
        match $width {
            Width::W32 => fill!(short $masm Rd [] $($code)*),
            Width::W64 => fill!(short $masm Rq [] $($code)*),
        }
    };
}

/// Chooses between a single-precision instruction and its double-precision twin.
macro_rules! scalar {
    ($masm:ident, $width:expr; $single:tt | $double:tt $($operands:tt)*) => {
        match $width {
            Width::W32 => short!($masm; $single $($operands)*),
            Width::W64 => short!($masm; $double $($operands)*),
        }
    };
}

/// One instruction, in which `[r8]` stands for the given address.
macro_rules! memory {
    ($masm:ident, $address:expr; $($code:tt)*) => { $masm.emit_with_address(snippet!($($code)*), $address) };
}
