//! The graph as text.

use std::fmt::Write;

use rvm_classfile::text;
use rvm_jit::host::{ClassId, MethodId};

use super::{Contents, Graph, Op, Place, StateId, Target, Test, Value};
use crate::analysis::Order;
use crate::host::Host;

/// The reachable blocks. With `states`, each instruction that has one is followed by its frames.
pub fn print(graph: &Graph, host: &dyn Host, states: bool) -> String {
    let printer = Printer { graph, host };
    let mut text = String::new();
    for &block in &Order::of(graph).blocks {
        let from: Vec<String> = graph[block].predecessors.iter().map(|from| format!(" b{}", from.0)).collect();
        let from = if from.is_empty() { String::new() } else { format!(", from{}", from.concat()) };
        _ = writeln!(text, "b{} (runs {:.2}{from})", block.0, graph[block].frequency);
        for &value in graph[block].phis.iter().chain(&graph[block].nodes) {
            let result = graph[value].kind.map_or(String::new(), |_| format!("v{} = ", value.0));
            _ = write!(text, "  {result}{}{}", printer.op(graph[value].op), printer.list(&graph.arguments(value)));
            if graph[value].op.ends_block() {
                text.extend(graph[block].successors.iter().map(|to| format!(" b{}", to.0)));
            }
            if let Some(state) = graph[value].state.filter(|_| states) {
                text += &printer.state(state);
            }
            text.push('\n');
        }
    }
    text
}

struct Printer<'a> {
    graph: &'a Graph,
    host: &'a dyn Host,
}

impl Printer<'_> {
    fn value(&self, value: Value) -> String {
        let value = self.graph.resolve(value);
        match (self.graph[value].op, self.graph[value].kind) {
            (Op::Constant(_), Some(rvm_classfile::Kind::Reference)) => "null".into(),
            (Op::Constant(bits), Some(rvm_classfile::Kind::Double)) => format!("{:?}", f64::from_bits(bits as u64)),
            (Op::Constant(bits), Some(rvm_classfile::Kind::Float)) => format!("{:?}f", f32::from_bits(bits as u32)),
            (Op::Constant(bits), _) => bits.to_string(),
            (Op::Object(object), _) => format!("<{}>", self.class(self.host.class_of(object))),
            _ => format!("v{}", value.0),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| format!(" {}", self.value(value))).collect()
    }

    fn class(&self, class: ClassId) -> String {
        self.host.class_name(class)
    }

    fn method(&self, method: MethodId) -> String {
        format!("{}.{}", self.class(self.host.holder(method)), text::display(self.host.name_and_descriptor(method).0))
    }

    fn test(&self, test: Test) -> String {
        match test {
            Test::Compare(condition) => format!("{condition:?}"),
            Test::Float { condition, if_nan } => format!("{condition:?}{}", if if_nan { "OrNaN" } else { "" }),
            Test::Instance { test, expected, if_null } => {
                let (not, or_null) =
                    (if expected { "" } else { "Not" }, if if_null == Some(true) { "OrNull" } else { "" });
                format!("{not}Instance{or_null}[{}]", self.class(test.class()))
            }
            Test::Subtype(_) | Test::Storable => format!("{test:?}"),
        }
    }

    fn op(&self, op: Op) -> String {
        match op {
            Op::Binary(op) => format!("{op:?}"),
            Op::Unary(op) => format!("{op:?}"),
            Op::FloatBinary(op) => format!("Float{op:?}"),
            Op::FloatUnary(op) => format!("Float{op:?}"),
            Op::Select(test) => format!("Select {}", self.test(test)),
            Op::Branch(test) => format!("Branch {}", self.test(test)),
            Op::Guard(test, reason) => format!("Guard[{reason:?}] {}", self.test(test)),
            Op::Load(access) | Op::Store(access) => {
                let place = match access.place {
                    Place::Field { holder, offset, .. } => format!("{}+{offset}", self.class(holder)),
                    Place::Static { .. } => "Static".into(),
                    place => format!("{place:?}"),
                };
                format!("{}[{place} {}]", if let Op::Load(_) = op { "Load" } else { "Store" }, access.ty.name())
            }
            Op::New(shape) => format!("New[{}]", self.class(self.graph[shape].class)),
            Op::NewArray(class, _) => format!("NewArray[{}]", self.class(class)),
            Op::Call(Target::Direct(method) | Target::Native { method, .. }, _) => {
                format!("Call[{}]", self.method(method))
            }
            Op::Call(Target::Table(_), _) => "Call[Table]".into(),
            Op::Call(target, _) => format!("Call[{target:?}]"),
            Op::VectorLoop(index) => format!("VectorLoop{:?}", self.graph.vector_loops[index as usize].steps),
            _ => format!("{op:?}"),
        }
    }

    fn state(&self, state: StateId) -> String {
        let mut text = String::new();
        for frame in self.graph.frames(state) {
            let values: Vec<Value> = frame.values.iter().map(|&(_, value)| value).collect();
            let method = self.method(self.graph[frame.origin.scope].method);
            _ = write!(text, " | {method}@{}{}", frame.origin.bci, self.list(&values));
        }
        for object in &self.graph[state].objects {
            let class = if let Contents::Fields(shape, _) = object.contents {
                self.class(self.graph[shape].class)
            } else {
                "real".into()
            };
            _ = write!(text, " | v{} is {class}{}", object.object.0, self.list(object.contents.values()));
        }
        text
    }
}
