//! Machine code beside the bytecode and source that it was made for: `--disassemble`, and the report's listings.

#[cfg_attr(target_arch = "x86_64", path = "x64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod decoder;
mod names;
mod source;

use std::fmt::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rvm_classfile::spell;
use rvm_jit::Annotation;
use serde::Serialize;

use super::patterns::DISASSEMBLED;
use super::{is_watching, views};
use crate::base::config::config;
use crate::base::memory::Ptr;
use crate::base::output::Style::{Accent, Faint, Strong};
use crate::base::output::{self, note, paint};
use crate::execution::hooks::{Compilation, Tier};
use crate::objects::metadata::MethodRef;
use names::{Layout, Names};
use source::Sources;

/// The purposes of code that belongs to no one bytecode.
const FOR_WHOLE_METHOD: [&str; 5] = ["entry", "unwind", "stack check failed", "deoptimise", "deoptimise after a call"];

static SHOWN_ANY: AtomicBool = AtomicBool::new(false);

/// A machine instruction, and what it refers to that may have a name.
#[derive(Default)]
struct Decoded {
    address: usize,
    text: String,
    /// An offset from the frame pointer.
    in_frame: Option<i32>,
    /// An offset into the thread's context.
    in_context: Option<i32>,
    /// A constant that may be an address.
    constant: Option<u64>,
}

/// An instruction's address and text, and the names of its operands.
type Line = (usize, String, String);

/// The code for one bytecode, or for one of its rare paths.
#[derive(Serialize)]
pub struct Stretch {
    /// How deeply the bytecode's method is inlined.
    depth: usize,
    /// The source line, where that differs from the previous stretch's.
    source: Option<String>,
    title: String,
    /// Whether it is anything but a bytecode's main path.
    aside: bool,
    instructions: Vec<Line>,
}

/// What listings have in common, found once for many.
pub struct Disassembler {
    names: Names,
    sources: Sources,
}

impl Disassembler {
    pub fn new() -> Self {
        Self { names: Names::default(), sources: Sources::default() }
    }

    /// In the order of the machine code.
    ///
    /// # Safety
    /// The compilation's method must still be loaded, and so must each that the annotations name.
    pub unsafe fn list(&mut self, compilation: &Compilation, annotations: &[Annotation]) -> Vec<Stretch> {
        let Compilation { method: outermost, tier, address, compiled, .. } = compilation;
        let ends = annotations.iter().skip(1).map(|next| next.offset as usize).chain([compiled.code.len()]);
        let mut stretches = Vec::new();
        let mut last_line = None;
        for (&Annotation { offset, method, bci, depth, purpose }, end) in annotations.iter().zip(ends) {
            let code = &compiled.code[offset as usize..end];
            let aside = !purpose.is_empty();
            if aside && code.is_empty() {
                continue;
            }
            // SAFETY: the caller vouches for it.
            let method: MethodRef = unsafe { Ptr::at(method.0) };
            let Some(body) = method.body() else { continue };
            let mut source = None;
            if !aside {
                let line = body.code.line_number(body.pool, bci);
                if last_line != Some((method, line)) {
                    last_line = Some((method, line));
                    source = self.sources.describe(method, line, depth > 0);
                }
            }
            let title = match (aside, depth) {
                (false, _) => format!("{bci}: {}", spell(&body, bci)),
                (true, 0) if FOR_WHOLE_METHOD.contains(&purpose) => purpose.into(),
                (true, 0) => format!("{purpose}, for {bci}"),
                (true, _) => format!("{purpose}, for {bci} of {method}"),
            };
            let layout = match tier {
                Tier::Optimised if purpose == "entry" => Layout::Arguments,
                Tier::Optimised => Layout::Optimised,
                Tier::Template | Tier::Profiling => Layout::Interpreter(*outermost),
            };
            let name = |decoded: Decoded| {
                let names = self.names.of(&decoded, layout, method, bci);
                (decoded.address, decoded.text, names)
            };
            stretches.push(Stretch {
                depth: if aside { 0 } else { depth.into() },
                instructions: decoder::decode(code, address + offset as usize).into_iter().map(name).collect(),
                source,
                title,
                aside,
            });
        }
        stretches
    }

    /// The source and bytecode of a method that has no machine code.
    pub fn list_bytecode(&mut self, method: MethodRef) -> Vec<Stretch> {
        let Some(body) = method.body() else { return Vec::new() };
        let mut stretches = Vec::new();
        let mut last_line = None;
        for (bci, _) in body.code.instructions() {
            let line = body.code.line_number(body.pool, bci);
            let source = if line == last_line { None } else { self.sources.describe(method, line, false) };
            last_line = line;
            let title = format!("{bci}: {}", spell(&body, bci));
            stretches.push(Stretch { depth: 0, source, title, aside: false, instructions: Vec::new() });
        }
        stretches
    }
}

/// Only for `Views::method_compiled`.
pub fn print_if_asked(compilation: &Compilation) {
    if views().disassemble.is_empty() || !is_watching() || output::is_closed() {
        return;
    }
    if DISASSEMBLED.include(compilation.method) {
        SHOWN_ANY.store(true, Relaxed);
        output::print(&text(compilation));
    }
}

fn text(compilation: &Compilation) -> String {
    let Compilation { method, tier, trigger, compiled, .. } = compilation;
    let sizes = format!("{} bytes of bytecode to {} of machine code", compiled.bytecode_bytes, compiled.code.len());
    let mut text = format!("{}, {} for {trigger}: {sizes}\n", paint(Strong, method), tier.verb());
    // SAFETY: nothing that the compilation names is unloaded during `Views::method_compiled`.
    let stretches = unsafe { Disassembler::new().list(compilation, &compiled.annotations) };
    for Stretch { depth, source, title, aside, instructions } in stretches {
        let margin = "  ".repeat(depth);
        if let Some(source) = source {
            _ = writeln!(text, "  {margin}{}", paint(Accent, source));
        }
        let title = if aside { paint(Faint, format_args!("({title})")) } else { paint(Strong, title) };
        _ = writeln!(text, "    {margin}{title}");
        for (address, instruction, names) in instructions {
            let line =
                if names.is_empty() { instruction } else { format!("{instruction:38} ; {}", paint(Accent, names)) };
            _ = writeln!(text, "          {}  {line}", paint(Faint, format_args!("{address:x}")));
        }
    }
    text + "\n"
}

/// Says why nothing was printed.
pub fn finish() {
    if views().disassemble.is_empty() || SHOWN_ANY.load(Relaxed) || output::is_closed() {
        return;
    }
    let is_compiled = |method: MethodRef| method.prepared().load().is_some_and(|it| it.tiers.versions().count() > 0);
    let reason = match DISASSEMBLED.methods().max_by_key(|&method| (is_compiled(method), method.is_prepared())) {
        _ if config().jit_threshold.is_none() => "the JIT is off".into(),
        None => "no loaded method matches; patterns begin with the package".into(),
        Some(method) if is_compiled(method) => format!("{method} was compiled during the boot; add --include-boot"),
        Some(method) if !method.is_prepared() => format!("{method} was never called"),
        Some(method) if method.runs_natively() => format!("{method} runs as native code"),
        Some(method) if super::patterns::TRACED.include(method) => format!("{method} is traced, so it is not compiled"),
        Some(method) => format!("{method} was cold or always inlined; --jit-threshold=1 compiles it at once"),
    };
    note!("--disassemble showed nothing: {reason}");
}
