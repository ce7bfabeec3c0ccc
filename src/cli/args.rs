//! The commands and their flags.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::allocate::{Model, Options, Strategy};
use crate::project::cluster::MOST_MACHINES;

#[derive(Parser)]
#[command(version, about)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write an example project, with generated events
    Example {
        #[arg(value_parser = PossibleValuesParser::new(crate::examples::names()))]
        name: String,
        dir: PathBuf,
    },
    /// Show a project's streams, handlers, ties and warnings
    Check(CheckArguments),
    /// Place the rules on machines
    Plan(PlanArguments),
    /// Write the Maven project that runs a plan
    Bundle(BundleArguments),
}

#[derive(Args)]
pub struct CheckArguments {
    /// A folder or a zip with .drl files, data.json and cluster.json
    pub project: PathBuf,
    /// Print JSON, even when there are errors
    #[arg(long)]
    pub json: bool,
    /// Show the shortest chain of ties between two rules
    #[arg(long, num_args = 2, value_names = ["RULE", "RULE"], action = clap::ArgAction::Set)]
    pub why: Option<Vec<String>>,
}

#[derive(Args)]
pub struct PlanArguments {
    /// A folder or a zip with .drl files, data.json and cluster.json
    pub project: PathBuf,
    /// Write the plan to this file
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Draw the stream rule graph in this file
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// Print the plan as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub planning: Planning,
}

#[derive(Args)]
pub struct BundleArguments {
    /// A folder or a zip with .drl files, data.json and cluster.json
    pub project: PathBuf,
    /// A folder, or a file whose name ends in .zip
    #[arg(long, value_name = "DIR|FILE.zip")]
    pub out: PathBuf,
    /// Use this plan instead of making one
    #[arg(long, value_name = "FILE", conflicts_with = "Planning")]
    pub plan: Option<PathBuf>,
    /// The engine that runs the plan
    #[arg(long, value_enum, default_value_t)]
    pub target: Target,
    /// Write into the folder even over files that are not an earlier bundle's, or were edited since
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub planning: Planning,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Target {
    #[default]
    Storm,
}

#[derive(Args)]
#[command(next_help_heading = "Planning")]
pub struct Planning {
    /// Plan for this many equal machines instead of those in cluster.json
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_MACHINES as u64))]
    pub machines: Option<usize>,
    /// How handlers are placed
    #[arg(long, value_name = "NAME", default_value_t, value_parser = choice::<Strategy>(Strategy::ALL.iter().map(|one| one.name())))]
    strategy: Strategy,
    /// How load is predicted
    #[arg(long, default_value_t, value_parser = choice::<Model>(Model::ALL.iter().map(|one| one.name())))]
    model: Model,
    /// The same input and seed give the same plan
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

impl Planning {
    pub fn options(&self) -> Options {
        Options { strategy: self.strategy, model: self.model, seed: self.seed, ..Options::default() }
    }
}

fn choice<T>(names: impl Iterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
