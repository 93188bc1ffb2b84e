//! Bytecode verification (JVMS §4.10), accepting what HotSpot 17 accepts.
//!
//! One [`Machine`] gives each instruction its meaning over types. `checker` drives it along stack maps, and
//! `inference` drives it to a fixed point for class files too old to have them.

mod checker;
mod class;
mod error;
mod execute;
mod inference;
mod machine;
mod operands;
mod stack_map;
mod subroutines;
mod subtyping;
mod types;

use class::Class;
pub use error::VerifyError;
use error::{Verdict, reject};
use machine::Machine;
pub use subroutines::inline_subroutines;

use crate::ClassFile;
use crate::file::version;
use crate::text::display;

/// A class could not be loaded. The VM knows why, and has the exception pending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unloadable;

/// What the verifier asks of the VM. Names are never arrays, and resolve in the loader of the class being verified.
pub trait Hierarchy {
    /// For a hidden class, a name that no class file can spell. It stands for the class itself in the questions below,
    /// while the name in its file means whatever class the loader has under it.
    fn hidden_name(&self) -> Option<Vec<u8>> {
        None
    }

    fn superclass(&mut self, name: &[u8]) -> Result<Option<Vec<u8>>, Unloadable>;

    fn is_interface(&mut self, name: &[u8]) -> Result<bool, Unloadable>;

    /// Whether `ancestor` is `name` or one of its superclasses.
    fn is_subclass(&mut self, name: &[u8], ancestor: &[u8]) -> Result<bool, Unloadable>;

    /// Whether `class_name` is a superclass of the class being verified, and the member found from it is protected
    /// and declared in another run-time package. Must not load `class_name`.
    fn is_protected_elsewhere(
        &mut self,
        class_name: &[u8],
        member_name: &[u8],
        descriptor: &[u8],
        is_method: bool,
    ) -> Result<bool, Unloadable>;
}

/// Which of the two verifiers is at work. They differ in a few rules besides the way they find types.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rules {
    /// JVMS §4.10.1.
    Checking,
    /// JVMS §4.10.2.
    Inference,
}

/// Verifies every method of a class file that has passed [`ClassFile::check_format`].
pub fn verify(bytes: &[u8], hierarchy: &mut impl Hierarchy) -> Result<(), VerifyError> {
    verify_class(bytes, hierarchy)
}

fn verify_class(bytes: &[u8], hierarchy: &mut dyn Hierarchy) -> Result<(), VerifyError> {
    let file = ClassFile::parse(bytes).map_err(|error| VerifyError::Malformed(error.to_string()))?;
    if file.major_version >= version::JAVA_6 {
        match verify_methods(&file, hierarchy, Rules::Checking) {
            // Stack maps were optional in their first version.
            Err(VerifyError::Rejected(_)) if file.major_version == version::JAVA_6 => {}
            verdict => return verdict,
        }
    }
    verify_methods(&file, hierarchy, Rules::Inference)
}

fn verify_methods(file: &ClassFile, hierarchy: &mut dyn Hierarchy, rules: Rules) -> Result<(), VerifyError> {
    let pool = file.pool();
    let mut methods = file.methods.iter().filter_map(|method| Some((method, file.body(method)?))).peekable();
    let Some(&(_, first)) = methods.peek() else { return Ok(()) };
    let mut machine = Machine::new(Class::new(file, hierarchy, rules), first);
    for (method, body) in methods {
        let name = pool.utf8(method.name);
        let verdict = machine.enter(body, name == b"<init>").and_then(|()| match rules {
            Rules::Checking => checker::check(&mut machine),
            Rules::Inference => inference::infer(&mut machine).map(drop),
        });
        verdict.map_err(|error| {
            let (class, descriptor) = (display(pool.class_name(file.this_class)), display(body.descriptor));
            error.located(format_args!("{class}.{}{descriptor} at offset {}", display(name), machine.bci))
        })?;
    }
    Ok(())
}
