//! The `#[native]` attribute.
