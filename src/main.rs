fn main() -> std::process::ExitCode {
    rvm::launcher::main(rvm::vm::run)
}
