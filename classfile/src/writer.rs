//! Writes the small classes that a VM generates for itself.
//!
//! They extend `Object`, have no stack maps and are never verified. Branches go forwards, with an empty stack.

use crate::file::bytes::put;
use crate::file::pool::tag;
use crate::{BinaryOp, ConstantPool, Instruction, InvokeKind, Kind, access, descriptor};

/// The magic number, version 61, and room for the size of the constant pool.
const HEADER: [u8; 10] = [0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, 61, 0, 0];

/// Constants are not shared: each call that returns an index adds a new one.
pub struct ClassWriter {
    /// The file, as far as the end of the constant pool.
    bytes: Vec<u8>,
    offsets: Vec<u32>,
    access: u16,
    interfaces: Vec<u16>,
    fields: Vec<[u16; 3]>,
    methods: Vec<MethodWriter>,
}

struct MethodWriter {
    /// Access flags, name and descriptor.
    header: [u16; 3],
    code: Vec<u8>,
    depth: u16,
    max_stack: u16,
    max_locals: u16,
}

/// A branch whose target is yet to be written.
#[must_use]
pub struct Branch(usize);

impl ClassWriter {
    /// The constant for the class being written.
    pub const THIS_CLASS: u16 = 2;

    pub fn new(access: u16, name: &[u8]) -> Self {
        let mut bytes = Vec::with_capacity(1024);
        bytes.extend(HEADER);
        let mut offsets = Vec::with_capacity(64);
        offsets.push(0);
        let mut writer = Self { bytes, offsets, access, interfaces: vec![], fields: vec![], methods: vec![] };
        writer.class(name);
        writer
    }

    pub fn class(&mut self, name: &[u8]) -> u16 {
        let name = self.utf8(name);
        self.constant(tag::CLASS, &[name])
    }

    pub fn string(&mut self, text: &[u8]) -> u16 {
        let text = self.utf8(text);
        self.constant(tag::STRING, &[text])
    }

    pub fn field_ref(&mut self, class: u16, name: &[u8], descriptor: &[u8]) -> u16 {
        self.member(tag::FIELD, class, name, descriptor)
    }

    pub fn method_ref(&mut self, class: u16, name: &[u8], descriptor: &[u8], interface: bool) -> u16 {
        self.member(if interface { tag::INTERFACE_METHOD } else { tag::METHOD }, class, name, descriptor)
    }

    pub fn implement(&mut self, interface: u16) {
        self.interfaces.push(interface);
    }

    /// Declares a field, and returns a constant that refers to it.
    pub fn field(&mut self, access: u16, name: &[u8], descriptor: &[u8]) -> u16 {
        let field = self.field_ref(Self::THIS_CLASS, name, descriptor);
        self.fields.push(self.declaration(access, field));
        field
    }

    /// Declares a method, which takes the instructions that follow, and returns a constant that refers to it.
    pub fn method(&mut self, access: u16, name: &[u8], descriptor: &[u8]) -> u16 {
        let method = self.method_ref(Self::THIS_CLASS, name, descriptor, false);
        let max_locals = descriptor::parameter_slots(descriptor) + u16::from(access & access::STATIC == 0);
        let header = self.declaration(access, method);
        self.methods.push(MethodWriter { header, code: Vec::new(), depth: 0, max_stack: 0, max_locals });
        method
    }

