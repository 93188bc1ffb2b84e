//! A method made ready to run: what the tiers keep about it once it has been called.

use std::sync::atomic::Ordering::{Relaxed, Release};

use rvm_classfile::{Code, access, inline_subroutines};

use super::op::{Op, OpPointer, Opcode, Rewrite};
use super::translate::{Style, translate};
use crate::base::config::config;
use crate::base::counters;
use crate::base::memory::{AtomicPtr, Bytes, Slice};
use crate::execution::runtime::{self, Throws, native_table, throw};
use crate::execution::{hooks, loading, tiering};
use crate::objects::metadata::{Method, MethodRef, PreparedCode};
use crate::objects::thread::{Thread, is_debuggable};

/// The last class-file version that may use `jsr`.
const LAST_WITH_SUBROUTINES: u16 = 50;

#[repr(C)]
pub struct Prepared {
    /// First, since `Method::code` reads it.
    code: PreparedCode,
    /// Its call instructions hold the method's call sites, for every tier.
    pub(super) usual: Translation,
    /// Made when a compiled frame first comes back to the interpreter.
    literal: AtomicPtr<Translation>,
    pub tiers: tiering::History,
    pub bytecode_len: u16,
}

pub struct Translation {
    /// In bytecode order.
    pub ops: Slice<Op>,
    /// The start of each entry of the exception table, if it can be reached.
    pub handlers: Slice<Option<OpPointer>>,
    /// Whether compiled code could do all that these instructions do.
    pub is_compilable: bool,
}

impl Translation {
    /// The instructions from the first for the bytecode at `bci`.
    pub fn ops_from(&self, bci: u16) -> impl Iterator<Item = OpPointer> + use<> {
        let (ops, first) = (self.ops, self.ops.partition_point(|op| op.bci < bci));
        (first..ops.len()).map(move |index| ops.pointer(index))
    }
}

impl Prepared {
    #[inline(always)]
    pub(super) fn first_op(&self) -> OpPointer {
        self.usual.ops.pointer(0)
    }

    pub fn is_compilable(&self) -> bool {
        self.usual.is_compilable
    }

    pub fn code(&self) -> Code<'_> {
        Code::parse(&self.code.0)
    }

    /// The instruction that holds the call site at `bci`, unless that cannot be reached.
    pub fn call_at(&self, bci: u16) -> Option<OpPointer> {
        // Instructions are spread evenly enough over the bytecode that a guess saves most of a search's cache misses.
        const NEAR: usize = 6;
        let ops = self.usual.ops;
        let guess = usize::from(bci) * ops.len() / usize::from(self.bytecode_len);
        let mut near = (guess.saturating_sub(NEAR)..ops.len().min(guess + NEAR)).map(|index| ops.pointer(index));
        let is_wanted = |op: &OpPointer| (op.bci == bci) & op.is_call();
        near.find(is_wanted).or_else(|| self.usual.ops_from(bci).take_while(|op| op.bci == bci).find(is_wanted))
    }

    /// The instruction that holds the site of `call`. A literal translation borrows its links from the usual one.
    pub(super) fn site_of(&self, call: OpPointer) -> OpPointer {
        let is_usual = std::ptr::eq(self.translation_of(call), &self.usual);
        if is_usual { call } else { self.call_at(call.bci).expect("a call instruction") }
    }

    /// The instructions whose references have been resolved.
    pub fn rewrites(&self) -> impl Iterator<Item = Rewrite> + use<> {
        self.usual.ops.pointers().filter_map(Rewrite::of)
    }

    pub fn calls(&self) -> impl Iterator<Item = OpPointer> + use<> {
        self.usual.ops.pointers().filter(|op| op.is_call())
    }

    pub(super) fn literal(&self, method: MethodRef) -> &Translation {
        if is_debuggable() {
            return &self.usual;
        }
        if self.literal.load().is_none() {
            self.literal.publish(method.class.storage.arena.put(translate(method, self.code(), Style::Literal)));
        }
        self.literal.get().expect("just published")
    }

    pub(super) fn translation_of(&self, op: OpPointer) -> &Translation {
        let holds = |translation: &&Translation| translation.ops.as_ptr_range().contains(&std::ptr::from_ref(&*op));
        self.literal.get().filter(holds).unwrap_or(&self.usual)
    }
}

