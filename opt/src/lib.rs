//! The optimising compiler. It speculates on a method's profile, and where a guess fails its code hands the frame to
//! the interpreter.
//!
//! [`build`] turns bytecode into the graph of [`ir`], [`passes`] improve that, and [`backend`] makes machine code of it.
//! The compiler knows none of the VM's types: it asks through [`host::Host`].

#![forbid(unsafe_code)]

pub mod host;

mod analysis;
mod backend;
mod build;
mod costs;
mod ir;
mod passes;
mod simplify;

use std::fmt;

use rvm_abi::sites::SiteTable;
use rvm_jit::host::MethodId;
use rvm_jit::masm::MacroAssembler;
use rvm_jit::{Compiled, Stubs};

use build::{Builder, Plans};
use costs::Census;
pub use costs::{Cost, Fate, Subject};
use host::Host;
use ir::Graph;
pub use passes::Pass;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: MethodId,
    /// Where a running frame enters the code. Without one, it is called.
    pub loop_header: Option<u16>,
    /// What the code's positions call it.
    pub number: u16,
    /// Whether `java` might still be interpreting the method, and so keeping the objects in its dead locals.
    pub is_early: bool,
    pub has_extensions: bool,
    /// Whether guards count down `Context::guards_left`.
    pub stresses_guards: bool,
    pub skipped: Vec<Pass>,
    /// Whether to say what each stretch of the code is for, and what became of allocations and checks.
    pub annotates: bool,
    /// Whether to print the graph after each pass.
    pub lists_graphs: bool,
}

impl Request {
    fn runs(&self, pass: Pass) -> bool {
        !self.skipped.contains(&pass)
    }
}

pub struct Optimised {
    /// It starts with the call of `Helper::Deoptimise`.
    pub compiled: Compiled,
    /// The offset of the entry that takes arguments in registers.
    pub register_entry: u32,
    /// The offset after each call during which the code may be invalidated.
    pub return_points: Vec<u32>,
    pub table: SiteTable,
    /// Empty unless the request `annotates`.
    pub costs: Vec<Cost>,
    /// The name of each step, and the graph after it.
    pub graphs: Vec<(&'static str, String)>,
}

/// Why a method stays in the template tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Declined {
    TooLarge,
    Irreducible,
    Unresolved,
}

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooLarge => "it is too large",
            Self::Irreducible => "one of its loops has several entries",
            Self::Unresolved => "it runs an instruction that stays unresolved",
        })
    }
}

pub struct Optimiser<M> {
    masm: M,
    stubs: Stubs,
    plans: Plans,
}

impl<M: MacroAssembler> Optimiser<M> {
    pub fn new(masm: M, stubs: &Stubs) -> Self {
        Self { masm, stubs: stubs.clone(), plans: Plans::default() }
    }

    pub fn optimise(&mut self, host: &dyn Host, request: &Request) -> Result<Optimised, Declined> {
        let mut graph = Graph::default();
        let mut builder = Builder::new(host, request, &mut self.plans);
        builder.build(&mut graph)?;
        let Builder { profiles, bytecode_bytes, inlinings, unguarded, .. } = builder;
        let census = request.annotates.then(|| Census::of(&graph));
        let context = passes::Context { host, request, profiles, vector_size: self.masm.vector_size() };
        let graphs = passes::run(&mut graph, &context);
        let mut optimised = backend::compile(&mut self.masm, &self.stubs, &graph, host, request)?;
        optimised.compiled.bytecode_bytes = bytecode_bytes;
        optimised.compiled.inlinings = inlinings;
        let costs = census.map(|before| costs::compare(before, &unguarded, &graph)).unwrap_or_default();
        Ok(Optimised { costs, graphs, ..optimised })
    }

    /// Must be called before a [`MethodId`] is reused for another method.
    pub fn forget_methods(&mut self) {
        self.plans.clear();
    }
}
