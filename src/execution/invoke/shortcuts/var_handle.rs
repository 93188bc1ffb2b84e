//! An access through one of the JDK's plain var handles, as a single call of `Unsafe`.

use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::Instruction::{self, Binary, If, IfCompare, Int, Ldc, Long};
use rvm_classfile::{BinaryOp, Condition, FieldType, InvokeKind, Kind, descriptor};

use super::convert::{converts_safely, is_void};
use super::guarded::Guarded;
use crate::execution::invoke::generator::OBJECT;
use crate::execution::loading::lookup;
use crate::objects::heap::{Ref, Stored};
use crate::objects::jdk;
use crate::objects::jdk::invoke::{UNSAFE, VAR_HANDLE, var_handle};
use crate::objects::metadata::{ClassRef, MethodRef, registry};

/// What a handle accesses.
#[derive(Clone, Copy)]
enum Variable {
    Field {
        holder: ClassRef,
        offset: i64,
    },
    Static {
        holder: ClassRef,
        offset: i64,
    },
    Element {
        array: ClassRef,
    },
    /// A wider value at any index of a `byte[]`.
    Bytes {
        array: ClassRef,
        big_endian: bool,
    },
}

fn read<T: Stored>(handle: Ref, (name, descriptor): (&[u8], &[u8])) -> Option<T> {
    Some(lookup::field(handle.class(), name, descriptor)?.place_in(handle).load())
}

fn read_class(code: &Guarded, handle: Ref, field: (&[u8], &[u8])) -> Option<ClassRef> {
    let mirror = read::<Option<Ref>>(handle, field)?.filter(|object| object.class() == jdk::CLASS.get())?;
    code.may_keep(ClassRef::from_mirror(mirror))
}

/// The variable and its type.
fn examine(code: &Guarded, handle: Ref) -> Option<(Variable, ClassRef)> {
    let class = handle.class();
    let name = str::from_utf8(class.name()).ok()?.strip_prefix(VAR_HANDLE.name)?;
    let (type_name, sort) = name.trim_start_matches(var_handle::VIEW_PREFIX).split_once("s$")?;
    let primitive = jdk::PRIMITIVES[var_handle::TYPE_NAMES.iter().position(|name| *name == type_name)?].ty;
    let value_class =
        |field| primitive.map(|ty| registry().primitive(Some(ty))).or_else(|| read_class(code, handle, field));
    let class =
        value_class(if sort == var_handle::ARRAY { var_handle::COMPONENT_TYPE } else { var_handle::FIELD_TYPE })?;
    let variable = match sort {
        var_handle::ARRAY => Variable::Element { array: class.array_class.load()? },
        var_handle::ARRAY_VIEW => Variable::Bytes {
            array: registry().primitive(Some(FieldType::Byte)).array_class.load()?,
            big_endian: read(handle, var_handle::BIG_ENDIAN)?,
        },
        _ if sort.starts_with(var_handle::INSTANCE_FIELD) => Variable::Field {
            holder: read_class(code, handle, var_handle::RECEIVER_TYPE)?,
            offset: read(handle, var_handle::OFFSET)?,
        },
        _ if sort.starts_with(var_handle::STATIC_FIELD) => Variable::Static {
            holder: read_class(code, handle, var_handle::STATIC_BASE)?,
            offset: read(handle, var_handle::OFFSET)?,
        },
        _ => return None,
    };
    Some((variable, class))
}

/// The method of `Unsafe` for an access mode: `setRelease` of an `int` is `putIntRelease`.
fn operation(mode: &str, variable: Variable, ty: FieldType) -> Option<MethodRef> {
    let ordering = var_handle::ORDERINGS.into_iter().find(|ordering| mode.ends_with(ordering)).unwrap_or("");
    let verb = Some(mode.strip_suffix(ordering)?).filter(|verb| *verb != "set").unwrap_or("put");
    let (suffix, ending): (_, &[u8]) = match variable {
        Variable::Bytes { .. } if matches!(mode, "get" | "set") => ("Unaligned", b"Z)"),
        Variable::Bytes { .. } => return None,
        _ => (ordering, b")"),
    };
    let name = [verb, var_handle::TYPE_NAMES[ty as usize], suffix].concat();
    UNSAFE.get().methods.pointers().find(|method| {
        let descriptor = method.descriptor();
        method.name() == name.as_bytes()
            && descriptor[1..].starts_with(OBJECT)
            && descriptor[..descriptor.len() - descriptor::result(descriptor).len()].ends_with(ending)
    })
}

