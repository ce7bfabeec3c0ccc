//! The planning flags that a command shares with the others, but has no use for.

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

/// Each command, why, and the ids of its flags.
const UNUSABLE: [(&str, &str, &[&str]); 2] = [
    ("compare", "shows every strategy as it is", &["strategy", "keep_state"]),
    (
        "size",
        "searches afresh for the lowest `engine` peak",
        &["strategy", "model", "objective", "from", "max_moves", "keep_state"],
    ),
];

/// Keeps them out of the help.
pub fn hide(mut planner: Command) -> Command {
    for (name, _, ids) in UNUSABLE {
        let hidden = |command: Command, id: &&str| command.mut_arg(*id, |flag| flag.hide(true));
        planner = planner.mut_subcommand(name, |command| ids.iter().fold(command, hidden));
    }
    planner
}

pub fn refuse(matches: &ArgMatches) -> Result<(), clap::Error> {
    for (name, why, ids) in UNUSABLE {
        let Some(flags) = matches.subcommand_matches(name) else { continue };
        let given = ids.iter().filter(|id| flags.value_source(id) == Some(ValueSource::CommandLine));
        let given: Vec<_> = given.map(|id| format!("--{}", id.replace('_', "-"))).collect();
        if !given.is_empty() {
            let message = format!("`{name}` {why}, so drop {}\n", given.join(", "));
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message));
        }
    }
    Ok(())
}
