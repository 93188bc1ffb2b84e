//! Lets a test optimise a method for any CPU, without installing the code.

use rvm_jit::host::MethodId;
use rvm_jit::masm::MacroAssembler;
use rvm_opt::{Declined, Optimised, Optimiser, Request};

use super::progress::Phase;
use super::{STATE, Speculation};
use crate::execution::tiering::ahead::{Assumptions, StaticCalls};
use crate::execution::tiering::host::{Answers, method_of};
use crate::objects::metadata::MethodRef;

/// Has the method count from its next call, and never report.
pub fn keep_profile(method: MethodRef) {
    STATE.lock().methods.entry(method).or_default().start_counting(method, Phase::Counting, i32::MAX as u32);
}

pub fn request(method: MethodRef) -> Request {
    Request {
        method: MethodId(method.address()),
        loop_header: None,
        number: 0,
        is_early: false,
        has_extensions: true,
        stresses_guards: false,
        skipped: Vec::new(),
        annotates: false,
        lists_graphs: false,
    }
}

/// With `static_calls`, every class passes for initialised, as it does for the start-up cache.
pub fn optimise<M: MacroAssembler>(
    optimiser: &mut Optimiser<M>,
    request: &Request,
    static_calls: Option<&StaticCalls>,
) -> Result<Optimised, Declined> {
    let (assumptions, speculation) =
        (static_calls.map(Assumptions::new), Speculation::new(0, request.loop_header.is_some()));
    let answers = Answers {
        assumptions: assumptions.as_ref(),
        speculation: Some(&speculation),
        ..Answers::new(method_of(request.method))
    };
    optimiser.optimise(&answers, request)
}
