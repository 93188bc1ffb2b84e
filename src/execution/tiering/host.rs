//! The VM's answers to the compiler. They come only from what has been resolved already.

use std::sync::atomic::Ordering::Relaxed;

use rvm_classfile::descriptor::Summary;
use rvm_classfile::{Body, Code, ConstantPool, FieldType, Instruction, InvokeKind, access};
use rvm_jit::host::{
    Allocation, Call, ClassId, Constant, Field, Host, Linker, MethodId, MethodInfo, Receiver, Table, TypeTest,
};

use super::ahead::{Assumptions, Need};
use super::optimising::Speculation;
use crate::base::memory::Ptr;
use crate::execution::loading::resolve::{self, Loadable, Resolved};
use crate::execution::runtime::call_site::{Link, Linkage};
use crate::execution::runtime::inline_cache::{State, VirtualSite};
use crate::objects::heap::spaces::is_pinned;
use crate::objects::heap::{Place, Ref};
use crate::objects::jdk;
use crate::objects::jdk::invoke::{lambda_form, member_name, method_handle};
use crate::objects::metadata::{self, Class, ClassRef, Method, MethodRef, StorageRef, registry, traits};

/// Answers for code that will live as long as `storage`.
pub struct Answers<'a> {
    pub storage: StorageRef,
    /// The optimiser takes `Thread.currentThread` for a constant, which it is in every other method.
    pub(super) changes_current_thread: bool,
    /// For code compiled ahead of a run.
    pub(super) assumptions: Option<&'a Assumptions<'a>>,
    /// For the optimiser.
    pub(super) speculation: Option<&'a Speculation>,
}

impl Answers<'_> {
    pub fn new(method: MethodRef) -> Self {
        let changes_current_thread = method.has(traits::CHANGES_CURRENT_THREAD);
        Self { storage: method.class.storage, changes_current_thread, assumptions: None, speculation: None }
    }

    fn method(&self, id: MethodId) -> &Method {
        // SAFETY: a compilation reaches no safepoint, so nothing is unloaded while it has its answers.
        unsafe { method_of(id).as_ref() }
    }

    /// Whether the code is compiled ahead, and so may rely on this being met before it is installed.
    fn assume(&self, need: Need) -> bool {
        let Some(assumptions) = self.assumptions else { return false };
        let mut needs = assumptions.needs.borrow_mut();
        if !needs.contains(&need) {
            needs.push(need);
        }
        true
    }

    /// What an entry has resolved to. In a class that has yet to be adopted, that is only a prediction.
    fn resolved<T: Resolved>(&self, from: ClassRef, index: u16) -> Option<Ptr<T>> {
        let target = T::known(from, index)?;
        if self.assumptions.is_some() && from.loader.is_stand_in() {
            self.assume(Need::Resolved(from, index));
        }
        Some(target)
    }

    /// How a call is linked, or would be.
    fn link(&self, caller: MethodRef, bci: u16) -> Option<Link> {
        let site = caller.prepared().load()?.call_at(bci)?;
        let link = site.link().or_else(|| self.unlinked_static_call(caller, bci).map(Link::Static))?;
        if self.assumptions.is_some() && caller.class.loader.is_stand_in() {
            self.assume(match Instruction::decode(caller.code()?.bytecode, bci).0 {
                Instruction::Invoke(InvokeKind::Dynamic, _) => Need::Linked(caller.class, site),
                call => Need::Resolved(caller.class, call.constant()?),
            });
        }
        Some(link)
    }

    fn is_ready(&self, class: ClassRef, method: MethodRef) -> bool {
        class.is_ready_for(method) || self.assume(Need::Initialized(class)) || self.is_ready_in_initializer(class)
    }

    fn is_ready_in_initializer(&self, class: ClassRef) -> bool {
        self.speculation.is_some_and(|speculation| speculation.assume_initializer(class))
    }

    /// The target of a static call that linking would only confirm. Cached code makes such calls without linking them.
    fn unlinked_static_call(&self, caller: MethodRef, bci: u16) -> Option<MethodRef> {
        if let Some(&target) = self.assumptions.and_then(|assumptions| assumptions.static_calls.get(&(caller, bci))) {
            return self.is_ready(target.class, caller).then_some(target);
        }
        let (Instruction::Invoke(InvokeKind::Static, index), _) = Instruction::decode(caller.code()?.bytecode, bci)
        else {
            return None;
        };
        Method::known(caller.class, index)
            .filter(|target| target.is_static() && !target.is_polymorphic())
            .filter(|target| target.class.is_ready_for(caller) || self.is_ready_in_initializer(target.class))
    }

    /// Whether the value that a `static final` of this class has now is the one that the code would read.
    fn has_settled(&self, class: ClassRef) -> bool {
        let settled =
            class.is_initialized() && !(self.assumptions.is_some() && jdk::boot_state::is_initialized_again(class));
        if !settled && let Some(assumptions) = self.assumptions {
            assumptions.missed_constant.set(true);
        }
        settled
    }
}

