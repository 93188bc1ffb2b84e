//! Instructions as `javap -c` spells them.

use std::fmt::{Debug, LowerExp};

use crate::code::opcode;
use crate::text::display;
use crate::{Body, Constant, ConstantPool, Instruction, InvokeKind};

/// By opcode.
const MNEMONICS: &str = "\
    nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 lconst_1 fconst_0 \
    fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload lload fload dload aload iload_0 iload_1 \
    iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 dload_2 dload_3 \
    aload_0 aload_1 aload_2 aload_3 iaload laload faload daload aaload baload caload saload istore lstore fstore \
    dstore astore istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 fstore_0 fstore_1 fstore_2 \
    fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 astore_3 iastore lastore fastore dastore \
    aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub \
    lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr \
    lshr iushr lushr iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s \
    lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt \
    if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch ireturn lreturn freturn dreturn areturn \
    return getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface \
    invokedynamic new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit wide \
    multianewarray ifnull ifnonnull goto_w jsr_w";

/// By reference kind, from 1.
const HANDLE_KINDS: &str = "\
    getField getStatic putField putStatic invokeVirtual invokeStatic invokeSpecial newInvokeSpecial invokeInterface";

/// The instruction at `bci` of verified code, on one line and without column padding. Members always show their
/// class.
pub fn spell(body: &Body, bci: u16) -> String {
    use Instruction::*;

    let (instruction, next) = Instruction::decode(body.code.bytecode, bci);
    let bytes = &body.code.bytecode[bci.into()..next.into()];
    let name = match *bytes {
        [opcode::WIDE, widened, ..] => format!("{}_w", mnemonic(widened)),
        _ => mnemonic(bytes[0]).to_owned(),
    };
    let named = |index| constant(body.pool, index);
    let operands = match instruction {
        _ if bytes.len() == 1 => return name,
        Int(value) => value.to_string(),
        Load(_, number) | Store(_, number) | Ret(number) | Goto(number) | Jsr(number) => number.to_string(),
        If(_, target) | IfCompare(_, target) | IfNull(_, target) | IfSame(_, target) => target.to_string(),
        Increment(slot, amount) => format!("{slot}, {amount}"),
        NewArray(element) => element.name().to_owned(),
        Switch(switch) => {
            let cases: String = switch.cases().map(|(key, target)| format!("{key}: {target}, ")).collect();
            format!("{{ {cases}default: {} }}", switch.default())
        }
        Invoke(InvokeKind::Interface | InvokeKind::Dynamic, index) | NewMultiArray(index, _) => {
            format!("#{index}, {} // {}", bytes[3], named(index))
        }
        Ldc(index)
        | Ldc2(index)
        | GetStatic(index)
        | PutStatic(index)
        | GetField(index)
        | PutField(index)
        | Invoke(_, index)
        | New(index)
        | NewReferenceArray(index)
        | CheckCast(index)
        | InstanceOf(index) => {
            format!("#{index} // {}", named(index))
        }
        _ => return name,
    };
    format!("{name} {operands}")
}

/// The name of an opcode; empty if it has none.
pub fn mnemonic(opcode: u8) -> &'static str {
    word(MNEMONICS, opcode)
}

fn word(list: &'static str, position: u8) -> &'static str {
    list.split(' ').nth(position.into()).unwrap_or_default()
}

fn constant(pool: ConstantPool, index: u16) -> String {
    let member = |index| {
        let member = pool.member(index);
        format!("{}.{}", quoted(pool.class_name(member.class)), signature(member.name, member.descriptor))
    };
    match pool.get(index) {
        Some(Constant::Integer(value)) => format!("int {value}"),
        Some(Constant::Long(value)) => format!("long {value}l"),
        Some(Constant::Float(value)) => format!("float {}f", decimal(value)),
        Some(Constant::Double(value)) => format!("double {}d", decimal(value)),
        Some(Constant::String(text)) => format!("String {}", escaped(text)),
        Some(Constant::Class(name)) => format!("class {}", quoted(name)),
        Some(Constant::Field(_)) => format!("Field {}", member(index)),
        Some(Constant::Method(method)) if method.interface => format!("InterfaceMethod {}", member(index)),
        Some(Constant::Method(_)) => format!("Method {}", member(index)),
        Some(Constant::MethodType(descriptor)) => format!("MethodType {}", display(descriptor)),
        Some(Constant::MethodHandle { kind, member: index }) => {
            format!("MethodHandle REF_{} {}", word(HANDLE_KINDS, kind - 1), member(index))
        }
        Some(Constant::Dynamic { bootstrap, name, descriptor }) => {
            format!("Dynamic #{bootstrap}:{}", signature(name, descriptor))
        }
        Some(Constant::InvokeDynamic { bootstrap, name, descriptor }) => {
            format!("InvokeDynamic #{bootstrap}:{}", signature(name, descriptor))
        }
        _ => String::new(),
    }
}

fn signature(name: &[u8], descriptor: &[u8]) -> String {
    format!("{}:{}", quoted(name), display(descriptor))
}

/// A name, in quotes unless it is made of Java identifiers.
fn quoted(name: &[u8]) -> String {
    let is_plain = display(name).chars().all(|char| char.is_alphanumeric() || matches!(char, '_' | '$' | '/'));
    if is_plain { display(name).into_owned() } else { format!("\"{}\"", escaped(name)) }
}

fn escaped(text: &[u8]) -> String {
    let escape = |char: char| match char {
        '\t' | '\n' | '\r' | '"' | '\'' | '\\' => char.escape_default().to_string(),
        '\u{8}' => "\\b".into(),
        '\u{c}' => "\\f".into(),
        _ if char.is_control() => format!("\\u{:04x}", u32::from(char)),
        _ => char.to_string(),
    };
    display(text).chars().map(escape).collect()
}

/// A number in Java's notation.
fn decimal<T: Into<f64> + Debug + LowerExp + Copy>(value: T) -> String {
    let size = value.into().abs();
    match format!("{value:e}").split_once('e') {
        Some((digits, exponent)) if size != 0.0 && !(1e-3..1e7).contains(&size) => {
            format!("{digits}{}E{exponent}", if digits.contains('.') { "" } else { ".0" })
        }
        _ => format!("{value:?}").replace("inf", "Infinity"),
    }
}