/// Leaves the result on the stack.
pub(super) fn write(code: &mut Guarded, handle: Ref, mode: &[u8]) -> Option<()> {
    let implements = |class: ClassRef| class.methods.iter().any(|method| method.is_static() && method.name() == mode);
    if !handle.class().lineage().any(implements) {
        return None;
    }
    let (variable, class) = examine(code, handle)?;
    let ty = class.field_type()?;
    let operation = operation(str::from_utf8(mode).ok()?, variable, ty)?;

    let int = registry().primitive(Some(FieldType::Int));
    let (coordinates, extra): (&[ClassRef], _) = match variable {
        Variable::Static { .. } => (&[], 2),
        Variable::Field { holder, .. } => (&[holder], 2),
        Variable::Element { array } => (&[array, int], 2),
        Variable::Bytes { array, .. } => (&[array, int], 3),
    };
    let values = coordinates.len()..coordinates.len() + descriptor::parameters(operation.descriptor()).count() - extra;
    // The names of the modes that return whether they succeeded.
    let is_test = mode.ends_with(b"ompareAndSet") || mode.starts_with(b"weak");
    let returned = match descriptor::result(operation.descriptor()) {
        b"V" => registry().primitive(None),
        _ if is_test => registry().primitive(Some(FieldType::Boolean)),
        _ => class,
    };
    let is_lenient = !handle.get(&var_handle::EXACT);
    let passes = |from: ClassRef, to: ClassRef| {
        from == to
            || is_lenient
                && from.is_primitive() == to.is_primitive()
                && !is_void(from)
                && (!to.is_primitive() || converts_safely(from, to))
    };
    let (given, result) = (code.site.parameters.clone(), code.site.result);
    let wanted = coordinates.iter().copied().chain(values.clone().map(|_| class));
    if given.len() != values.end
        || !given.iter().zip(wanted).all(|(&given, wanted)| passes(given, wanted))
        || !(passes(returned, result) || is_lenient && is_void(result) && !is_test)
    {
        return None;
    }

    check_coordinates(code, variable, ty, !values.is_empty());
    if ty == FieldType::Reference {
        for value in values.clone() {
            code.require_instance_or_null(value, class);
        }
    }
    let casts = !result.is_primitive() && !returned.is_subtype_of(result);
    if casts {
        let result = code.class.class_constant(result);
        code.class.emit(Ldc(result));
    }
    let (name, descriptor) = var_handle::UNSAFE_INSTANCE;
    let instance = code.class.field_constant(UNSAFE.get().declared_field(name, descriptor)?);
    code.class.emit(Instruction::GetStatic(instance));
    push_address(code, variable, ty);
    for value in values {
        code.load(value);
        if class.is_primitive() {
            code.class.convert(given[value], class);
        }
    }
    if let Variable::Bytes { big_endian, .. } = variable {
        code.class.emit(Int(big_endian.into()));
    }
    code.class.call(InvokeKind::Virtual, UNSAFE.get(), operation);
    match returned.field_type().map(FieldType::kind) {
        Some(kind) if is_void(result) => {
            code.class.emit(if kind.slots() == 2 { Instruction::Pop2 } else { Instruction::Pop })
        }
        Some(_) if result.is_primitive() => code.class.convert(returned, result),
        _ if casts => code.class.call_known(InvokeKind::Virtual, &jdk::class::CAST),
        _ => {}
    }
    Some(())
}

fn check_coordinates(code: &mut Guarded, variable: Variable, ty: FieldType, writes: bool) {
    let (array, span) = match variable {
        Variable::Static { .. } => return,
        Variable::Field { holder, .. } => return code.require_instance(0, holder),
        Variable::Element { array } => (array, 1),
        Variable::Bytes { array, .. } => (array, ty.size()),
    };
    code.require_instance(0, array);
    if writes && ty == FieldType::Reference {
        // An array of a subclass might refuse the value.
        code.load(0);
        code.class.call_known(InvokeKind::Virtual, &jdk::object::GET_CLASS);
        let array = code.class.class_constant(array);
        code.class.emit(Ldc(array));
        code.miss(Instruction::IfSame(Condition::Ne, 0));
    }
    code.load(1);
    code.miss(If(Condition::Lt, 0));
    code.load(1);
    code.load(0);
    code.class.emit_all([Instruction::ArrayLength, Int(-(span as i32)), Binary(Kind::Int, BinaryOp::Add)]);
    code.miss(IfCompare(Condition::Gt, 0));
}

/// Pushes the base object and the offset.
fn push_address(code: &mut Guarded, variable: Variable, ty: FieldType) {
    if let Variable::Static { holder, .. } = variable {
        let holder = code.class.class_constant(holder);
        code.class.emit(Ldc(holder));
    } else {
        code.load(0);
    }
    let scale = match variable {
        Variable::Field { offset, .. } | Variable::Static { offset, .. } => return code.class.emit(Long(offset)),
        Variable::Element { .. } => ty.size(),
        Variable::Bytes { .. } => 1,
    };
    code.load(1);
    code.class.emit_all([
        Instruction::Convert(Kind::Int, Kind::Long),
        Long(scale as i64),
        Binary(Kind::Long, BinaryOp::Mul),
    ]);
    code.class.emit_all([Long(ARRAY_ELEMENTS as i64), Binary(Kind::Long, BinaryOp::Add)]);
}
