//! Format checking (JVMS §4.8), with the choices that HotSpot 17 makes where the specification leaves room.
//!
//! Once a class passes, every index outside its bytecode, stack maps, annotations and parameter names has the right
//! tag, and every name and descriptor is well formed.

mod attributes;
mod code;
mod constants;
mod flags;
mod names;

use foldhash::HashSet;

use crate::file::pool::tag;
use crate::file::version::Accepted;
use crate::file::{malformed, version};
use crate::text::display;
use crate::{ClassFile, ConstantPool, FormatError, Member, access, descriptor};
use attributes::Owner;
use names::Role;

type Checked<T = ()> = Result<T, FormatError>;

const OBJECT: &[u8] = b"java/lang/Object";
const MAX_ARGUMENT_SLOTS: u16 = 255;

impl ClassFile<'_> {
    pub fn check_format(&self, accepted: Accepted) -> Result<(), FormatError> {
        self.check_version(accepted)?;
        Checker::new(self).check().map_err(|error| match error {
            FormatError::Malformed(cause) => FormatError::Malformed(format!("{cause} in class file {}", self.title())),
            other => other,
        })
    }

    /// The name in a class file that is well formed as far as the count of its interfaces, whatever follows. Also
    /// the interfaces, up to the first that is malformed.
    pub fn names_in_head(bytes: &[u8], accepted: Accepted) -> Option<(&[u8], Vec<&[u8]>)> {
        let (mut head, mut rest) = ClassFile::parse_head(bytes).ok()?;
        let interface_count = rest.u16().ok()?;
        head.normalize_flags();
        head.check_version(accepted).ok()?;
        Checker::new(&head).check_head().ok()?;
        let mut interfaces = Vec::new();
        for _ in 0..interface_count {
            match rest.u16().ok().and_then(|index| head.pool().class_name_range(index)) {
                Some(range) if !bytes[range.clone()].starts_with(b"[") => interfaces.push(&bytes[range]),
                _ => break,
            }
        }
        Some((head.name().ok()?, interfaces))
    }

    fn check_version(&self, accepted: Accepted) -> Checked {
        let (major, minor) = (self.major_version, self.minor_version);
        let cause = match (major, minor) {
            (..version::JAVA_1_1, _) => "was compiled with an invalid major version",
            _ if major > accepted.latest => "has been compiled by a more recent version of the Java Runtime",
            (..version::JAVA_12, _) | (_, 0) => return Ok(()),
            (_, version::PREVIEW) if major < accepted.latest => "needs the preview features of another Java release",
            (_, version::PREVIEW) if accepted.preview => return Ok(()),
            (_, version::PREVIEW) => "needs preview features; try running with '--enable-preview'",
            _ => "was compiled with an invalid non-zero minor version",
        };
        Err(FormatError::UnsupportedVersion(format!(
            "{} {cause} (class file version {major}.{minor}), this version of the Java Runtime only recognizes class \
             file versions up to {}.0",
            self.title(),
            accepted.latest
        )))
    }

    /// The name of the class, for messages.
    fn title(&self) -> String {
        self.name().map_or("<Unknown>".into(), display).into_owned()
    }
}

struct Checker<'a> {
    class: &'a ClassFile<'a>,
    pool: ConstantPool<'a>,
    version: u16,
    /// For each Utf8 constant, the set of [`Role`]s it is already known to fit.
    roles: Vec<u8>,
    /// One more than the highest bootstrap method that a constant names.
    bootstraps_needed: u32,
}

impl<'a> Checker<'a> {
    fn new(class: &'a ClassFile<'a>) -> Self {
        let roles = vec![0; class.offsets.len()];
        Self { class, pool: class.pool(), version: class.major_version, roles, bootstraps_needed: 0 }
    }

    fn check_head(&mut self) -> Checked {
        self.class_flags(self.class.access)?;
        self.constants()
    }

    fn check(&mut self) -> Checked {
        let class = self.class;
        self.check_head()?;
        self.supertypes()?;
        for field in &class.fields {
            self.field(field)?;
        }
        for method in &class.methods {
            self.method(method)?;
        }
        self.distinct(&class.fields, "field")?;
        self.distinct(&class.methods, "method")?;
        self.attributes_at(class.attributes, Owner::Class)
    }

    fn is_interface(&self) -> bool {
        self.class.access & access::INTERFACE != 0
    }

    fn supertypes(&self) -> Checked {
        let class = self.class;
        let name = self.plain_class(class.this_class, "this class")?;
        if class.super_class != 0 || name != OBJECT {
            let parent = self.plain_class(class.super_class, "superclass")?;
            if self.is_interface() && parent != OBJECT {
                malformed!("Interfaces must have java.lang.Object as superclass");
            }
        }
        if name == OBJECT && !class.interfaces.is_empty() {
            malformed!("java.lang.Object cannot implement an interface");
        }
        let mut seen = HashSet::default();
        for &interface in &class.interfaces {
            let name = self.plain_class(interface, "interface")?;
            if !seen.insert(name) {
                malformed!("Duplicate interface name \"{}\"", display(name));
            }
        }
        Ok(())
    }

    fn field(&mut self, field: &Member) -> Checked {
        self.name(field.name, Role::FieldName)?;
        let descriptor = self.name(field.descriptor, Role::FieldDescriptor)?;
        self.field_flags(field.access)?;
        let is_static = field.access & access::STATIC != 0;
        self.attributes_at(field.attributes, if is_static { Owner::StaticField(descriptor) } else { Owner::Field })
    }

    fn method(&mut self, method: &Member) -> Checked {
        let (name, descriptor) = self.method_signature(method.name, method.descriptor)?;
        self.method_flags(name, method.access)?;
        let receiver = u16::from(method.access & access::STATIC == 0);
        let argument_slots = descriptor::parameter_slots(descriptor).saturating_add(receiver);
        if argument_slots > MAX_ARGUMENT_SLOTS {
            malformed!("Too many arguments in method signature");
        }
        let has_code = method.access & (access::NATIVE | access::ABSTRACT) == 0;
        self.attributes_at(method.attributes, Owner::Method { argument_slots, has_code })
    }

    fn distinct(&self, members: &[Member], sort: &str) -> Checked {
        let mut seen = HashSet::with_capacity_and_hasher(members.len(), Default::default());
        for member in members {
            let (name, descriptor) = (self.pool.utf8(member.name), self.pool.utf8(member.descriptor));
            if !seen.insert((name, descriptor)) {
                malformed!("Duplicate {sort} name \"{}\" with signature \"{}\"", display(name), display(descriptor));
            }
        }
        Ok(())
    }

    /// The name of a class constant that must not be an array.
    fn plain_class(&self, index: u16, purpose: &str) -> Checked<&'a [u8]> {
        self.expect(index, tag::CLASS, purpose)?;
        let name = self.pool.class_name(index);
        if name.starts_with(b"[") {
            malformed!("Bad {purpose} name \"{}\"", display(name));
        }
        Ok(name)
    }

    #[inline]
    fn expect(&self, index: u16, tag: u8, purpose: &str) -> Checked {
        if self.pool.tag(index) == Some(tag) { Ok(()) } else { Err(bad_index(index, purpose)) }
    }

    /// As [`expect`](Self::expect), where 0 stands for nothing.
    fn expect_optional(&self, index: u16, tag: u8, purpose: &str) -> Checked {
        if index == 0 { Ok(()) } else { self.expect(index, tag, purpose) }
    }
}

#[cold]
fn bad_index(index: u16, purpose: &str) -> FormatError {
    FormatError::Malformed(format!("Invalid constant pool index {index} for {purpose}"))
}
