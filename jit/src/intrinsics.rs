//! Recognising the methods of the JDK that both compilers turn into a few instructions.

use rvm_classfile::{FieldType, Kind, descriptor};

use crate::host::{Host, MethodId};
use crate::masm::{Binary, Fence, FloatUnary, Unary};

#[derive(Clone, Copy)]
pub enum Intrinsic {
    Binary(Kind, Binary),
    Unary(Kind, Unary),
    FloatUnary(Kind, FloatUnary),
    FusedMultiplyAdd(Kind),
    /// The same bits as another kind.
    Reinterpret(Kind),
    /// `Object`'s constructor.
    Construct,
    GetClass,
    IdentityHash,
    CurrentThread,
    SpinWait,
    /// `Preconditions.checkIndex`, whose third argument matters only on failure.
    CheckIndex,
    /// A `char` in a `byte[]`, unchecked.
    GetChar,
    PutChar,
    Unsafe(UnsafeAccess),
}

impl Intrinsic {
    /// The class decides first, since the name of a method is slow to find.
    pub fn of(host: &dyn Host, method: MethodId, class: &[u8], has_extensions: &dyn Fn() -> bool) -> Option<Self> {
        let name = || host.name_and_descriptor(method).0;
        let first = || descriptor::parameters(host.name_and_descriptor(method).1).next().and_then(Kind::of);
        match class {
            b"java/lang/Math" | b"java/lang/StrictMath" => Self::of_math(name(), first()?, has_extensions),
            b"java/lang/Integer" | b"java/lang/Long" => Self::of_bits(name(), first()?, has_extensions),
            b"java/lang/Float" | b"java/lang/Double" => match name() {
                b"floatToRawIntBits" | b"intBitsToFloat" | b"doubleToRawLongBits" | b"longBitsToDouble" => {
                    first().map(Self::Reinterpret)
                }
                _ => None,
            },
            b"java/lang/Object" if name() == b"<init>" => Some(Self::Construct),
            b"java/lang/Object" if name() == b"getClass" => Some(Self::GetClass),
            b"java/lang/Object" if name() == b"hashCode" => Some(Self::IdentityHash),
            b"java/lang/System" if name() == b"identityHashCode" => Some(Self::IdentityHash),
            b"java/lang/Thread" if name() == b"currentThread" => Some(Self::CurrentThread),
            b"java/lang/Thread" if name() == b"onSpinWait" => Some(Self::SpinWait),
            b"java/lang/StringUTF16" if name() == b"getChar" => Some(Self::GetChar),
            b"java/lang/StringUTF16" if name() == b"putChar" => Some(Self::PutChar),
            b"jdk/internal/util/Preconditions" if name() == b"checkIndex" && first()? == Kind::Int => {
                Some(Self::CheckIndex)
            }
            b"jdk/internal/misc/Unsafe" => {
                UnsafeAccess::of(name(), host.name_and_descriptor(method).1).map(Self::Unsafe)
            }
            _ => None,
        }
    }

    fn of_math(name: &[u8], kind: Kind, has_extensions: &dyn Fn() -> bool) -> Option<Self> {
        Some(match (name, matches!(kind, Kind::Float | Kind::Double)) {
            (b"min", false) => Self::Binary(kind, Binary::Min),
            (b"max", false) => Self::Binary(kind, Binary::Max),
            (b"multiplyHigh", false) => Self::Binary(kind, Binary::MultiplyHigh),
            (b"abs", false) => Self::Unary(kind, Unary::Abs),
            (b"abs", true) => Self::FloatUnary(kind, FloatUnary::Abs),
            (b"sqrt", true) => Self::FloatUnary(kind, FloatUnary::SquareRoot),
            (b"floor", true) if has_extensions() => Self::FloatUnary(kind, FloatUnary::Floor),
            (b"ceil", true) if has_extensions() => Self::FloatUnary(kind, FloatUnary::Ceiling),
            (b"rint", true) if has_extensions() => Self::FloatUnary(kind, FloatUnary::RoundToEven),
            (b"fma", true) if has_extensions() => Self::FusedMultiplyAdd(kind),
            _ => return None,
        })
    }

    fn of_bits(name: &[u8], kind: Kind, has_extensions: &dyn Fn() -> bool) -> Option<Self> {
        Some(match name {
            b"rotateLeft" => Self::Binary(kind, Binary::RotateLeft),
            b"rotateRight" => Self::Binary(kind, Binary::RotateRight),
            b"reverseBytes" => Self::Unary(kind, Unary::ReverseBytes),
            b"bitCount" if has_extensions() => Self::Unary(kind, Unary::CountOnes),
            b"numberOfLeadingZeros" if has_extensions() => Self::Unary(kind, Unary::LeadingZeros),
            b"numberOfTrailingZeros" if has_extensions() => Self::Unary(kind, Unary::TrailingZeros),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
pub enum UnsafeAccess {
    Fence(Fence),
    Get(FieldType, Ordering),
    Put(FieldType, Ordering),
    Update(FieldType, Update),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    GetAndAdd,
    GetAndSet,
    CompareAndSet,
    CompareAndExchange,
}

impl UnsafeAccess {
    /// Reads a name such as `getIntVolatile` as an operation, a type and an ordering.
    pub fn of(name: &[u8], descriptor: &[u8]) -> Option<Self> {
        match name {
            b"loadFence" | b"loadLoadFence" => return Some(Self::Fence(Fence::Acquire)),
            b"storeFence" | b"storeStoreFence" => return Some(Self::Fence(Fence::Release)),
            b"fullFence" => return Some(Self::Fence(Fence::Full)),
            _ => {}
        }
        if !descriptor.starts_with(b"(Ljava/lang/Object;J") {
            return None;
        }
        const UPDATES: [(&[u8], Update); 5] = [
            (b"getAndAdd", Update::GetAndAdd),
            (b"getAndSet", Update::GetAndSet),
            (b"compareAndSet", Update::CompareAndSet),
            (b"weakCompareAndSet", Update::CompareAndSet),
            (b"compareAndExchange", Update::CompareAndExchange),
        ];
        let value = descriptor::parameters(descriptor).nth(2).and_then(FieldType::of);
        if let Some(&(_, update)) = UPDATES.iter().find(|(prefix, _)| name.starts_with(prefix)) {
            let ty = value.filter(|ty| matches!(ty, FieldType::Int | FieldType::Long | FieldType::Reference))?;
            return Some(Self::Update(ty, update));
        }
        let (operation, rest) = name.split_at_checked(3)?;
        let type_name_end = rest.iter().skip(1).position(u8::is_ascii_uppercase).map_or(rest.len(), |end| end + 1);
        let ordering = match &rest[type_name_end..] {
            b"" | b"Unaligned" => Ordering::Plain,
            b"Release" | b"Opaque" => Ordering::Release,
            b"Volatile" | b"Acquire" => Ordering::Volatile,
            _ => return None,
        };
        match (operation, descriptor::parameters(descriptor).count()) {
            (b"get", 2) => Some(Self::Get(FieldType::of(descriptor::result(descriptor))?, ordering)),
            (b"put", 3) => Some(Self::Put(value?, ordering)),
            _ => None,
        }
    }
}

/// How an access is ordered with others. Loads that are not plain are all volatile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Plain,
    Release,
    Volatile,
}

impl Ordering {
    pub fn of_field(volatile: bool) -> Self {
        if volatile { Self::Volatile } else { Self::Plain }
    }
}