impl Method {
    #[inline(always)]
    pub fn prepared(&self) -> &AtomicPtr<Prepared> {
        // SAFETY: nothing else stores to the field, and a `Prepared` starts with its code.
        unsafe { self.prepared_code.cast() }
    }
}

impl MethodRef {
    #[inline]
    pub fn is_prepared(self) -> bool {
        self.prepared().load().is_some() || self.runs_natively()
    }

    /// Counts one more call, unless it is one that `tiering` must hear of. Threads may race, and lose a count.
    #[inline(always)]
    pub(super) fn count_invocation(self) -> bool {
        let left = self.header.countdown.load(Relaxed);
        let is_plain = left % tiering::warm::REPORT_PERIOD != 1;
        if is_plain && left != 0 {
            self.header.countdown.store(left - 1, Relaxed);
        }
        is_plain
    }

    /// Sets the counts that lead to compilation, as if the method had never run.
    pub fn arm_counters(self, threshold: u32) {
        if let Some(prepared) = self.prepared().load().filter(|prepared| prepared.is_compilable()) {
            self.header.countdown.store(threshold, Relaxed);
            let headers = prepared.usual.ops.iter().filter(|op| op.opcode() == Opcode::Loop);
            for header in headers {
                header.set_c(tiering::loop_threshold(threshold));
            }
        }
    }

    /// Translates the method, or binds it to native code. Racing threads agree on the result.
    #[cold]
    pub fn prepare(self, thread: &Thread) -> Throws<()> {
        counters::METHODS_PREPARED.add(u64::from(self.class.is_cacheable()));
        if let Some(index) = native_table::find(self) {
            self.bind_native(index);
        } else if self.is(access::NATIVE) {
            native_table::bind_to_c(thread, self)?;
        } else {
            let Some(code) = self.attributes().get(b"Code") else {
                throw!(thread, ABSTRACT_METHOD, "{}", self.in_java())
            };
            runtime::require_room_for_metadata(thread, self.class.storage, 0)?;
            let arena = &self.class.storage.arena;
            // SAFETY: the class file lasts as long as its class.
            let mut code = unsafe { Bytes::borrowed(code) };
            if self.class.source.major_version <= LAST_WITH_SUBROUTINES {
                let inlined = inline_subroutines(&self.body_with(Code::parse(&code)));
                code = inlined
                    .map_err(|error| loading::refuse_unverifiable(thread, error))?
                    .map_or(code, |data| arena.copy(&data).into());
            }
            let style = match hooks::tracer() {
                _ if is_debuggable() => Style::Probed,
                Some(tracer) if tracer.is_traced(self) => Style::Traced,
                _ => Style::Fused,
            };
            let usual = translate(self, Code::parse(&code), style);
            self.header.frame_size.store(self.shape_with(Code::parse(&code)).size() as u32, Relaxed);
            let calls = if usual.is_compilable { config().jit_threshold.unwrap_or(0) } else { 0 };
            self.header.countdown.store(calls, Relaxed);
            let prepared = arena.put(Prepared {
                usual,
                literal: AtomicPtr::empty(),
                tiers: tiering::History::default(),
                bytecode_len: Code::parse(&code).bytecode.len() as u16,
                code: PreparedCode(code),
            });
            prepared.tiers.is_held.store(is_debuggable() && prepared.arm_probes(self), Relaxed);
            self.prepared().publish(prepared);
        }
        Ok(())
    }

    pub fn bind_native(self, index: u32) {
        self.header.frame_size.store(self.native_shape().size() as u32, Relaxed);
        self.header.native.store(index, Release);
        self.header.entry.store(rvm_jit::NATIVE_STUB, Release);
    }
}