pub(super) fn method_of(id: MethodId) -> MethodRef {
    // SAFETY: the compiler has only the ids that it was given, and no class is unloaded while it runs.
    unsafe { Ptr::at(id.0) }
}

pub(super) fn class_of(id: ClassId) -> ClassRef {
    // SAFETY: as for a method.
    unsafe { Ptr::at(id.0) }
}

pub(super) fn class_id(class: ClassRef) -> ClassId {
    ClassId(class.address())
}

pub(super) fn test_for(target: ClassRef) -> TypeTest {
    let class = class_id(target);
    if target.innermost().is(access::FINAL) {
        TypeTest::Exact(class)
    } else if target.is_in_display() {
        TypeTest::Display { class, offset: target.header.subtype_probe }
    } else if target.is_interface() {
        TypeTest::Interface { class, hash: target.header.interface_hash }
    } else if target.header.element != 0 {
        TypeTest::Other { class, ancestor: None }
    } else {
        TypeTest::Other { class, ancestor: target.header.display.last().copied().map(ClassId) }
    }
}

pub(super) fn table_of(site: &VirtualSite) -> Table {
    let index = site.cache.index;
    site.interface().map_or(Table::Virtual { index }, |interface| Table::Interface {
        interface: class_id(interface),
        hash: interface.header.interface_hash,
        index,
    })
}

/// The size of an instance, if bumping a pointer can make one.
pub(super) fn simple_size(class: ClassRef) -> Option<u32> {
    let is_simple = !class.is(access::ABSTRACT | access::INTERFACE) && !class.is_array() && class != jdk::CLASS.get();
    is_simple.then_some(class.instance_size)
}

fn is_referent(field: Ptr<metadata::Field>) -> bool {
    jdk::REFERENCE.find() == Some(field.class)
        && !field.is_static()
        && field.offset == jdk::reference::REFERENT.offset()
}

/// The value in a place that will never change.
fn constant_in(cell: Place) -> Constant {
    match cell.load::<Option<Ref>>() {
        None => Constant::Null,
        Some(object) if is_pinned(object.address()) => Constant::Pinned(object.address() as u32),
        Some(_) => Constant::Cell(cell.address() as u32),
    }
}

