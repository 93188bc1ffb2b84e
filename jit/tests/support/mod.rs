//! A stand-in for the VM: a [`Host`] over some class files, in which everything that they define is resolved.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use rvm_abi::layout::{map, object};
use rvm_classfile::{
    Body, ClassFile, Code, ConstantPool, FieldType, Instruction, InvokeKind, Member, access, descriptor,
};
use rvm_jit::host::*;

const METHODS: u32 = map::METADATA.start as u32;
const CLASSES: u32 = 0x2000_0000;
const STATICS: u32 = 0x3000_0000;
const CACHES: u32 = 0x4000_0000;
const SPACING: u32 = 0x40;

/// A member's class, name and descriptor.
type Key<'a> = (&'a [u8], &'a [u8], &'a [u8]);

#[derive(Default)]
pub struct Library {
    classes: Vec<ClassFile<'static>>,
    class_indices: HashMap<&'static [u8], usize>,
    methods: Vec<(usize, Member)>,
    method_ids: HashMap<Key<'static>, MethodId>,
    fields: HashMap<Key<'static>, (u32, u16)>,
}

impl Library {
    /// Compiles one Java source file.
    pub fn of_source(name: &str, source: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("jit").join(name);
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        let file = folder.join(format!("{name}.java"));
        std::fs::write(&file, source).unwrap();
        let javac = std::env::var_os("JAVA_HOME").map_or("javac".into(), |home| Path::new(&home).join("bin/javac"));
        assert!(Command::new(javac).arg(&file).status().expect("javac is installed").success());
        let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "class"));
        paths.sort();
        Self::of_classes(paths.iter().map(|path| std::fs::read(path).unwrap()))
    }

    pub fn of_classes(files: impl Iterator<Item = Vec<u8>>) -> Self {
        let mut library = Self::default();
        for bytes in files {
            let class = ClassFile::parse(bytes.leak()).unwrap();
            let (name, pool) = (class.name().unwrap(), ConstantPool::new(class.bytes, class.offsets.clone().leak()));
            let key = |member: &Member| (name, pool.utf8(member.name), pool.utf8(member.descriptor));
            for (field, index) in class.fields.iter().zip(0..) {
                library.fields.insert(key(field), (object::HEADER_SIZE as u32 + 8 * index, field.access));
            }
            for method in &class.methods {
                library.method_ids.insert(key(method), MethodId(METHODS + SPACING * library.methods.len() as u32));
                library.methods.push((library.classes.len(), *method));
            }
            library.class_indices.insert(name, library.classes.len());
            library.classes.push(class);
        }
        library
    }

    /// The methods that have code.
    pub fn methods(&self) -> impl Iterator<Item = MethodId> {
        let ids = (0..self.methods.len() as u32).map(|index| MethodId(METHODS + SPACING * index));
        ids.filter(|&id| self.bytecode_len(id).is_some())
    }

    pub fn name(&self, method: MethodId) -> &str {
        let (class, member) = self.member(method);
        str::from_utf8(class.pool().utf8(member.name)).unwrap()
    }

    fn member(&self, method: MethodId) -> (&ClassFile<'static>, &Member) {
        let (class, member) = &self.methods[((method.0 - METHODS) / SPACING) as usize];
        (&self.classes[*class], member)
    }

    fn class(&self, name: &[u8]) -> Option<(ClassId, &ClassFile<'static>)> {
        let index = *self.class_indices.get(name)?;
        Some((ClassId(CLASSES + SPACING * (index as u32 + 2)), &self.classes[index]))
    }

    /// Looks a member up in the class that the reference names, and in its superclasses.
    fn resolve<'a, T>(
        &'a self,
        method: MethodId,
        index: u16,
        table: &'a HashMap<Key<'a>, T>,
    ) -> Option<(ClassId, &'a T)> {
        let pool = self.pool(method);
        let member = pool.member(index);
        let mut name = pool.class_name(member.class);
        loop {
            let (id, class) = self.class(name)?;
            if let Some(found) = table.get(&(name, member.name, member.descriptor)) {
                return Some((id, found));
            }
            name = (class.super_class != 0).then(|| class.pool().class_name(class.super_class))?;
        }
    }
}

impl Host for Library {
    fn method(&self, method: MethodId) -> MethodInfo {
        let (class, member) = self.member(method);
        let (name, descriptor) = self.name_and_descriptor(method);
        MethodInfo {
            synchronized: member.access & access::SYNCHRONIZED != 0,
            result: descriptor::summary(descriptor).result,
            is_static: member.access & access::STATIC != 0,
            keeps_dead_references: false,
            freezes_fields: name == b"<init>" && class.fields.iter().any(|field| field.access & access::FINAL != 0),
        }
    }

