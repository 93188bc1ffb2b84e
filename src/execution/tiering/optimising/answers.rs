//! The VM's further answers to the optimiser, and the note that it keeps of what they commit the code to.

use std::cell::RefCell;
use std::sync::atomic::Ordering::SeqCst;

use rvm_classfile::{FieldType, access};
use rvm_jit::host::{ClassId, Constant, Linker, MethodId};
use rvm_opt::host::{Boxing, ClassInfo, Experience, FieldTraits, Host, Literal, Object, VirtualCall};

use super::assumptions::Dependencies;
use super::{STATE, trust};
use crate::base::memory::Ptr;
use crate::execution::loading::lookup;
use crate::execution::loading::resolve::Resolved;
use crate::execution::runtime::call_site::target_of;
use crate::execution::runtime::inline_cache::VirtualSite;
use crate::execution::runtime::{native_table, reflection};
use crate::execution::tiering::host::{Answers, class_id, class_of, method_of, simple_size, table_of, test_for};
use crate::execution::tiering::leaving;
use crate::gc;
use crate::objects::heap::constants::CONSTANTS;
use crate::objects::heap::spaces::is_pinned;
use crate::objects::heap::{Place, Ref, RootSlot};
use crate::objects::jdk;
use crate::objects::jdk::invoke::{MEMBER_NAME, METHOD_HANDLE, call_site, lambda_form, member_name, method_handle};
use crate::objects::metadata::{ClassRef, Field, InitState, MethodRef, Shape, overriding, registry, traits};

/// After this many changes of target have cost a method its code, it reads call sites' targets at each call.
const MOST_RETARGETINGS: u32 = 8;

/// One compilation's.
pub struct Speculation {
    dependencies: RefCell<Dependencies>,
    assumes_targets: bool,
    /// The VM is asked each time that a frame enters the code.
    is_for_loop: bool,
}

impl Speculation {
    pub(super) fn new(retargetings: u32, is_for_loop: bool) -> Self {
        Self { dependencies: RefCell::default(), assumes_targets: retargetings < MOST_RETARGETINGS, is_for_loop }
    }

    /// Whether the code may use a class that is still being initialised, as only that thread will enter it meanwhile.
    pub fn assume_initializer(&self, class: ClassRef) -> bool {
        let (may, classes) = (
            self.is_for_loop && class.state() == InitState::Initializing,
            &mut self.dependencies.borrow_mut().initializing,
        );
        if may && !classes.contains(&class) {
            classes.push(class);
        }
        may
    }

    /// The code may include what the method does.
    pub fn assume_code(&self, method: MethodRef) {
        let callees = &mut self.dependencies.borrow_mut().callees;
        if method.replacement().is_none() && !method.class.hidden && !callees.contains(&method) {
            callees.push(method);
        }
    }

    pub(super) fn into_dependencies(self) -> Dependencies {
        self.dependencies.into_inner()
    }
}

/// The method that an instance of `class` selects for a call of `resolved`, unless the call would fail.
pub(super) fn select(resolved: MethodRef, class: ClassRef) -> Option<MethodRef> {
    if class.is_interface() || !class.is_subtype_of(resolved.class) {
        None
    } else if resolved.class.is_interface() {
        lookup::implementation(class, resolved)
    } else {
        Some(class.vtable(resolved.vtable_index)).filter(|target| !target.is(access::ABSTRACT))
    }
}

impl Answers<'_> {
    fn dependencies(&self) -> std::cell::RefMut<'_, Dependencies> {
        self.speculation.expect("the optimiser is asking").dependencies.borrow_mut()
    }

    /// The code may name this class.
    fn note(&self, class: ClassRef) -> ClassId {
        if !class.storage.permanent && !self.dependencies().storages.contains(&class.storage) {
            self.dependencies().storages.push(class.storage);
        }
        class_id(class)
    }

    fn note_method(&self, method: MethodRef) -> MethodId {
        self.note(method.class);
        MethodId(method.address())
    }

    /// The objects must be held still.
    fn word_for(&self, object: Ref) -> RootSlot {
        let constants = &mut self.dependencies().constants;
        constants.iter().copied().find(|word| word.get() == Some(object)).unwrap_or_else(|| {
            constants.push(CONSTANTS.lock().add(object));
            constants[constants.len() - 1]
        })
    }

    /// The objects must be held still.
    fn name(&self, object: Ref) -> Object {
        if is_pinned(object.address()) {
            self.note(ClassRef::from_mirror(object));
            return Object(object.address() as u32);
        }
        Object(self.word_for(object).address() as u32)
    }

    fn literal_of(&self, object: Option<Ref>) -> Literal {
        object.map_or(Literal::Bits(0), |object| Literal::Object(self.name(object)))
    }

    fn with<R>(&self, object: Object, action: impl FnOnce(Ref) -> R) -> R {
        let (_still, address) = (gc::hold_objects(), object.0 as usize);
        // SAFETY: `name` made it, and no full collection has run since.
        action(unsafe {
            if object.is_pinned() { Ref::at(address) } else { RootSlot::at(address).get().expect("a live constant") }
        })
    }

    fn virtual_call_at(&self, site: &VirtualSite) -> VirtualCall {
        VirtualCall { resolved: self.note_method(site.resolved), named: class_id(site.named), table: table_of(site) }
    }
}

