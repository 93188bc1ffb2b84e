//! Calls on a method handle or a var handle. Nearly every site sees one handle only, so it is linked to code that
//! checks for the first handle that it saw, and then does what that handle does.
//!
//! Any other handle, and any argument that would make the call fail, takes the JDK's linkage from within that code.

use rvm_classfile::Instruction::{self, Load, Return};
use rvm_classfile::{Branch, Condition, InvokeKind, Kind, access, descriptor};

use super::{direct_handle, is_open_to, var_handle};
use crate::execution::invoke::constants::Prototype;
use crate::execution::invoke::generator::{self, Generator, OBJECT};
use crate::execution::runtime::Throws;
use crate::execution::runtime::call_site::Linkage;
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, MethodRef, traits};
use crate::objects::thread::Thread;

/// The code for one site, as it is written. Its checks come first, while the operand stack is empty.
pub(super) struct Guarded {
    pub class: Generator,
    /// The site's type, without the handle.
    pub site: Prototype,
    from: ClassRef,
    locals: Vec<(Kind, u16)>,
    misses: Vec<Branch>,
}

impl Guarded {
    pub fn load(&mut self, parameter: usize) {
        let (kind, slot) = self.locals[parameter];
        self.class.emit(Load(kind, slot));
    }

    /// Takes the general path if the branch would be taken.
    pub fn miss(&mut self, branch: Instruction<'_>) {
        self.misses.push(self.class.branch(branch));
    }

    /// The site keeps the handle for ever, so that must not keep a class loaded that could otherwise go.
    pub fn may_keep(&self, class: ClassRef) -> Option<ClassRef> {
        class.storage.outlives(self.from.storage).then_some(class)
    }

    /// Whether the verifier has already shown a parameter to be null or an instance of `class`.
    fn is_known(&self, parameter: usize, class: ClassRef) -> bool {
        let declared = self.site.parameters[parameter];
        class == jdk::OBJECT.get() || declared.is_subtype_of(class) && !class.innermost().is_interface()
    }

    pub fn require_instance(&mut self, parameter: usize, class: ClassRef) {
        self.load(parameter);
        if self.is_known(parameter, class) {
            self.miss(Instruction::IfNull(Condition::Eq, 0));
        } else {
            let class = self.class.class_constant(class);
            self.class.emit(Instruction::InstanceOf(class));
            self.miss(Instruction::If(Condition::Eq, 0));
        }
    }

    pub fn require_instance_or_null(&mut self, parameter: usize, class: ClassRef) {
        if !self.is_known(parameter, class) {
            self.load(parameter);
            let null = self.class.branch(Instruction::IfNull(Condition::Eq, 0));
            self.require_instance(parameter, class);
            self.class.land(null);
        }
    }
}

/// `None` if the site needs the general path.
pub fn link_polymorphic(
    thread: &Thread,
    caller: MethodRef,
    resolved: MethodRef,
    descriptor: &[u8],
    handle: Ref,
) -> Option<Throws<Linkage>> {
    let is_var_handle = jdk::invoke::VAR_HANDLE.is_supertype_of(resolved.class);
    let is_simple = is_var_handle || jdk::invoke::DIRECT_METHOD_HANDLE.is_supertype_of(handle.class());
    let has_room = descriptor::parameter_slots(descriptor) < u16::from(u8::MAX) - 2;
    let is_generated = caller.class.hidden || caller.has(traits::LAMBDA_FORM);
    if !is_simple || !has_room || is_generated || !is_open_to(caller.class, resolved.name(), descriptor) {
        return None;
    }
    let (from, handle) = (caller.class, thread.root(handle));
    let site = Prototype::resolve(thread, from, descriptor).map_err(|_| thread.take_exception()).ok()?;

    let result = descriptor::result(descriptor);
    let parameters = &descriptor[1..descriptor.len() - result.len() - 1];
    let mut class = Generator::new(&[from.name(), b"$$", resolved.name()].concat());
    class.method(access::STATIC, resolved.name(), &[b"(", OBJECT, parameters, OBJECT, b")", result].concat());
    class.emit_all([Load(Kind::Reference, 0), Load(Kind::Reference, descriptor::parameter_slots(descriptor) + 1)]);
    let mut code =
        Guarded { class, site, from, locals: generator::locals(descriptor, 1).collect(), misses: Vec::new() };
    code.miss(Instruction::IfSame(Condition::Ne, 0));
    if is_var_handle {
        var_handle::write(&mut code, handle.load(), resolved.name())?
    } else {
        direct_handle::write(&mut code, handle.load())?
    };

    let Guarded { mut class, misses, .. } = code;
    class.emit(Return(Kind::of(result)));
    for branch in misses {
        class.land(branch);
    }
    class.emit(Load(Kind::Reference, 0));
    class.load_arguments(descriptor, 1);
    class.call_as(InvokeKind::Virtual, resolved.class, resolved, descriptor);
    class.emit(Return(Kind::of(result)));
    Some(class.define_beside(thread, from).map(|class| {
        let target = class.methods.pointer(0);
        target.add_traits(traits::LAMBDA_FORM | traits::FORCE_INLINE);
        Linkage::Adapter { target, appendix: Some(from.storage.new_cell(handle.load())) }
    }))
}
