//! The command line's entry point.

fn main() -> std::process::ExitCode {
    cep_planner::cli::run()
}
