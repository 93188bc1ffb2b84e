//! What the JDK promises never to change, and its caches of boxes.

use super::KnownClass;

pub const STABLE_ANNOTATION: &[u8] = b"Ljdk/internal/vm/annotation/Stable;";

/// Whether nothing may change the final instance fields of this class of the boot loader, not even reflection.
pub fn keeps_finals(class_name: &[u8]) -> bool {
    const PREFIXES: [&[u8]; 6] = [
        b"java/lang/",
        b"jdk/internal/foreign/",
        b"sun/invoke/",
        b"java/util/concurrent/atomic/AtomicIntegerFieldUpdater$",
        b"java/util/concurrent/atomic/AtomicLongFieldUpdater$",
        b"java/util/concurrent/atomic/AtomicReferenceFieldUpdater$",
    ];
    PREFIXES.iter().any(|prefix| class_name.starts_with(prefix))
}

pub struct BoxCache {
    pub wrapper: &'static [u8],
    /// Its static field `cache` is the array.
    pub holder: KnownClass,
    /// The value of the first box.
    pub low: i32,
}

pub static BOX_CACHES: [BoxCache; 5] = [
    BoxCache { wrapper: b"java/lang/Integer", holder: KnownClass::new("java/lang/Integer$IntegerCache"), low: -128 },
    BoxCache { wrapper: b"java/lang/Long", holder: KnownClass::new("java/lang/Long$LongCache"), low: -128 },
    BoxCache { wrapper: b"java/lang/Short", holder: KnownClass::new("java/lang/Short$ShortCache"), low: -128 },
    BoxCache { wrapper: b"java/lang/Byte", holder: KnownClass::new("java/lang/Byte$ByteCache"), low: -128 },
    BoxCache { wrapper: b"java/lang/Character", holder: KnownClass::new("java/lang/Character$CharacterCache"), low: 0 },
];

pub const CACHE_FIELD: &[u8] = b"cache";
