//! The message of a `NullPointerException` raised by an instruction, worded as HotSpot 17 words it (JEP 358).

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::code::Effect;
use crate::text::display;
use crate::{Body, ConstantPool, FieldType, Instruction, InvokeKind, Kind, Outline, descriptor};

/// How many fields and arrays a description goes back through.
const MAX_DETAIL: u8 = 5;
/// Nested array indices do not count towards `MAX_DETAIL`, so the size of a description needs its own bound.
const MAX_TERMS: u8 = 200;

/// Says what the instruction at `bci` of verified code could not do, and what was null. `None` if it cannot raise the
/// exception, as when it constructs one.
pub fn null_pointer_message(body: &Body, bci: u16) -> Option<String> {
    let instruction = Instruction::decode(body.code.bytecode, bci).0;
    let action = failed_action(body.pool, instruction)?;
    let mut describer = Describer { body, uses: trace(body, bci), terms: 0 };
    let Some((source, null)) = describer.operand(bci, 0, MAX_DETAIL) else { return Some(action) };
    let result = if matches!(source, Instruction::Invoke(..)) { "the return value of " } else { "" };
    Some(format!("{action} because {result}\"{null}\" is null"))
}

fn failed_action(pool: ConstantPool, instruction: Instruction) -> Option<String> {
    let array = |element: FieldType| if element == FieldType::Byte { "byte/boolean" } else { element.name() };
    Some(match instruction {
        Instruction::ArrayLoad(element) => format!("Cannot load from {} array", array(element)),
        Instruction::ArrayStore(element) => format!("Cannot store to {} array", array(element)),
        Instruction::ArrayLength => "Cannot read the array length".into(),
        Instruction::Throw => "Cannot throw exception".into(),
        Instruction::MonitorEnter => "Cannot enter synchronized block".into(),
        Instruction::MonitorExit => "Cannot exit synchronized block".into(),
        Instruction::GetField(index) => format!("Cannot read field \"{}\"", display(pool.member_name(index))),
        Instruction::PutField(index) => format!("Cannot assign field \"{}\"", display(pool.member_name(index))),
        Instruction::Invoke(kind, index) if kind.has_receiver() && pool.member_name(index) != b"<init>" => {
            format!("Cannot invoke \"{}\"", method_name(pool, index))
        }
        _ => return None,
    })
}

fn qualified_name(pool: ConstantPool, index: u16) -> String {
    let member = pool.member(index);
    let class = match pool.class_name(member.class) {
        b"java/lang/Object" => "Object".into(),
        b"java/lang/String" => "String".into(),
        other => display(other).replace('/', "."),
    };
    format!("{class}.{}", display(member.name))
}

fn method_name(pool: ConstantPool, index: u16) -> String {
    // HotSpot shortens parameters by prefix, which also catches `StringBuilder`.
    let shorten = |name: String| match name.strip_prefix("java.lang.") {
        Some(short) if short.starts_with("Object") || short.starts_with("String") => short.to_owned(),
        _ => name,
    };
    let parameters = descriptor::parameters(pool.descriptor_of(index)).map(descriptor::java_type).map(shorten);
    format!("{}({})", qualified_name(pool, index), parameters.collect::<Vec<_>>().join(", "))
}

#[derive(Clone, Default)]
struct Sources {
    /// The instruction that pushed each slot, if only one can have.
    stack: Vec<Option<u16>>,
    /// Which of the first 64 locals have been written.
    written: u64,
}

/// What an instruction found: the sources of the two deepest slots it popped, and the locals written before it.
struct Use {
    operands: [Option<u16>; 2],
    written: u64,
}

