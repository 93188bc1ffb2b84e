//! What the numbers in machine code stand for: frame slots, the thread's fields, stubs and metadata.

use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use rvm_abi::layout::{Context, FrameShape, map};
use rvm_classfile::text;

use super::Decoded;
use crate::execution::runtime::call_site::Link;
use crate::execution::tiering;
use crate::objects::metadata::{ClassRef, MethodRef, registry};

const CONTEXT: [(usize, &str); 8] = [
    (offset_of!(Context, stack_limit), "stack limit"),
    (offset_of!(Context, frame), "newest frame"),
    (offset_of!(Context, allocation_top), "allocation top"),
    (offset_of!(Context, allocation_end), "allocation end"),
    (offset_of!(Context, exception), "pending exception"),
    (offset_of!(Context, thread_object), "current Thread"),
    (offset_of!(Context, lock_top), "lock stack top"),
    (offset_of!(Context, lock_end), "lock stack end"),
];

/// What lies around the frame pointer.
#[derive(Clone, Copy)]
pub enum Layout {
    /// This method's frame, which template code lays out as the interpreter does.
    Interpreter(MethodRef),
    /// What the caller has passed to optimised code that has yet to make its frame.
    Arguments,
    Optimised,
}

/// The addresses of metadata that have been looked up, since that searches every class.
#[derive(Default)]
pub struct Names(HashMap<usize, Option<String>>);

impl Names {
    /// The instruction is for the bytecode at `bci` of `method`, which may be inlined.
    pub fn of(&mut self, decoded: &Decoded, layout: Layout, method: MethodRef, bci: u16) -> String {
        let slot = decoded.in_frame.map(|offset| match layout {
            Layout::Interpreter(outermost) => slot(outermost, (method == outermost).then_some(bci), offset),
            Layout::Arguments => format!("argument {}", offset / FrameShape::SLOT),
            Layout::Optimised => optimised_slot(offset),
        });
        let field = decoded.in_context.and_then(|offset| CONTEXT.iter().find(|&&(at, _)| at == offset as usize));
        let constant = decoded.constant.and_then(|value| self.address(value as usize, method, bci));
        Vec::from_iter([slot, field.map(|&(_, name)| name.into()), constant].into_iter().flatten()).join(", ")
    }

    fn address(&mut self, address: usize, method: MethodRef, bci: u16) -> Option<String> {
        let link = || method.prepared().load()?.call_at(bci)?.link();
        if address == map::CARDS {
            return Some("card table".into());
        }
        if map::CODE.contains(&address) {
            return tiering::stubs().name(address).map(|name| format!("stub {name}"));
        }
        if !map::METADATA.contains(&address) {
            return None;
        }
        if let Some(Link::Virtual(site)) = link()
            && site.address() as usize == address
        {
            return Some("this call's inline cache".into());
        }
        self.0.entry(address).or_insert_with(|| registry().classes().find_map(|class| within(class, address))).clone()
    }
}

/// The name of `address`, if it is that of the class or of a member.
fn within(class: ClassRef, address: usize) -> Option<String> {
    let mirror = class.header.mirror.load(Relaxed) as usize;
    if address == class.address() as usize {
        Some(format!("class {class}"))
    } else if address == mirror {
        Some(format!("{class}.class"))
    } else if (mirror..mirror + class.mirror_size as usize).contains(&address) {
        let field = class.fields.iter().find(|field| field.is_static() && field.static_place().address() == address)?;
        Some(format!("{class}.{}", text::display(field.name())))
    } else if address.wrapping_sub(class.methods.address() as usize) < size_of_val(&*class.methods) {
        class.methods.pointers().find(|method| method.address() as usize == address).map(|method| method.to_string())
    } else {
        None
    }
}

/// A spill slot holds different values at different times, so it has only a number, counted down from the position.
fn optimised_slot(offset: i32) -> String {
    match offset {
        0.. => format!("callee's slot {}", offset / FrameShape::SLOT),
        FrameShape::METHOD.. => "frame's position".into(),
        _ => format!("spill slot {}", (FrameShape::METHOD - 1 - offset) / FrameShape::SLOT),
    }
}

/// Locals have names only where `bci` is the method's own.
fn slot(method: MethodRef, bci: Option<u16>, offset: i32) -> String {
    let shape = method.frame_shape();
    let index = |first: i32| (offset - first) / FrameShape::SLOT;
    match offset {
        FrameShape::METHOD => "frame's method".into(),
        FrameShape::POSITION => "frame's position".into(),
        FrameShape::LOCK if shape.synchronized => "frame's lock".into(),
        0.. => format!("callee's slot {}", index(0)),
        _ if offset >= shape.operand(0) => format!("stack {}", index(shape.operand(0))),
        _ => {
            let local = index(shape.local(0)) as u16;
            let body = method.body();
            let variable = body.zip(bci).and_then(|(body, bci)| body.code.local_variable(body.pool, local, bci));
            format!("local {local}{}", variable.map_or(String::new(), |(name, _)| format!(" {}", text::display(name))))
        }
    }
}
