//! The values in a frame, typed by the method's flow and named by its debugging information.

use std::fmt;

use rvm_classfile::{Body, FieldType, Flow, Kind, descriptor, text};

use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Frame;

const LONGEST_TEXT: usize = 32;
/// Decoding a longer string at every step would stall the trace.
const LONGEST_DECODED: usize = 4096;

/// An entry is `None` if the slot holds nothing usable, or the second half of a `long` or `double`.
pub struct Slots {
    pub stack: Vec<Option<Content>>,
    pub locals: Vec<Option<Content>>,
}

pub struct Content {
    pub name: Option<String>,
    /// With its type: `int 100`.
    pub value: String,
    pub slots: u16,
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.value)
    }
}

impl Slots {
    /// Reads an interpreted frame that is at a safepoint before a bytecode.
    pub fn read(frame: Frame, body: &Body<'_>, flow: &Flow) -> Self {
        let bci = frame.bci();
        let shape = frame.method.frame_shape();
        let state = flow.frame_at(body, bci);
        let content = |offset: i32, kind: Kind, variable: Option<(&[u8], &[u8])>| {
            // Nothing verifies the table of variables, so it may only narrow what the flow has found.
            let variable = variable.filter(|(_, descriptor)| Kind::of(descriptor) == Some(kind));
            let ty = variable.and_then(|(_, descriptor)| FieldType::of(descriptor)).unwrap_or(match kind {
                Kind::Int => FieldType::Int,
                Kind::Long => FieldType::Long,
                Kind::Float => FieldType::Float,
                Kind::Double => FieldType::Double,
                Kind::Reference => FieldType::Reference,
            });
            // SAFETY: the method's type flow says that the slot holds such a value.
            let value = match (ty, unsafe { frame.pointer.value(offset, ty.kind()) }) {
                (FieldType::Reference, value) => literal(ty, value),
                (_, value) => format!("{} {}", ty.name(), literal(ty, value)),
            };
            Content { name: variable.map(|(name, _)| text::display(name).into()), value, slots: kind.slots() }
        };
        let local = |slot, kind| content(shape.local(slot), kind, body.code.local_variable(body.pool, slot, bci));
        let operand = |depth, kind| content(shape.operand(depth), kind, None);
        Self {
            stack: (0..).zip(state.stack).map(|(depth, kind)| Some(operand(depth, kind?))).collect(),
            locals: (0..=u16::MAX).zip(state.locals).map(|(slot, kind)| Some(local(slot, kind?))).collect(),
        }
    }
}

fn literal(ty: FieldType, value: JavaValue) -> String {
    match ty {
        FieldType::Boolean => (value.get::<i32>() != 0).to_string(),
        FieldType::Char => match char::from_u32(value.get::<i32>() as u32) {
            Some(character) => format!("{character:?}"),
            None => format!("'\\u{:04x}'", value.get::<i32>()),
        },
        FieldType::Byte | FieldType::Short | FieldType::Int => value.get::<i32>().to_string(),
        FieldType::Long => value.get::<i64>().to_string(),
        FieldType::Float => format!("{:?}", value.get::<f32>()).replace("inf", "Infinity"),
        FieldType::Double => format!("{:?}", value.get::<f64>()).replace("inf", "Infinity"),
        FieldType::Reference => value.get::<Option<Ref>>().map_or("null".into(), describe),
    }
}

/// The object's constructor may not have run.
fn describe(object: Ref) -> String {
    let class = object.class();
    let name = type_name(class);
    if class.is_array() {
        name.replacen("[]", &format!("[{}]", object.length()), 1)
    } else if class == jdk::CLASS.get() {
        format!("{}.class", type_name(ClassRef::from_mirror(object)))
    } else if let Some((ty, value)) = object.unbox() {
        format!("{name} {}", literal(ty, value))
    } else {
        quote(object, LONGEST_TEXT).unwrap_or(name)
    }
}

/// `None` for anything but a string whose contents can be shown.
fn quote(object: Ref, most: usize) -> Option<String> {
    if object.class().name() != jdk::STRING.name.as_bytes() {
        return None;
    }
    let bytes = object.get(&jdk::string::VALUE)?;
    if bytes.length() > LONGEST_DECODED {
        return None;
    }
    let text = object.to_text();
    Some(match text.char_indices().nth(most) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    })
}

pub fn describe_exception(exception: Ref) -> String {
    let message = exception.get(&jdk::throwable::MESSAGE).and_then(|message| quote(message, 4 * LONGEST_TEXT));
    format!("{}{}", exception.class(), message.map(|message| format!(" {message}")).unwrap_or_default())
}

/// As in Java source, without the package or a hidden class's suffix.
pub fn type_name(class: ClassRef) -> String {
    let name = if class.is_array() { descriptor::java_type(class.name()) } else { class.to_string() };
    name.rsplit('.').next().and_then(|simple| simple.split('/').next()).unwrap_or_default().into()
}
