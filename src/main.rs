fn main() -> std::process::ExitCode {
    ghost_call::main()
}
