//! Which methods a view is for: globs over `package.Class.method`.

use std::sync::LazyLock;

use rvm_classfile::text;
use wildmatch::WildMatch;

use super::views;
use crate::objects::metadata::{MethodRef, registry};

pub static TRACED: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(&views().trace));
pub static DISASSEMBLED: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(&views().disassemble));

/// What patterns are matched against.
pub fn name(method: MethodRef) -> String {
    format!("{}.{}", method.class, text::display(method.name()))
}

pub struct Patterns(Vec<WildMatch>);

impl Patterns {
    fn new(globs: &[String]) -> Self {
        Self(globs.iter().map(|glob| WildMatch::new(glob)).collect())
    }

    pub fn include(&self, method: MethodRef) -> bool {
        let name = std::cell::LazyCell::new(|| name(method));
        self.0.iter().any(|glob| glob.matches(&name))
    }

    /// Those among the loaded classes.
    pub fn methods(&self) -> impl Iterator<Item = MethodRef> {
        registry().classes().flat_map(|class| class.methods.pointers()).filter(|&method| self.include(method))
    }
}
