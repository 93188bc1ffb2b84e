//! What the code of a reflective handle depends on, and the name of its class, which spells all of that out.

use crate::execution::invoke::generator::OBJECT;

const CLASS_PREFIX: &str = "java/lang/invoke/MethodHandle$Reflect_";
/// The letter of a reference that must be cast, where `L` is any object.
pub const CAST: u8 = b'R';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Static,
    Special,
    Virtual,
    New,
    Get,
    Put,
    GetStatic,
    PutStatic,
}

#[derive(Debug, PartialEq)]
pub struct Shape {
    pub operation: Operation,
    pub is_volatile: bool,
    /// The handle was made while its class was being initialised, so another thread may have to wait for that.
    pub awaits_class: bool,
    /// The letter of each, without any receiver.
    pub parameters: Vec<u8>,
    pub result: u8,
}

/// The letter for a field descriptor or `V`.
pub fn letter(descriptor: &[u8]) -> u8 {
    match descriptor {
        [primitive] => *primitive,
        OBJECT => b'L',
        _ => CAST,
    }
}

pub fn erase(letter: u8) -> u8 {
    if letter == CAST { b'L' } else { letter }
}

impl Shape {
    /// Such as `MethodHandle$Reflect_Virtual__RI_V` for an instance method that takes a `String` and an `int`.
    pub fn name(&self) -> String {
        let volatile = if self.is_volatile { "v" } else { "" };
        let awaits = if self.awaits_class { "a" } else { "" };
        let (parameters, result) = (String::from_utf8_lossy(&self.parameters), char::from(self.result));
        format!("{CLASS_PREFIX}{:?}_{volatile}{awaits}_{parameters}_{result}", self.operation)
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        use Operation::*;

        let parts: Vec<&[u8]> = name.strip_prefix(CLASS_PREFIX.as_bytes())?.split(|&byte| byte == b'_').collect();
        let [verb, flags, parameters, &[result]] = parts[..] else { return None };
        let mut operations = [Static, Special, Virtual, New, Get, Put, GetStatic, PutStatic].into_iter();
        Some(Self {
            operation: operations.find(|operation| format!("{operation:?}").as_bytes() == verb)?,
            is_volatile: flags.contains(&b'v'),
            awaits_class: flags.contains(&b'a'),
            parameters: parameters.to_vec(),
            result,
        })
    }
}