    fn bytecode_len(&self, method: MethodId) -> Option<u16> {
        let (class, member) = self.member(method);
        class.body(member).map(|body| body.code.bytecode.len() as u16)
    }

    fn jdk_class(&self, method: MethodId) -> Option<&[u8]> {
        self.member(method).0.name().ok()
    }

    fn code(&self, method: MethodId) -> Code<'_> {
        self.body(method).code
    }

    fn counters(&self, _: MethodId) -> Option<u32> {
        None
    }

    fn has_finalizer(&self, _: ClassId) -> bool {
        false
    }

    fn forces_inlining(&self, _: MethodId) -> bool {
        false
    }

    fn body(&self, method: MethodId) -> Body<'_> {
        let (class, member) = self.member(method);
        class.body(member).unwrap()
    }

    fn pool(&self, method: MethodId) -> ConstantPool<'_> {
        self.member(method).0.pool()
    }

    fn name_and_descriptor(&self, method: MethodId) -> (&[u8], &[u8]) {
        let (class, member) = self.member(method);
        (class.pool().utf8(member.name), class.pool().utf8(member.descriptor))
    }

    fn mirror(&self, _: MethodId) -> u32 {
        STATICS
    }

    fn field(&self, method: MethodId, instruction: &Instruction<'_>) -> Option<Field> {
        let (index, base) = match *instruction {
            Instruction::GetField(index) | Instruction::PutField(index) => (index, 0),
            Instruction::GetStatic(index) | Instruction::PutStatic(index) => (index, STATICS),
            _ => unreachable!("not a field instruction"),
        };
        let (_, &(offset, flags)) = self.resolve(method, index, &self.fields)?;
        let ty = FieldType::of(self.pool(method).member(index).descriptor)?;
        Some(Field { ty, offset: base + offset, volatile: flags & access::VOLATILE != 0, constant: None })
    }

    fn type_test(&self, method: MethodId, index: u16) -> Option<TypeTest> {
        let name = self.pool(method).class_name(index);
        if name.starts_with(b"[") {
            return Some(TypeTest::Other { class: ClassId(CLASSES + SPACING), ancestor: None });
        }
        let (class, file) = self.class(name)?;
        Some(match file.access {
            flags if flags & access::FINAL != 0 => TypeTest::Exact(class),
            flags if flags & access::INTERFACE != 0 => TypeTest::Interface { class, hash: 8 },
            _ => TypeTest::Display { class, offset: 4 },
        })
    }

    fn allocation(&self, method: MethodId, instruction: &Instruction<'_>) -> Option<Allocation> {
        let array = |element| Some(Allocation::Array { class: ClassId(CLASSES + SPACING), element });
        match *instruction {
            Instruction::New(index) => {
                let (class, file) = self.class(self.pool(method).class_name(index))?;
                Some(Allocation::Instance { class, size: (object::HEADER_SIZE + 8 * file.fields.len()) as u32 })
            }
            Instruction::NewArray(element) => array(element),
            _ => array(FieldType::Reference),
        }
    }

    fn constant(&self, _: MethodId, index: u16) -> Option<Constant> {
        Some(Constant::Cell(STATICS + 4 * u32::from(index)))
    }

    /// A virtual call has seen the class that declares its target; an interface call is megamorphic.
    fn call(&self, method: MethodId, bci: u16) -> Option<(Call, descriptor::Summary)> {
        let instruction = Instruction::decode(self.body(method).code.bytecode, bci).0;
        let Instruction::Invoke(kind, index) = instruction else { unreachable!("not a call") };
        let summary = descriptor::summary(self.pool(method).descriptor_of(index));
        if kind == InvokeKind::Dynamic {
            return Some((Call::Selected, summary));
        }
        let (class, &target) = self.resolve(method, index, &self.method_ids)?;
        let cached = |receiver: Option<_>, megamorphic, table| Call::Cached {
            cache: CACHES,
            receivers: receiver.into_iter().collect(),
            megamorphic,
            one_target: !megamorphic,
            table,
        };
        let call = match kind {
            InvokeKind::Interface => cached(None, true, Table::Interface { interface: class, hash: 8, index: 1 }),
            InvokeKind::Virtual => cached(Some((class, target)), false, Table::Virtual { index: 5 }),
            _ => Call::Direct { target, appendix: None },
        };
        Some((call, summary))
    }

    fn boolean_array(&self) -> ClassId {
        ClassId(CLASSES)
    }
}
