//! Assignability and least upper bounds. The hierarchy is asked only where HotSpot would load a class, since a
//! program may name classes that do not exist.

use super::class::{Class, Linkage};
use super::types::Type;
use super::{Rules, Verdict};
use crate::access;

/// What a question for the hierarchy costs, in steps of the work limit.
const STEPS_PER_QUESTION: usize = 256;

impl Class<'_> {
    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Verdict<bool> {
        if from == to || to == Type::TOP { Ok(true) } else { self.is_proper_subtype(from, to) }
    }

    fn is_proper_subtype(&mut self, from: Type, to: Type) -> Verdict<bool> {
        if !from.is_object() || !to.is_object() || to == Type::NULL {
            return Ok(false);
        }
        if from == Type::NULL || to == Type::OBJECT || self.linkage.is_none() {
            return Ok(true);
        }
        if let Some((from, to)) = from.component().zip(to.component()) {
            return self.is_assignable(from, to);
        }
        if to.is_array() {
            return Ok(false);
        }
        if let Some(&known) = self.assignable.get(&(from, to)) {
            return Ok(known);
        }
        // An interface accepts any class: calls check the receiver at run time.
        let assignable = match from.component() {
            None => self.is_interface(to)? || self.is_subclass(from, to)?,
            Some(_) if self.rules == Rules::Checking => self.is_interface(to)? && to.is_array_interface(),
            Some(component) => to.is_array_interface() || !component.is_object() && self.is_interface(to)?,
        };
        self.assignable.insert((from, to), assignable);
        Ok(assignable)
    }

    /// The type of a slot that holds `old` on one path and `new` on another (JVMS §4.10.2.2).
    pub fn merge(&mut self, old: Type, new: Type) -> Verdict<Type> {
        Ok(match (old, new) {
            _ if old == new => old,
            _ if !old.is_object() || !new.is_object() => Type::TOP,
            (Type::NULL, other) | (other, Type::NULL) => other,
            (Type::OBJECT, _) | (_, Type::OBJECT) => Type::OBJECT,
            _ if !old.is_array() && !new.is_array() => self.common_superclass(old, new)?,
            _ => self.merge_arrays(old, new)?,
        })
    }

    fn merge_arrays(&mut self, old: Type, new: Type) -> Verdict<Type> {
        if let Some(interface) = [old, new].into_iter().find(|side| side.is_array_interface()) {
            return Ok(interface);
        }
        // An array of primitives merges as `Object`, so `int[][]` counts as `Object[]`.
        let [old, new] = [old, new].map(|side| {
            if side.element().is_object() { side } else { Type::OBJECT.with_dimensions(side.dimensions() - 1) }
        });
        let shallower = if old.dimensions() < new.dimensions() { old } else { new };
        let element = if old.dimensions() == new.dimensions() {
            self.merge(old.element(), new.element())?
        } else if shallower.element().is_array_interface() {
            shallower.element()
        } else {
            Type::OBJECT
        };
        Ok(element.with_dimensions(shallower.dimensions()))
    }

    fn common_superclass(&mut self, old: Type, new: Type) -> Verdict<Type> {
        if self.is_interface(old)? || self.is_interface(new)? {
            return Ok(Type::OBJECT);
        }
        let mut ancestor = old;
        while ancestor != Type::OBJECT && !self.is_subclass(new, ancestor)? {
            ancestor = self.superclass(ancestor)?;
        }
        Ok(ancestor)
    }

    // The three questions below answer for the class being verified from its file: it may be hidden from its loader.

    fn is_interface(&mut self, class: Type) -> Verdict<bool> {
        self.charge(STEPS_PER_QUESTION)?;
        let name = self.name(class);
        Ok(match &mut self.linkage {
            Some(Linkage { file, .. }) if class == self.this => file.access & access::INTERFACE != 0,
            Some(Linkage { hierarchy, .. }) => hierarchy.is_interface(&name)?,
            None => false,
        })
    }

    pub fn is_subclass(&mut self, class: Type, ancestor: Type) -> Verdict<bool> {
        self.charge(STEPS_PER_QUESTION)?;
        let start = if class == self.this { self.parent.unwrap_or(Type::OBJECT) } else { class };
        if class == ancestor || start == ancestor {
            return Ok(true);
        }
        if start == Type::OBJECT {
            return Ok(false);
        }
        let (name, ancestor) = (self.name(start), self.name(ancestor));
        let Some(linkage) = &mut self.linkage else { return Ok(false) };
        Ok(linkage.hierarchy.is_subclass(&name, &ancestor)?)
    }

    fn superclass(&mut self, class: Type) -> Verdict<Type> {
        let name = self.name(class);
        let parent = match &mut self.linkage {
            Some(linkage) if class != self.this => {
                linkage.hierarchy.superclass(&name)?.map(|name| self.named(name.into()))
            }
            _ => self.parent,
        };
        Ok(parent.unwrap_or(Type::OBJECT))
    }
}
