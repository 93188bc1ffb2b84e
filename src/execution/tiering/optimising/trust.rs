//! What the optimiser may take for granted of fields, objects and methods.

use rvm_classfile::{FieldType, Kind, access, attribute};
use rvm_opt::host::Trust;

use crate::objects::heap::{Ref, Slot};
use crate::objects::jdk::constancy::{self, BOX_CACHES};
use crate::objects::jdk::invoke::{CALL_SITE, call_site};
use crate::objects::jdk::stack::{ACCESS_CONTROLLER, access_controller};
use crate::objects::jdk::{self, KnownClass};
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef, Shape};

pub fn of_field(field: FieldRef) -> Trust {
    let class = field.class;
    let annotations = field.attributes().get(b"RuntimeVisibleAnnotations").filter(|_| class.is_trusted());
    let is_record = class.attribute(b"Record").is_some()
        && class.superclass.is_some_and(|parent| parent.name() == b"java/lang/Record");
    if CALL_SITE.find() == Some(class) && !field.is_static() && field.offset == call_site::TARGET.offset() {
        Trust::CallSiteTarget
    } else if annotations.is_some_and(|data| {
        attribute::annotation_types(class.pool(), data).any(|ty| ty == constancy::STABLE_ANNOTATION)
    }) {
        Trust::Stable(field.descriptor().iter().take_while(|&&byte| byte == b'[').count() as u8)
    } else if field.is(access::FINAL)
        && (class.hidden || is_record || class.loader.is_boot() && constancy::keeps_finals(class.name()))
    {
        Trust::Final
    } else {
        Trust::Never
    }
}

/// Whether the VM reads the method's locals from its frame.
pub fn needs_own_frame(method: MethodRef) -> bool {
    let is_in = |class: &KnownClass| class.find() == Some(method.holder());
    method.class.loader.is_boot()
        && (method.name() == access_controller::EXECUTE_PRIVILEGED && is_in(&ACCESS_CONTROLLER)
            || method.name() == jdk::thread::RUN_WITH && (is_in(&jdk::THREAD) || is_in(&jdk::SCOPED_VALUE_CARRIER)))
}

/// The offset and type of each field, unless the VM has an interest of its own in an instance.
pub fn instance_fields(class: ClassRef) -> Option<Vec<(u32, FieldType)>> {
    if class.shape != Shape::Plain
        || class.has_finalizer()
        || class.lineage().any(|class| !jdk::injected_fields(class.name()).is_empty())
    {
        return None;
    }
    let fields = class.lineage().flat_map(|class| class.fields.pointers()).filter(|field| !field.is_static());
    let mut fields: Vec<(u32, FieldType)> = fields.map(|field| (field.offset, field.ty)).collect();
    fields.sort_unstable_by_key(|&(offset, _)| offset);
    Some(fields)
}

/// The array of a wrapper class's shared boxes, and the value of the first.
pub fn box_cache(class: ClassRef) -> Option<(Ref, i32)> {
    let cache = BOX_CACHES.iter().find(|cache| class.loader.is_boot() && cache.wrapper == class.name())?;
    let holder = cache.holder.find().filter(|holder| holder.is_initialized())?;
    let field = holder.fields.iter().find(|field| field.name() == constancy::CACHE_FIELD)?;
    Some((field.read_static().get::<Option<Ref>>()?, cache.low))
}

pub fn cached_box(class: ClassRef, value: Slot) -> Option<Ref> {
    let ((cache, low), (_, ty)) = (box_cache(class)?, instance_fields(class)?[0]);
    let value = if ty.kind() == Kind::Long { value.get::<i64>() } else { value.get::<i32>().into() };
    cache.element(usize::try_from(value.checked_sub(low.into())?).ok()?)?.load()
}