fn find_loaded(method: MethodRef, descriptor: &[u8]) -> Option<ClassRef> {
    match descriptor {
        [b'L', name @ .., b';'] => method.class.loader.find(name),
        [b'[', element @ ..] => find_loaded(method, element)?.array_class.load(),
        _ => Some(registry().primitive(FieldType::of(descriptor))),
    }
}

impl Host for Answers<'_> {
    fn experience(&self, method: MethodId) -> Experience {
        self.note(method_of(method).class);
        STATE.lock().experience(method_of(method)).unwrap_or_default()
    }

    fn may_inline(&self, method: MethodId) -> bool {
        self.speculation.expect("the optimiser is asking").assume_code(method_of(method));
        rvm_jit::host::Host::bytecode_len(self, method).is_some()
            && !trust::needs_own_frame(method_of(method))
            && !leaving::is_held(method_of(method))
            && (self.changes_current_thread || !method_of(method).has(traits::CHANGES_CURRENT_THREAD))
    }

    fn is_adapter(&self, method: MethodId) -> bool {
        method_of(method).has(traits::LAMBDA_FORM)
    }

    fn is_relay(&self, method: MethodId) -> bool {
        reflection::is_relay(method_of(method))
    }

    fn leaf(&self, method: MethodId) -> Option<usize> {
        rvm_jit::host::Host::jdk_class(self, method)?;
        native_table::leaf(method_of(method)).map(|leaf| leaf as usize)
    }

    fn is_cloneable(&self, class: ClassId) -> bool {
        jdk::CLONEABLE.is_supertype_of(class_of(class))
    }

    fn referent(&self) -> (ClassId, u32) {
        (class_id(jdk::REFERENCE.get()), jdk::reference::REFERENT.offset())
    }

    fn optimised_size(&self, method: MethodId) -> Option<u32> {
        let state = STATE.lock();
        Some(state.code.size(state.methods.get(&method_of(method))?.code_at(None)?))
    }

    fn holder(&self, method: MethodId) -> ClassId {
        class_id(method_of(method).holder())
    }

    fn declared_class(&self, method: MethodId, descriptor: &[u8]) -> Option<ClassId> {
        self.verified_class(class_id(find_loaded(method_of(method), descriptor).filter(|class| !class.is_primitive())?))
    }

    fn field_traits(&self, method: MethodId, index: u16) -> FieldTraits {
        let field = Field::known(method_of(method).class, index).expect("a resolved field");
        FieldTraits {
            holder: class_id(field.class),
            trust: trust::of_field(field),
            class: self.declared_class(method, field.descriptor()),
        }
    }

    fn class(&self, id: ClassId) -> ClassInfo {
        let class = class_of(id);
        self.note(class);
        ClassInfo {
            test: test_for(class),
            is_interface: class.is_interface(),
            is_primitive: class.is_primitive(),
            element: class.element().and_then(|element| Some((element.field_type()?, class_id(element)))),
            mirror: Object(class.mirror().address() as u32),
            size: simple_size(class).filter(|_| class.is_initialized() && !class.is_primitive()),
        }
    }

    fn verified_class(&self, class: ClassId) -> Option<ClassId> {
        (!class_of(class).innermost().is_interface()).then_some(class)
    }

    fn array_of(&self, element: ClassId) -> Option<ClassId> {
        class_of(element).array_class.load().map(class_id)
    }

    fn class_name(&self, class: ClassId) -> String {
        class_of(class).to_string()
    }

    fn object_class(&self) -> ClassId {
        class_id(jdk::OBJECT.get())
    }

    fn class_of_mirrors(&self) -> ClassId {
        class_id(jdk::CLASS.get())
    }

    fn is_subtype(&self, class: ClassId, of: ClassId) -> bool {
        class_of(class).is_subtype_of(class_of(of))
    }

    fn instance_fields(&self, class: ClassId) -> Option<Vec<(u32, FieldType)>> {
        trust::instance_fields(class_of(class))
    }

    fn virtual_call(&self, cache: u32) -> VirtualCall {
        // SAFETY: `call` gave the optimiser this address.
        self.virtual_call_at(&*unsafe { Ptr::<VirtualSite>::at(cache) })
    }

    fn virtual_call_of(&self, method: MethodId) -> Option<VirtualCall> {
        let method = Some(method_of(method)).filter(|method| !method.binds_directly())?;
        Some(self.virtual_call_at(&VirtualSite::new(method.class, method)))
    }

    fn select(&self, call: &VirtualCall, class: ClassId) -> Option<MethodId> {
        let class = Some(class_of(class)).filter(|class| class.is_subtype_of(class_of(call.named)))?;
        self.note(class);
        select(method_of(call.resolved), class).map(|target| MethodId(target.address()))
    }

    fn assume_not_overridden(&self, method: MethodId) -> bool {
        let method = method_of(method);
        let is_final = |bits: u8| bits & overriding::OVERRIDDEN == 0;
        let holds = !method.is(access::ABSTRACT)
            && is_final(method.overriding.load(SeqCst))
            && is_final(method.overriding.fetch_or(overriding::ASSUMED_FINAL, SeqCst));
        if holds && !self.dependencies().final_methods.contains(&method) {
            self.note(method.class);
            self.dependencies().final_methods.push(method);
        }
        holds
    }

    fn literal(&self, constant: Constant) -> Literal {
        match constant {
            Constant::Bits(bits) => Literal::Bits(bits),
            Constant::Null => Literal::Bits(0),
            Constant::Pinned(address) => self.with(Object(address), |mirror| self.literal_of(Some(mirror))),
            Constant::Cell(address) => {
                let _still = gc::hold_objects();
                // SAFETY: such a constant is the address of a reference in a pinned object.
                self.literal_of(unsafe { Place::at(address as usize, FieldType::Reference) }.load())
            }
        }
    }

    fn class_of(&self, object: Object) -> ClassId {
        self.note(self.with(object, Ref::class))
    }

    fn mirrored_class(&self, object: Object) -> Option<ClassId> {
        self.with(object, |object| {
            (object.class().shape == Shape::Mirror).then(|| self.note(ClassRef::from_mirror(object)))
        })
    }

    fn length(&self, array: Object) -> Option<i32> {
        self.with(array, |array| array.class().is_array().then(|| array.length() as i32))
    }

    fn read(&self, object: Object, offset: u32, ty: FieldType) -> Literal {
        // SAFETY: the optimiser has checked that the object has such a field or element.
        self.with(object, |object| match unsafe { object.place(offset, ty) }.read(true) {
            value if value.is_reference() => self.literal_of(value.get()),
            value => Literal::Bits(value.slot().0),
        })
    }

    fn assume_target(&self, site: Object) -> Option<Object> {
        self.speculation.filter(|speculation| speculation.assumes_targets)?;
        self.with(site, |site| {
            let target = site.get(&call_site::TARGET)?;
            let pair = (self.word_for(site), self.word_for(target));
            self.dependencies().targets.push(pair);
            Some(self.name(target))
        })
    }

    fn linked_method(&self, linker: &Linker, argument: Object) -> Option<MethodId> {
        self.with(argument, |argument| {
            let member = match linker.path.is_empty() {
                true => Some(argument).filter(|member| MEMBER_NAME.is_supertype_of(member.class())),
                false if METHOD_HANDLE.is_supertype_of(argument.class()) => {
                    argument.get(&method_handle::FORM)?.get(&lambda_form::ENTRY)
                }
                false => None,
            };
            let is_method = |member: &Ref| {
                member.get(&member_name::FLAGS) & member_name::IS_FIELD == 0 && member.get(&member_name::TARGET) != 0
            };
            member.filter(is_method).map(|member| self.note_method(target_of(member)))
        })
    }

    fn boxing(&self, value_of: MethodId) -> Option<Boxing> {
        let (method, _still) = (method_of(value_of), gc::hold_objects());
        let (cache, low) = trust::box_cache(method.class).filter(|_| method.descriptor()[1] != b'L')?;
        Some(Boxing {
            class: class_id(method.class),
            cache: self.name(cache),
            low,
            high: low + cache.length() as i32 - 1,
        })
    }
}
