fn main() -> std::process::ExitCode {
    rvm::main()
}
