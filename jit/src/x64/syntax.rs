//! Shorthands over `dynasm!`, which needs to see each operand's size and form in the source.

macro_rules! asm {
    ($masm:ident; $($code:tt)*) => {{
        dynasmrt::dynasm!($masm.ops; .arch x64; $($code)*);
    }};
}

/// As `asm!`, for code that uses no label and no byte register, and so may lose its first REX prefix.
macro_rules! short {
    ($masm:ident; $($code:tt)*) => {{
        let start = $masm.ops.bytes.len();
        asm!($masm; $($code)*);
        $masm.drop_empty_rex(start);
    }};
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
            Width::W64 => fill!(asm $masm Rq [] $($code)*),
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
    ($masm:ident, $address:expr; $($code:tt)*) => {{
        let start = $masm.ops.bytes.len();
        asm!($masm; $($code)*);
        $masm.set_address(start, $address);
    }};
}

/// Emits the one of ten instructions, given in the order of `Condition`, that tests `$condition`.
macro_rules! conditional {
    ($masm:ident, $condition:expr; [$e:tt $ne:tt $l:tt $ge:tt $g:tt $le:tt $b:tt $ae:tt $a:tt $be:tt] $($rest:tt)*) => {
        match $condition {
            Condition::Equal => asm!($masm; $e $($rest)*),
            Condition::NotEqual => asm!($masm; $ne $($rest)*),
            Condition::Less => asm!($masm; $l $($rest)*),
            Condition::GreaterOrEqual => asm!($masm; $ge $($rest)*),
            Condition::Greater => asm!($masm; $g $($rest)*),
            Condition::LessOrEqual => asm!($masm; $le $($rest)*),
            Condition::Below => asm!($masm; $b $($rest)*),
            Condition::AboveOrEqual => asm!($masm; $ae $($rest)*),
            Condition::Above => asm!($masm; $a $($rest)*),
            Condition::BelowOrEqual => asm!($masm; $be $($rest)*),
        }
    };
}
