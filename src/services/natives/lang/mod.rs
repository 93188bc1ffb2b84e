//! The natives of `java.lang` and `java.lang.ref`, apart from reflection.

mod array_copy;
mod assertions;
mod class_loader;
mod continuation;
mod module;
mod numbers;
mod object;
mod reference;
mod system;
mod thread;