impl Host for Answers<'_> {
    fn method(&self, id: MethodId) -> MethodInfo {
        let method = method_of(id);
        MethodInfo {
            synchronized: method.is(access::SYNCHRONIZED),
            result: method.summary().result,
            is_static: method.is_static(),
            freezes_fields: method.freezes_fields(),
            keeps_dead_references: method.keeps_dead_references(),
        }
    }

    fn bytecode_len(&self, id: MethodId) -> Option<u16> {
        let method = Some(method_of(id)).filter(|method| method.replacement().is_none())?;
        method.prepared().load().filter(|prepared| prepared.is_compilable()).map(|prepared| prepared.bytecode_len)
    }

    fn jdk_class(&self, id: MethodId) -> Option<&[u8]> {
        let method = self.method(id);
        if let Some(speculation) = self.speculation {
            speculation.assume_code(method_of(id));
            if self.changes_current_thread && jdk::THREAD.find() == Some(method.class) {
                return None;
            }
        }
        (method.class.loader.is_boot() && !method.is_changed()).then_some(method.class.name())
    }

    fn code(&self, id: MethodId) -> Code<'_> {
        self.method(id).code().expect("a prepared method")
    }

    fn forces_inlining(&self, id: MethodId) -> bool {
        method_of(id).has(traits::FORCE_INLINE)
    }

    fn body(&self, id: MethodId) -> Body<'_> {
        self.method(id).body().expect("a prepared method")
    }

    fn pool(&self, id: MethodId) -> ConstantPool<'_> {
        self.method(id).class.pool()
    }

    fn name_and_descriptor(&self, id: MethodId) -> (&[u8], &[u8]) {
        (self.method(id).name(), self.method(id).descriptor())
    }

    fn mirror(&self, id: MethodId) -> u32 {
        method_of(id).class.mirror().address() as u32
    }

    fn counters(&self, id: MethodId) -> Option<u32> {
        Some(super::history(self.method(id)).counters.load(Relaxed)).filter(|&address| address != 0)
    }

    fn has_finalizer(&self, class: ClassId) -> bool {
        class_of(class).has_finalizer()
    }

    fn is_debuggable(&self) -> bool {
        crate::objects::thread::is_debuggable()
    }

    fn interprets_exceptions(&self) -> bool {
        super::leaving::interprets_exceptions()
    }

    fn boolean_array(&self) -> ClassId {
        class_id(registry().primitive(Some(FieldType::Boolean)).array_class.load().expect("made at boot"))
    }

    fn field(&self, id: MethodId, instruction: &Instruction<'_>) -> Option<Field> {
        let (method, (index, is_static, writes)) = (method_of(id), resolve::field_access(instruction)?);
        let field = self.resolved::<metadata::Field>(method.class, index)?;
        let is_legal = field.is_static() == is_static && (!writes || resolve::may_write(method, field));
        let is_constant = is_static
            && field.is(access::FINAL)
            && !writes
            && !jdk::has_mutable_finals(field.class)
            && self.has_settled(field.class);
        (is_legal && (!is_static || self.is_ready(field.class, method))).then(|| Field {
            ty: field.ty,
            offset: if is_static { field.static_place().address() as u32 } else { field.offset },
            // The collector clears a referent, so the optimiser must read it afresh each time.
            volatile: field.is(access::VOLATILE) || self.speculation.is_some() && !writes && is_referent(field),
            constant: is_constant.then(|| match field.ty {
                FieldType::Reference => constant_in(field.static_place()),
                _ => Constant::Bits(field.read_static().slot().0),
            }),
        })
    }

    fn type_test(&self, id: MethodId, index: u16) -> Option<TypeTest> {
        self.resolved::<Class>(method_of(id).class, index).map(test_for)
    }

    fn allocation(&self, id: MethodId, instruction: &Instruction<'_>) -> Option<Allocation> {
        let method = method_of(id);
        let array_of = |element: ClassRef| {
            Some(Allocation::Array { class: class_id(element.array_class.load()?), element: element.field_type()? })
        };
        match *instruction {
            Instruction::New(index) => {
                let class =
                    self.resolved::<Class>(method.class, index).filter(|class| self.is_ready(*class, method))?;
                Some(
                    simple_size(class)
                        .map_or(Allocation::Slow, |size| Allocation::Instance { class: class_id(class), size }),
                )
            }
            Instruction::NewArray(ty) => array_of(registry().primitive(Some(ty))),
            Instruction::NewReferenceArray(index) => array_of(self.resolved(method.class, index)?),
            _ => Some(Allocation::Slow),
        }
    }

    fn constant(&self, id: MethodId, index: u16) -> Option<Constant> {
        Some(match Loadable::known(method_of(id).class, index)? {
            Loadable::Number(_, bits) => Constant::Bits(bits.0),
            Loadable::Class(_) => {
                Constant::Pinned(self.resolved::<Class>(method_of(id).class, index)?.mirror().address() as u32)
            }
            Loadable::Cell(cell) => constant_in(cell),
        })
    }

    fn call(&self, id: MethodId, bci: u16) -> Option<(Call, Summary)> {
        let direct = |target: MethodRef, appendix: Option<Constant>| Call::Direct {
            target: MethodId(target.address()),
            appendix,
        };
        let linked = |argument: u16, path: &[u32], receiver| {
            Call::Linked(Linker {
                argument,
                path: path.iter().copied().collect(),
                target: member_name::TARGET.offset(),
                receiver,
            })
        };
        let link = self.link(method_of(id), bci)?;
        let call = match link {
            Link::Static(target) | Link::Direct(target) => direct(target, None),
            Link::Virtual(site) => Call::Cached {
                cache: site.address(),
                receivers: (site.receivers().filter(|(class, _)| class.storage.outlives(self.storage)))
                    .map(|(class, target)| (class_id(class), MethodId(target.address())))
                    .collect(),
                megamorphic: site.state() == State::Megamorphic,
                one_target: !site.has_several_targets.load(Relaxed),
                table: table_of(&site),
            },
            Link::Dynamic(site) => match site.linkage {
                Linkage::Adapter { target, appendix } => direct(target, appendix.map(constant_in)),
                Linkage::InvokeBasic => {
                    linked(0, &[method_handle::FORM.offset(), lambda_form::ENTRY.offset()], Receiver::Ignored)
                }
                Linkage::LinkToStatic => linked(site.slots - 1, &[], Receiver::Ignored),
                Linkage::LinkToSpecial => linked(site.slots - 1, &[], Receiver::Required),
                Linkage::LinkToVirtual => linked(
                    site.slots - 1,
                    &[],
                    Receiver::Selects { index: std::mem::offset_of!(Method, vtable_index) as u32 },
                ),
                Linkage::Checked { target, interface, .. } => Call::Checked {
                    target: MethodId(target.address()),
                    interface: class_id(interface),
                    hash: interface.header.interface_hash,
                },
                Linkage::Failed(_) => Call::Selected,
            },
        };
        Some((call, link.summary()))
    }
}
