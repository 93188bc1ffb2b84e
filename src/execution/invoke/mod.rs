//! `invokedynamic`, method handles and dynamic constants.
//!
//! The JDK's own `java.lang.invoke` does the general work: the VM resolves its `MemberName`s, and calls it to link
//! each site. `shortcuts` links the commonest sites without it.

pub mod accessors;
mod constants;
mod forwarder;
mod generator;
mod link;
mod member_name;
pub mod shortcuts;

pub use constants::resolve_constant;
pub use generator::is_shared_code;
pub use link::Specifier;
pub use link::{link_call_site, link_polymorphic};
pub use member_name::describe_method;