    /// # Panics
    /// On the kinds of instruction that no generated class needs.
    pub fn emit(&mut self, instruction: Instruction<'_>) {
        use Instruction::*;

        let instruction = match instruction {
            Int(value) if i16::try_from(value).is_err() => {
                Ldc(self.constant(tag::INTEGER, &[(value >> 16) as u16, value as u16]))
            }
            Long(value) => {
                let index = self.constant(tag::LONG, &[48, 32, 16, 0].map(|shift| (value >> shift) as u16));
                self.offsets.push(0);
                Ldc2(index)
            }
            other => other,
        };
        let (popped, pushed) = instruction.stack_effect(self.pool());
        let method = self.current();
        method.depth = method.depth - popped + pushed;
        method.max_stack = method.max_stack.max(method.depth);
        if let Some((kind, slot)) = instruction.local() {
            method.max_locals = method.max_locals.max(slot + kind.slots());
        }
        let indexed = |opcode: u8, index: u16| ([opcode, (index >> 8) as u8, index as u8, 0, 0], 3);
        let plain = |opcode: u8| ([opcode, 0, 0, 0, 0], 1);
        let local = |opcode: u8, slot: u16| match u8::try_from(slot) {
            Ok(slot) => ([opcode, slot, 0, 0, 0], 2),
            Err(_) => ([0xC4, opcode, (slot >> 8) as u8, slot as u8, 0], 4),
        };
        let (encoding, length) = match instruction {
            Null => plain(0x01),
            Int(value) => indexed(0x11, value as u16),
            Ldc(index) => indexed(0x13, index),
            Ldc2(index) => indexed(0x14, index),
            Load(kind, slot) => local(0x15 + kind as u8, slot),
            Store(kind, slot) => local(0x36 + kind as u8, slot),
            ArrayLoad(crate::FieldType::Reference) => plain(0x32),
            ArrayStore(crate::FieldType::Reference) => plain(0x53),
            Pop => plain(0x57),
            Pop2 => plain(0x58),
            Dup => plain(0x59),
            Binary(kind, op @ (BinaryOp::Add | BinaryOp::Mul)) => plain(0x60 + 4 * op as u8 + kind as u8),
            Convert(from, to) => plain(0x85 + 3 * from as u8 + to as u8 - u8::from(to as u8 > from as u8)),
            Compare(Kind::Long, _) => plain(0x94),
            If(condition, offset) => indexed(0x99 + condition as u8, offset),
            IfCompare(condition, offset) => indexed(0x9F + condition as u8, offset),
            IfSame(condition, offset) => indexed(0xA5 + condition as u8, offset),
            Return(kind) => plain(kind.map_or(0xB1, |kind| 0xAC + kind as u8)),
            GetStatic(index) => indexed(0xB2, index),
            PutStatic(index) => indexed(0xB3, index),
            GetField(index) => indexed(0xB4, index),
            PutField(index) => indexed(0xB5, index),
            Invoke(InvokeKind::Interface, index) => ([0xB9, (index >> 8) as u8, index as u8, popped as u8, 0], 5),
            Invoke(kind, index) if kind != InvokeKind::Dynamic => indexed(0xB6 + kind as u8, index),
            New(index) => indexed(0xBB, index),
            NewReferenceArray(index) => indexed(0xBD, index),
            ArrayLength => plain(0xBE),
            CheckCast(index) => indexed(0xC0, index),
            InstanceOf(index) => indexed(0xC1, index),
            IfNull(condition, offset) => indexed(0xC6 + condition as u8, offset),
            other => panic!("the class writer cannot encode {other:?}"),
        };
        method.code.extend(&encoding[..length]);
    }

