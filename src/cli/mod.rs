//! The command line. Results go to standard output and messages to standard error.

mod args;
mod balance;
mod check;
mod disk;
mod infer;
mod planning;
mod progress;
mod status;
mod table;
mod unusable;
mod weighing;

use std::io::Write;
use std::process::ExitCode;

use args::{Arguments, Command};
use clap::{CommandFactory, FromArgMatches};

use crate::diagnostic::{Diagnostic, Severity};
use crate::pipeline::Pipeline;
use crate::project::Encoding;

/// More messages of one code would bury the others; `check --json` has them all.
const MOST_OF_A_CODE: usize = 10;

/// Why a command ends with exit code 1.
enum Failure {
    /// The diagnostics have been shown.
    Reported,
    Message(String),
}

impl Failure {
    fn tell(self) -> Self {
        if let Self::Message(message) = self {
            tell(&format!("error: {message}"));
        }
        Self::Reported
    }
}

type Outcome<T = ()> = Result<T, Failure>;

/// What was read from a file or a link, with the name by which messages call it.
type Named = (String, Vec<u8>);

pub fn run() -> ExitCode {
    let outcome = match parse().unwrap_or_else(|wrong| wrong.exit()).command {
        Command::Example { name, dir } => disk::write_example(&name, &dir),
        Command::Check(arguments) => check::run(&arguments),
        Command::Infer(arguments) => infer::run(&arguments),
        Command::Plan(arguments) => planning::plan(&arguments),
        Command::Compare(arguments) => weighing::compare(&arguments),
        Command::Size(arguments) => weighing::size(&arguments),
        Command::Bundle(arguments) => planning::bundle(&arguments),
        Command::Balance(arguments) => balance::run(&arguments),
        Command::Completions { shell } => print(&completions(shell)),
        Command::Schema { name } => print(&name.text()),
    };
    if outcome.map_err(Failure::tell).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn parse() -> Result<Arguments, clap::Error> {
    let matches = unusable::hide(Arguments::command()).try_get_matches()?;
    unusable::refuse(&matches)?;
    Arguments::from_arg_matches(&matches)
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
    // The script for Bash spells the hyphen in the program's name in two ways, and so would complete no flag.
    String::from_utf8_lossy(&script).replace("cep__subcmd__planner", "cep__planner")
}

fn load(path: &std::path::Path, encoding: Option<Encoding>) -> Outcome<(Pipeline, Vec<Diagnostic>)> {
    Ok(Pipeline::read(&disk::read_project(path)?, encoding))
}

/// Writes a result. A reader that has had enough, as `head` has, is no failure.
fn print(text: &str) -> Outcome {
    match std::io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::Message(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

fn tell(message: &str) {
    // There is nowhere left to report that messages cannot be written.
    let _ = writeln!(std::io::stderr(), "{message}");
}

/// Shows the diagnostics that came with a result, and gives the result unless one of them is an error.
fn report<T>(pipeline: &Pipeline, result: Option<T>, diagnostics: &[Diagnostic]) -> Outcome<T> {
    let mut counts = std::collections::BTreeMap::<(Severity, &str), usize>::new();
    for diagnostic in diagnostics {
        let count = counts.entry((diagnostic.severity, diagnostic.code)).or_default();
        *count += 1;
        if *count <= MOST_OF_A_CODE {
            tell(&format!("{}\n", diagnostic.render(&pipeline.project.sources)));
        }
    }
    for ((_, code), count) in counts.into_iter().filter(|&(_, count)| count > MOST_OF_A_CODE) {
        tell(&format!("and {} more of `{code}`; `check --json` lists them all", count - MOST_OF_A_CODE));
    }
    result.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)).ok_or(Failure::Reported)
}
