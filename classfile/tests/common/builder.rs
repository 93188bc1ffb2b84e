//! Builds class files from a small assembly language, and checks nothing.
//!
//! | Word | Stands for |
//! | --- | --- |
//! | `iload`, `7`, `7w`, `7d` | an opcode; one, two or four bytes |
//! | `top:`, `@top`, `@@top` | a label; a short or long offset to it |
//! | `align` | a switch's padding |
//! | `#C`, `#C.f:I`, `#C.m:()V`, `##I.m:()V` | the index of a class, field, method or interface method |
//! | `catch=from,to,handler[,C]` | a row of the exception table |
//! | `frame=G,I\|null` | a full stack-map frame here, with its locals and stack; `@label` is an uninitialised type |
//! | `line=9` | a line number here |

use std::collections::HashMap;
use std::sync::LazyLock;

use rvm_classfile::{access, mnemonic};

pub const OBJECT: &str = "java/lang/Object";

static OPCODES: LazyLock<HashMap<&str, u8>> =
    LazyLock::new(|| (0..=255).map(|opcode| (mnemonic(opcode), opcode)).collect());

pub fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

pub fn table(rows: &[Vec<u8>]) -> Vec<u8> {
    [words(&[rows.len() as u16]), rows.concat()].concat()
}

/// A public class `G`.
#[derive(Clone)]
pub struct Builder {
    pub version: u16,
    pub access: u16,
    pub name: &'static str,
    pub parent: &'static str,
    pub interfaces: Vec<&'static str>,
    pub attributes: Vec<Vec<u8>>,
    pub max_stack: u16,
    pub max_locals: u16,
    constants: Vec<Vec<u8>>,
    fields: Vec<Vec<u8>>,
    methods: Vec<Vec<u8>>,
}

impl Builder {
    pub fn new(version: u16) -> Self {
        Builder {
            version,
            access: access::PUBLIC,
            name: "G",
            parent: OBJECT,
            interfaces: Vec::new(),
            attributes: Vec::new(),
            max_stack: 4,
            max_locals: 4,
            constants: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
        }
    }

    pub fn constant(&mut self, tag: u8, data: &[u8]) -> u16 {
        let constant = [&[tag], data].concat();
        let known = self.constants.iter().position(|known| *known == constant);
        1 + known.unwrap_or_else(|| {
            self.constants.push(constant);
            self.constants.len() - 1
        }) as u16
    }

    pub fn utf8(&mut self, text: &str) -> u16 {
        self.constant(1, &[&words(&[text.len() as u16]), text.as_bytes()].concat())
    }

    /// The constant that an assembly word names, without its first `#`.
    pub fn reference(&mut self, text: &str) -> u16 {
        let Some((owner, (name, descriptor))) =
            text.split_once('.').and_then(|(owner, rest)| Some((owner, rest.split_once(':')?)))
        else {
            let name = self.utf8(text);
            return self.constant(7, &words(&[name]));
        };
        let pair = [self.utf8(name), self.utf8(descriptor)];
        let parts = [self.reference(owner.trim_start_matches('#')), self.constant(12, &words(&pair))];
        self.constant(9 + u8::from(descriptor.starts_with('(')) + u8::from(owner.starts_with('#')), &words(&parts))
    }

    pub fn attribute(&mut self, name: &str, data: &[u8]) -> Vec<u8> {
        [&words(&[self.utf8(name)])[..], &(data.len() as u32).to_be_bytes(), data].concat()
    }

    fn member(&mut self, access: u16, name: &str, descriptor: &str, attributes: &[Vec<u8>]) -> Vec<u8> {
        [words(&[access, self.utf8(name), self.utf8(descriptor)]), table(attributes)].concat()
    }

    pub fn field(&mut self, access: u16, name: &str, descriptor: &str, attributes: &[Vec<u8>]) {
        let field = self.member(access, name, descriptor, attributes);
        self.fields.push(field);
    }

    /// Adds a method with the given data for its `Code` attribute, if any.
    pub fn raw_method(&mut self, access: u16, name: &str, descriptor: &str, code: Option<&[u8]>) {
        let attributes = Vec::from_iter(code.map(|data| self.attribute("Code", data)));
        let method = self.member(access, name, descriptor, &attributes);
        self.methods.push(method);
    }

