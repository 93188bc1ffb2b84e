//! What a redefinition may not change: anything that instances, tables or other classes' links depend on.

use hashbrown::HashMap;
use rvm_classfile::{Attributes, ClassFile, ConstantPool, Member, access, attribute};

use super::Refusal;
use crate::objects::metadata::Class;

/// Returns the file's methods, in the order of the class's. The checks come in HotSpot's order.
pub fn check(class: &Class, file: &ClassFile<'_>) -> Result<Vec<Member>, Refusal> {
    let pool = file.pool();
    let superclass = (file.super_class != 0).then(|| pool.class_name(file.super_class));
    let interfaces = file.interfaces.iter().map(|&index| pool.class_name(index));
    if superclass != class.superclass.as_ref().map(|parent| parent.name())
        || !interfaces.eq(class.interfaces.iter().map(|interface| interface.name()))
    {
        return Err(Refusal::HierarchyChanged);
    }
    if file.access | access::SUPER != class.access | access::SUPER {
        return Err(Refusal::ClassModifiersChanged);
    }
    let old = class.attributes().map(|attributes| fixed_attributes(class.pool(), attributes));
    if old != Some(fixed_attributes(pool, pool.attributes(file.attributes))) {
        return Err(Refusal::AttributeChanged);
    }
    let fields = file.fields.iter().map(|field| (field.access, pool.utf8(field.name), pool.utf8(field.descriptor)));
    if !fields.eq(class.fields.iter().map(|field| (field.access, field.name(), field.descriptor()))) {
        return Err(Refusal::SchemaChanged);
    }
    match_methods(class, file)
}

/// The names in each attribute that must stay as it is.
fn fixed_attributes<'a>(pool: ConstantPool<'a>, attributes: Attributes<'a>) -> [Option<Vec<&'a [u8]>>; 4] {
    let class_set = |data| {
        let mut names: Vec<_> = attribute::class_list(data).into_iter().map(|index| pool.class_name(index)).collect();
        names.sort_unstable();
        names
    };
    let components = |data| {
        let components = attribute::record_components(pool, data).into_iter();
        components.flat_map(|component| [component.name, component.descriptor]).map(|index| pool.utf8(index)).collect()
    };
    [
        attributes.get(b"NestHost").map(|data| vec![pool.class_name(attribute::index(data))]),
        attributes.get(b"NestMembers").map(class_set),
        attributes.get(b"Record").map(components),
        attributes.get(b"PermittedSubclasses").map(class_set),
    ]
}

fn match_methods(class: &Class, file: &ClassFile<'_>) -> Result<Vec<Member>, Refusal> {
    let pool = file.pool();
    let mut unmatched: HashMap<_, _> =
        file.methods.iter().map(|method| ((pool.utf8(method.name), pool.utf8(method.descriptor)), *method)).collect();
    let matches: Vec<_> =
        class.methods.iter().map(|method| unmatched.remove(&(method.name(), method.descriptor()))).collect();
    if class.methods.iter().zip(&matches).any(|(old, new)| new.is_some_and(|new| new.access != old.access)) {
        return Err(Refusal::MethodModifiersChanged);
    }
    if !unmatched.is_empty() {
        return Err(Refusal::MethodAdded);
    }
    matches.into_iter().collect::<Option<_>>().ok_or(Refusal::MethodDeleted)
}
