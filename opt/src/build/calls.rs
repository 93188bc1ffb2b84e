//! Calls: finding what each one's target is, and making those that are not inlined.

use rvm_classfile::{FieldType, InvokeKind, Kind, descriptor};
use rvm_jit::host::{Call, Linker, MethodId, Receiver, TypeTest};
use rvm_jit::masm::Condition;
use smallvec::SmallVec;

use super::Parser;
use super::edges::Edge;
use crate::ir::{Stamp, Target, Value};
use rvm_abi::sites::Reason;

/// The call that the current instruction makes. Its operands stay on the stack until it is made.
#[derive(Clone)]
pub struct CallSite<'a> {
    /// How many slots of the stack it takes.
    pub operands: usize,
    /// By slot. A linker drops the last operand, and an appendix adds one.
    pub arguments: SmallVec<[Value; 8]>,
    /// The descriptor of the result.
    pub result: &'a [u8],
}

impl CallSite<'_> {
    /// The arguments without the second halves.
    pub fn values(&self) -> SmallVec<[Value; 8]> {
        self.arguments.iter().copied().filter(|&value| value != Value::NONE).collect()
    }

    pub fn result_kind(&self) -> Option<Kind> {
        Kind::of(self.result)
    }
}

/// The edges on which a call has returned, with its result pushed.
pub type Returns = Vec<Edge>;

impl Parser<'_, '_> {
    pub fn invoke(&mut self, kind: InvokeKind, index: u16) {
        let call = self.host.call(self.method, self.bci).map(|(call, _)| call);
        if call.is_none() && !self.has_failed(Reason::Unresolved) {
            return self.unresolved();
        }
        let signature = self.host.pool(self.method).descriptor_of(index);
        let operands = usize::from(descriptor::parameter_slots(signature)) + usize::from(kind.has_receiver());
        let arguments = self.frame.stack[self.frame.stack.len() - operands..].into();
        let mut site = CallSite { operands, arguments, result: descriptor::result(signature) };
        if kind.has_receiver() && call.is_some() {
            self.check_non_null(site.arguments[0]);
        }
        let (next, mut returns) = (self.next, Returns::new());
        match call {
            Some(Call::Direct { target, appendix }) => {
                site.arguments
                    .extend(appendix.map(|appendix| self.ir.literal(Kind::Reference, self.host.literal(appendix))));
                self.call_direct(target, &site, &mut returns);
            }
            Some(Call::Checked { target, interface, hash }) => {
                let implements =
                    self.ir.is_instance(site.arguments[0], TypeTest::Interface { class: interface, hash }, false);
                self.check_instance(implements, interface);
                self.call_direct(target, &site, &mut returns);
            }
            Some(Call::Cached { cache, receivers, .. }) => {
                self.call_virtual(&self.host.virtual_call(cache), &receivers, &site, &mut returns)
            }
            Some(Call::Linked(linker)) => self.call_linked(linker, &site, &mut returns),
            Some(Call::Selected) | None => self.call(Target::Selected, &site, &mut returns),
        }
        self.join(returns, next);
    }

    pub fn call_direct(&mut self, target: MethodId, site: &CallSite<'_>, returns: &mut Returns) {
        if !self.intrinsic(target, site, returns) && !self.try_to_inline(target, site, returns) {
            self.call(Target::Direct(target), site, returns);
        }
    }

    pub fn call(&mut self, target: Target, site: &CallSite<'_>, returns: &mut Returns) {
        let arguments = site.values();
        let is_object =
            |&value: &Value| self.ir.graph.kind(value) == Kind::Reference && !self.ir.graph[value].op.is_floating();
        if arguments.iter().any(is_object) {
            self.checkpoint();
        }
        self.frame.discard(site.operands);
        let target = match target {
            Target::Direct(method) if self.host.leaf(method).is_some() && !self.has_failed(Reason::Exception) => {
                let takes_objects = arguments.iter().any(|&value| self.ir.graph.kind(value) == Kind::Reference);
                Target::Native { method, takes_objects }
            }
            other => other,
        };
        let result = self.emit_call(target, site.result_kind(), &arguments);
        if let Some(ty) = FieldType::of(site.result) {
            // Only bytecode is sure to narrow its result.
            let narrows = matches!(target, Target::Direct(method) if self.host.bytecode_len(method).is_some());
            let is_narrow = narrows && ty != FieldType::Reference && site.arguments.len() == site.operands;
            self.ir.graph[result].stamp = if is_narrow { Stamp::of_type(ty) } else { self.declared_stamp(site.result) };
            self.push(result);
        }
        returns.push(self.leave_block());
    }

    /// Ends a call that has been replaced by instructions that computed `result`.
    pub fn finish_call(&mut self, site: &CallSite<'_>, result: Option<Value>, returns: &mut Returns) {
        self.frame.discard(site.operands);
        if let Some(kind) = site.result_kind() {
            self.frame.push(kind, result.expect("the callee has a result too"));
        }
        returns.push(self.leave_block());
    }

    /// A call through a method handle. If that is a constant, so is the target.
    fn call_linked(&mut self, linker: Linker, site: &CallSite<'_>, returns: &mut Returns) {
        let Some(target) = self.linked_target(&linker, site) else {
            self.ir.graph.linkers.push(linker);
            return self.call(Target::Linked(self.ir.graph.linkers.len() as u32 - 1), site, returns);
        };
        let mut site = site.clone();
        if linker.path.is_empty() {
            site.arguments.pop();
        }
        self.call_direct(target, &site, returns);
    }

    fn linked_target(&mut self, linker: &Linker, site: &CallSite<'_>) -> Option<MethodId> {
        let handle = self.ir.constant_object(site.arguments[usize::from(linker.argument)])?;
        let (member, receiver) = (self.host.linked_method(linker, handle)?, site.arguments[0]);
        if matches!(linker.receiver, Receiver::Ignored) {
            return Some(member);
        }
        if !self.ir.stamp(receiver).is_non_null() && self.has_failed(Reason::Unusual) {
            return None;
        }
        let is_object = self.ir.compare_with(receiver, Condition::NotEqual, 0);
        self.guard(is_object, Reason::Unusual);
        match (linker.receiver, self.host.virtual_call_of(member)) {
            (Receiver::Selects { .. }, Some(call)) => self.only_target(&call, receiver),
            _ => Some(member),
        }
    }
}