    pub fn method(&mut self, access: u16, name: &str, descriptor: &str, assembly: &str) {
        let code = self.assemble(assembly);
        self.raw_method(access, name, descriptor, Some(&code));
    }

    pub fn clear_methods(&mut self) {
        self.methods.clear();
    }

    pub fn finish(&mut self) -> Vec<u8> {
        let interfaces: Vec<_> = self.interfaces.clone().iter().map(|name| words(&[self.reference(name)])).collect();
        let header = words(&[self.access, self.reference(self.name), self.reference(self.parent)]);
        let start = words(&[0xCAFE, 0xBABE, 0, self.version, self.constants.len() as u16 + 1]);
        let tables = [&interfaces, &self.fields, &self.methods, &self.attributes].map(|rows| table(rows));
        [start, self.constants.concat(), header, tables.concat()].concat()
    }

    fn assemble(&mut self, assembly: &str) -> Vec<u8> {
        // The first pass finds the labels.
        let mut labels = HashMap::new();
        self.pass(assembly, &mut labels);
        self.pass(assembly, &mut labels)
    }

    fn pass<'a>(&mut self, assembly: &'a str, labels: &mut HashMap<&'a str, u16>) -> Vec<u8> {
        let (mut code, mut handlers, mut frames, mut lines) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut instruction, mut next_frame) = (0, 0);
        for word in assembly.split_whitespace() {
            let here = code.len() as u16;
            let label = |name: &str| labels.get(name).copied().unwrap_or(0);
            if let Some(&opcode) = OPCODES.get(word) {
                instruction = i32::from(here);
                code.push(opcode);
            } else if let Some(name) = word.strip_prefix('@') {
                let offset = (i32::from(label(name.trim_start_matches('@'))) - instruction).to_be_bytes();
                code.extend(if name.starts_with('@') { &offset[..] } else { &offset[2..] });
            } else if let Some(text) = word.strip_prefix('#') {
                code.extend(self.reference(text).to_be_bytes());
            } else if let Some(row) = word.strip_prefix("catch=") {
                let parts: Vec<_> = row.split(',').collect();
                let caught = parts.get(3).map_or(0, |name| self.reference(name));
                handlers.push(words(&[label(parts[0]), label(parts[1]), label(parts[2]), caught]));
            } else if let Some(frame) = word.strip_prefix("frame=") {
                let (locals, stack) = frame.split_once('|').unwrap_or((frame, ""));
                let [locals, stack] = [locals, stack].map(|types| self.types(types, label));
                frames.push([vec![255], words(&[here - next_frame]), locals, stack].concat());
                next_frame = here + 1;
            } else if let Some(line) = word.strip_prefix("line=") {
                lines.push(words(&[here, line.parse().unwrap()]));
            } else if let Some(name) = word.strip_suffix(':') {
                labels.insert(name, here);
            } else if word == "align" {
                code.resize(code.len().next_multiple_of(4), 0);
            } else {
                let size = if word.ends_with('d') { 4 } else { 1 + usize::from(word.ends_with('w')) };
                let value: i32 = word.trim_end_matches(['w', 'd']).parse().expect(word);
                code.extend(&value.to_be_bytes()[4 - size..]);
            }
        }
        let attributes = [("StackMapTable", frames), ("LineNumberTable", lines)]
            .map(|(name, rows)| self.attribute(name, &table(&rows)));
        let limits = words(&[self.max_stack, self.max_locals]);
        [limits, (code.len() as u32).to_be_bytes().into(), code, table(&handlers), table(&attributes)].concat()
    }

    fn types(&mut self, list: &str, label: impl Fn(&str) -> u16) -> Vec<u8> {
        let encode = |name: &str| match ["top", "I", "F", "D", "J", "null", "this"].iter().position(|&it| it == name) {
            Some(tag) => vec![tag as u8],
            None if name.starts_with('@') => [vec![8], words(&[label(&name[1..])])].concat(),
            None => [vec![7], words(&[self.reference(name)])].concat(),
        };
        table(&list.split_terminator(',').map(encode).collect::<Vec<_>>())
    }
}
