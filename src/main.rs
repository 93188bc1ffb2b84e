fn main() -> std::process::ExitCode {
    if std::env::args_os().skip(1).eq([rvm::cache::BUILD_COMMAND]) {
        rvm::cache::build();
    }
    rvm::launcher::main(rvm::vm::run)
}
