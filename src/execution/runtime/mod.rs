//! What running code needs from the VM, in either tier: calls, call sites, exceptions, strings and boxes.

mod allocate;
pub mod backtrace;
pub mod boot;
mod boxing;
pub mod bulk;
pub mod call_site;
mod calls;
pub mod continuations;
mod exceptions;
mod exit;
pub mod failures;
pub mod inline_cache;
mod known;
pub mod monitors;
pub mod native_table;
mod operations;
pub mod reflection;
pub mod slow_path;
mod strings;
pub mod threads;

pub use allocate::{
    clone_object, instantiate, new_array, new_array_from, new_array_holding, new_array_of, new_array_with,
    new_instance, new_multi_array, new_tenured, register_finalizer, require_room_for_metadata,
};
pub use boxing::{boxed, widen};
pub use calls::{call, call_static, call_virtual, construct, outcome, preserving, preserving_arguments};
pub use exceptions::throw_known;
pub use exceptions::{
    Thrown, Throws, check_native_stack, exception_is, find_handler, new_throwable_directly, run_out_of_memory,
    throw_caused, throw_like, throw_new, throw_object, throw_out_of_memory, throw_stack_overflow, throw_wrapping,
};
pub use exit::{HostHooks, exit};
pub use operations::{
    check_cast, checked_element, new_multi_array_from, non_null, store_element, throw_class_cast,
    throw_division_by_zero, throw_null_pointer, throw_out_of_bounds,
};
pub use strings::{intern_literal, new_string, new_string_from_utf8, new_string_from_utf16};

pub(crate) use exceptions::throw;