/// Follows values through the stack as far as `goal`. Like HotSpot, it visits each instruction once, in order.
fn trace(body: &Body, goal: u16) -> HashMap<u16, Use> {
    let mut uses = HashMap::default();
    let mut pending = BTreeMap::from([(0, Sources::default())]);
    pending.extend(body.code.handlers().map(|row| (row.handler, Sources { stack: vec![None], written: 0 })));
    // An unreachable handler of an old class has not been verified.
    let outline = Outline::of(body);
    pending.retain(|&bci, _| bci == 0 || outline.label(bci).is_some());
    while let Some((bci, mut sources)) = pending.pop_first() {
        let (instruction, next) = Instruction::decode(body.code.bytecode, bci);
        let base = sources.stack.len() - usize::from(instruction.stack_effect(body.pool).0);
        let operands = [base, base + 1].map(|slot| sources.stack.get(slot).copied().flatten());
        uses.insert(bci, Use { operands, written: sources.written });
        if bci == goal {
            break;
        }
        match instruction.effect(body.pool) {
            // A cast leaves its operand's source unchanged.
            _ if matches!(instruction, Instruction::CheckCast(_)) => {}
            Effect::Shuffle(shuffle) => shuffle.apply(&mut sources.stack),
            Effect::Compute(_, result) => {
                sources.stack.truncate(base);
                sources.stack.resize(base + usize::from(result.map_or(0, Kind::slots)), Some(bci));
            }
        }
        if let Instruction::Store(kind, slot) = instruction {
            sources.written |= ((1u64 << kind.slots()) - 1).unbounded_shl(slot.into());
        }
        let mut flow_to = |target, mut sources: Sources| {
            if let Some(other) = pending.get(&target) {
                sources.written |= other.written;
                for (source, other) in sources.stack.iter_mut().zip(&other.stack) {
                    if source != other {
                        *source = None;
                    }
                }
            }
            if !uses.contains_key(&target) {
                pending.insert(target, sources);
            }
        };
        instruction.for_each_target(|target| flow_to(target, sources.clone()));
        if instruction.falls_through() {
            flow_to(next, sources);
        }
    }
    uses
}

struct Describer<'a> {
    body: &'a Body<'a>,
    uses: HashMap<u16, Use>,
    terms: u8,
}

impl<'a> Describer<'a> {
    /// The instruction that made an operand of the one at `bci`, and a Java expression for it.
    fn operand(&mut self, bci: u16, position: usize, detail: u8) -> Option<(Instruction<'a>, String)> {
        if detail == 0 || self.terms == MAX_TERMS {
            return None;
        }
        self.terms += 1;
        let pool = self.body.pool;
        let &Use { operands, written } = self.uses.get(&bci)?;
        let source = operands[position]?;
        let instruction = Instruction::decode(self.body.code.bytecode, source).0;
        let mut part = |position, detail| self.operand(source, position, detail).map(|(_, text)| text);
        let text = match instruction {
            Instruction::Null => "null".into(),
            Instruction::Int(value) => value.to_string(),
            Instruction::Load(Kind::Int | Kind::Reference, slot) => {
                self.local(source, slot, slot < 64 && written >> slot & 1 == 0)
            }
            Instruction::ArrayLoad(FieldType::Int | FieldType::Reference) => {
                let array = part(0, detail - 1).unwrap_or("<array>".into());
                format!("{array}[{}]", part(1, detail).unwrap_or("...".into()))
            }
            Instruction::GetStatic(index) => qualified_name(pool, index),
            Instruction::GetField(index) => {
                let name = display(pool.member_name(index));
                match part(0, detail - 1) {
                    Some(holder) => format!("{holder}.{name}"),
                    None => name.into_owned(),
                }
            }
            Instruction::Invoke(kind, index) if kind != InvokeKind::Dynamic => method_name(pool, index),
            _ => return None,
        };
        Some((instruction, text))
    }

    fn local(&self, bci: u16, slot: u16, is_unwritten: bool) -> String {
        let body = self.body;
        if let Some((name, _)) = body.code.local_variable(body.pool, slot, bci) {
            return display(name).into_owned();
        }
        if is_unwritten {
            // Parameters are numbered from 1, and the receiver is 0.
            let mut end = 0;
            for (number, kind) in (usize::from(body.is_static)..).zip(body.arguments()) {
                end += kind.slots();
                if slot < end {
                    return if number == 0 { "this".into() } else { format!("<parameter{number}>") };
                }
            }
        }
        format!("<local{slot}>")
    }
}