    pub fn emit_all<'a>(&mut self, instructions: impl IntoIterator<Item = Instruction<'a>>) {
        for instruction in instructions {
            self.emit(instruction);
        }
    }

    /// Emits a conditional branch, ignoring the target that it names.
    pub fn branch(&mut self, instruction: Instruction<'_>) -> Branch {
        let start = self.current().code.len();
        self.emit(instruction);
        Branch(start)
    }

    /// Makes the next instruction the target of a branch.
    pub fn land(&mut self, Branch(start): Branch) {
        let code = &mut self.current().code;
        let offset = (code.len() - start) as u16;
        code[start + 1..start + 3].copy_from_slice(&offset.to_be_bytes());
    }

    pub fn finish(mut self) -> Vec<u8> {
        let object = self.class(b"java/lang/Object");
        let code_name = self.utf8(b"Code");
        let mut file = self.bytes;
        file[HEADER.len() - 2..HEADER.len()].copy_from_slice(&(self.offsets.len() as u16).to_be_bytes());
        put(&mut file, &[self.access, Self::THIS_CLASS, object, self.interfaces.len() as u16]);
        put(&mut file, &self.interfaces);
        put(&mut file, &[self.fields.len() as u16]);
        for [access, name, descriptor] in self.fields {
            put(&mut file, &[access, name, descriptor, 0]);
        }
        put(&mut file, &[self.methods.len() as u16]);
        for MethodWriter { header, code, max_stack, max_locals, .. } in self.methods {
            put(&mut file, &header);
            put(&mut file, &[u16::from(!code.is_empty())]);
            if !code.is_empty() {
                let length = code.len() as u16;
                // Each 32-bit length is written as two halves. The fixed fields of `Code` take 12 bytes.
                put(&mut file, &[code_name, 0, length + 12, max_stack, max_locals, 0, length]);
                file.extend(code);
                put(&mut file, &[0, 0]);
            }
        }
        put(&mut file, &[0]);
        file
    }

    fn current(&mut self) -> &mut MethodWriter {
        self.methods.last_mut().expect("a method has been declared")
    }

    fn pool(&self) -> ConstantPool<'_> {
        ConstantPool::new(&self.bytes, &self.offsets)
    }

    fn declaration(&self, access: u16, member: u16) -> [u16; 3] {
        let name_and_type = self.pool().second(member);
        [access, self.pool().first(name_and_type), self.pool().second(name_and_type)]
    }

    fn member(&mut self, tag: u8, class: u16, name: &[u8], descriptor: &[u8]) -> u16 {
        let parts = [self.utf8(name), self.utf8(descriptor)];
        let name_and_type = self.constant(tag::NAME_AND_TYPE, &parts);
        self.constant(tag, &[class, name_and_type])
    }

    fn utf8(&mut self, text: &[u8]) -> u16 {
        let index = self.constant(tag::UTF8, &[text.len() as u16]);
        self.bytes.extend(text);
        index
    }

    fn constant(&mut self, tag: u8, fields: &[u16]) -> u16 {
        self.offsets.push(self.bytes.len() as u32);
        self.bytes.push(tag);
        put(&mut self.bytes, fields);
        self.offsets.len() as u16 - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ClassFile, Condition};

    #[test]
    fn the_decoder_reads_back_what_was_written() {
        use Instruction::*;

        let mut writer = ClassWriter::new(access::FINAL, b"Sample");
        let field = writer.field(access::PRIVATE, b"value", b"D");
        let list = writer.class(b"java/util/List");
        let size = writer.method_ref(list, b"size", b"()I", true);
        writer.method(access::PUBLIC, b"run", b"(Ljava/util/List;)D");
        let head = [Load(Kind::Reference, 1), Invoke(InvokeKind::Interface, size), Int(-300)];
        let body =
            [Int(7), Convert(Kind::Int, Kind::Double), Convert(Kind::Double, Kind::Long), Store(Kind::Long, 300)];
        let tail = [Load(Kind::Reference, 0), GetField(field), Return(Some(Kind::Double))];
        writer.emit_all(head);
        let branch = writer.branch(IfCompare(Condition::Le, 0));
        writer.emit_all(body);
        writer.land(branch);
        writer.emit_all(tail);

        let bytes = writer.finish();
        let file = ClassFile::parse(&bytes).unwrap();
        file.check_format(crate::Accepted::ALL).unwrap();
        let code = file.body(&file.methods[0]).unwrap().code;
        let read: Vec<_> = code.instructions().map(|(_, instruction)| instruction).collect();
        assert_eq!(read, [&head[..], &[IfCompare(Condition::Le, 22)], &body, &tail].concat());
        assert_eq!((code.max_stack, code.max_locals), (2, 302));
    }
}
