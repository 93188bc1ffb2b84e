const INTERPRETER: &[u8] = concat!(env!("RVM_INTERPRETER"), "\0").as_bytes();

/// The command is linked as a shared library (see `build.rs`), to which no linker adds this section by itself.
#[used]
#[unsafe(link_section = ".interp")]
static INTERPRETER_SECTION: [u8; INTERPRETER.len()] = *INTERPRETER.first_chunk().unwrap();

fn main() -> std::process::ExitCode {
    rvm::main()
}
