//! A cache of what the compiler needs to know about called methods. Most are called from many sites, and reading
//! their class files is slow.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::plan::Plan;
use crate::host::{Host, MethodId, MethodInfo};
use crate::intrinsics::Intrinsic;
use crate::masm::MacroAssembler;

/// The cache is cleared when it holds more methods than this.
const CAPACITY: usize = 8192;

pub enum Callee {
    Intrinsic(Intrinsic),
    Method {
        info: MethodInfo,
        bytecode_len: u16,
        /// Whether the JDK asks for it to be inlined.
        is_forced: OnceCell<bool>,
        /// `None` if it is too complex to inline.
        plan: OnceCell<Option<Box<Plan>>>,
    },
}

#[derive(Default)]
pub struct Callees {
    indices: RefCell<HashMap<MethodId, u32>>,
    all: boxcar::Vec<Callee>,
}

impl Callees {
    pub fn clear(&mut self) {
        if !self.all.is_empty() {
            *self = Self::default();
        }
    }

    pub fn trim(&mut self) {
        if self.all.count() > CAPACITY {
            self.clear();
        }
    }

    /// `None` for a method that is no intrinsic, and whose bytecode the host does not offer for inlining.
    #[inline]
    pub fn get(&self, host: &dyn Host, method: MethodId, masm: &impl MacroAssembler) -> Option<&Callee> {
        let known = self.indices.borrow().get(&method).copied();
        let index = match known {
            Some(index) => index,
            None => self.add(host, method, masm)?,
        };
        self.all.get(index as usize)
    }

    #[inline(never)]
    fn add(&self, host: &dyn Host, method: MethodId, masm: &impl MacroAssembler) -> Option<u32> {
        let callee = match host
            .jdk_class(method)
            .and_then(|class| Intrinsic::of(host, method, class, &|| masm.has_extensions()))
        {
            Some(intrinsic) => Callee::Intrinsic(intrinsic),
            None => Callee::Method {
                bytecode_len: host.bytecode_len(method)?,
                info: host.method(method),
                is_forced: OnceCell::new(),
                plan: OnceCell::new(),
            },
        };
        let index = self.all.push(callee) as u32;
        self.indices.borrow_mut().insert(method, index);
        Some(index)
    }
}
