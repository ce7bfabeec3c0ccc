//! The commands and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, Resettable, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand};

use super::status::Link;
use crate::allocate::{DEFAULT_TARGET, Effort, Model, Objective, Strategy};
use crate::bundle::Target;
use crate::drl::duration;
use crate::infer::Notation;
use crate::pipeline::{Request, Seed, Settings};
use crate::plan::replan::EarlierPlan;
use crate::project::cluster::MOST_MACHINES;
use crate::project::{Encoding, STATS};
use crate::schema::Schema;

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
    /// Work out streams, fields, rates and shares from a sample of events
    Infer(InferArguments),
    /// Place the rules on machines
    Plan(PlanArguments),
    /// Show every strategy side by side
    Compare(Query),
    /// Work out how many machines it takes
    Size(SizeArguments),
    /// Write the Maven project that runs a plan
    Bundle(BundleArguments),
    /// Keep a running bundle balanced: gather its statistics, replan, and hand over when that pays
    Balance(BalanceArguments),
    /// Print the script with which a shell completes commands and flags
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of data.json, cluster.json, plan.json or stats.json
    Schema { name: Schema },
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
    /// The encoding of the project's files, such as windows-1250 [default: as data.json says, or else utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
}

#[derive(Args)]
pub struct InferArguments {
    /// A file of CSV or JSON lines, or a folder of them
    pub events: PathBuf,
    /// The project whose rules, classes and data.json say what to look for
    #[arg(long)]
    pub project: Option<PathBuf>,
    /// Write the findings into this file, keeping what else it says, instead of printing them
    #[arg(long, value_name = "data.json")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub notation: Notation,
}

#[derive(Args)]
pub struct PlanArguments {
    /// Write the plan to this file
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Draw the stream rule graph in this file
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// Write even over a file that is not an earlier plan or picture, or was edited since
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub query: Query,
}

#[derive(Args)]
pub struct Query {
    /// A folder or a zip with .drl files, data.json and cluster.json
    pub project: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub planning: Planning,
}

#[derive(Args)]
pub struct SizeArguments {
    /// The load that the busiest core should stay within, as 70% or 0.7
    #[arg(long, value_name = "SHARE", default_value_t = DEFAULT_TARGET, value_parser = share)]
    pub target: f64,
    /// Try up to this many machines: those of cluster.json, then copies of its last
    #[arg(long, value_name = "N", value_parser = machine_count())]
    pub up_to: Option<usize>,
    #[command(flatten)]
    pub query: Query,
}

/// The planning flags that only choose a placement.
const PLACING: [&str; 11] = [
    "machines",
    "strategy",
    "model",
    "objective",
    "effort",
    "no_shards",
    "from",
    "status",
    "max_moves",
    "keep_state",
    "seed",
];

#[derive(Args)]
pub struct BundleArguments {
    /// A folder or a zip with .drl files, data.json and cluster.json
    pub project: PathBuf,
    /// A folder, or a file whose name ends in .zip
    #[arg(long, value_name = "DIR|FILE.zip")]
    pub out: PathBuf,
    /// Use this plan instead of making one; of the planning flags, only --stats still applies
    #[arg(long, value_name = "FILE", conflicts_with_all = PLACING)]
    pub plan: Option<PathBuf>,
    /// The engine that runs the plan [default: that of a bundle or an export, or else storm]
    #[arg(long, value_enum)]
    pub target: Option<Target>,
    /// Write even over files that are not an earlier bundle's, or were edited since
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub planning: Planning,
}

#[derive(Args)]
#[command(
    group = ArgGroup::new("source").args(["status", "stats"]).required(true),
    mut_arg("max_moves", |flag| flag.requires(Resettable::Reset)),
    mut_arg("keep_state", |flag| flag.requires(Resettable::Reset).hide(true)),
    mut_arg("from", |flag| flag.conflicts_with("every").hide(true)),
    mut_arg("encoding", |flag| flag.conflicts_with("every").hide(true)),
    mut_arg("stats", |flag| flag.help("Read the run's stats.json, and the plan.json beside it, instead of a link")),
    mut_arg("status", |flag| flag.help("The link that the run printed")),
)]
pub struct BalanceArguments {
    /// The folder of the bundle that is running; each new plan is written into it
    pub bundle: PathBuf,
    /// The time between rounds, such as 30s or 5m
    #[arg(long, value_name = "DURATION", value_parser = length_of_time)]
    pub every: Duration,
    /// The settings with which the bundle was deployed
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    /// Hand over only if the predicted peak falls by more than this, as 10% or 0.1
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, value_parser = gain)]
    pub min_gain: f64,
    /// Stop after this many rounds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub rounds: Option<u64>,
    #[command(flatten)]
    pub planning: Planning,
}

#[derive(Args)]
#[command(next_help_heading = "Planning", group = ArgGroup::new("earlier").args(["from", "status"]))]
pub struct Planning {
    /// The encoding of the project's files, such as windows-1250 [default: as data.json says, or else utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
    /// Plan for this many equal machines instead of those in cluster.json
    #[arg(long, value_name = "N", value_parser = machine_count())]
    pub machines: Option<usize>,
    /// How handlers are placed [default: search]
    #[arg(long, value_name = "NAME", value_parser = choice::<Strategy>(Strategy::ALL.iter().map(|one| one.name())))]
    strategy: Option<Strategy>,
    /// How load is predicted [default: engine]
    #[arg(long, value_parser = choice::<Model>(Model::ALL.iter().map(|one| one.name())))]
    model: Option<Model>,
    /// What the search lowers: the busiest core's load, or the sum of the loads [default: peak]
    #[arg(long, value_parser = choice::<Objective>(Objective::ALL.iter().map(|one| one.name())))]
    objective: Option<Objective>,
    /// How much work the search does [default: normal, but quick for `size`]
    #[arg(long, value_parser = choice::<Effort>(Effort::ALL.iter().map(|one| one.name())))]
    pub effort: Option<Effort>,
    /// Keep every rule on one machine, as the paper does
    #[arg(long)]
    no_shards: bool,
    /// Replace estimates with what a run measured: its stats.json, or the folder that holds it
    #[arg(long, value_name = "PATH")]
    stats: Option<PathBuf>,
    /// Stay close to this earlier plan, and list the moves
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Take the statistics and the earlier plan from a running topology, by the link that it printed
    #[arg(long, value_name = "LINK", value_parser = Link::parse, conflicts_with = "stats")]
    pub status: Option<Link>,
    /// Leave the handlers that no replay can rebuild as the earlier plan has them
    #[arg(long, requires = "earlier")]
    keep_state: bool,
    /// Move at most this many handlers from the earlier plan
    #[arg(long, value_name = "N", requires = "earlier")]
    max_moves: Option<usize>,
    /// The same input and seed give the same plan [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Planning {
    /// `stored` holds where no flag is given.
    pub fn request(&self, earlier: Option<EarlierPlan>, stored: Settings) -> Request {
        let settings = Settings {
            strategy: self.strategy.unwrap_or(stored.strategy),
            model: self.model.unwrap_or(stored.model),
            objective: self.objective.unwrap_or(stored.objective),
            effort: self.effort.unwrap_or(stored.effort),
            seed: self.seed.map_or(stored.seed, Seed),
            no_shards: self.no_shards || stored.no_shards,
        };
        let &Self { machines, keep_state: keeps_state, max_moves, .. } = self;
        let (options, is_running) = (settings.options(), self.status.is_some());
        Request { options, machines, earlier, is_running, keeps_state, max_moves, ..Request::default() }
    }

    /// Whether any flag chooses a placement.
    pub fn places(&self) -> bool {
        let Self { machines, strategy, model, objective, effort, seed, from, status, .. } = self;
        let chosen = [machines.is_some(), strategy.is_some(), model.is_some(), objective.is_some(), effort.is_some()];
        chosen.contains(&true) || seed.is_some() || self.no_shards || from.is_some() || status.is_some()
    }

    pub fn stats_file(&self) -> Option<PathBuf> {
        self.stats.as_ref().map(|path| if path.is_dir() { path.join(STATS) } else { path.clone() })
    }
}

fn machine_count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MOST_MACHINES as u64)
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (digits, whole) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits, 100.0));
    let share = digits.parse::<f64>().ok().map(|number| number / whole);
    share.filter(|&share| share > 0.0 && share <= 1.0).ok_or("expected a share of one core, such as 70% or 0.7")
}

fn gain(text: &str) -> Result<f64, &'static str> {
    share(text).ok().filter(|&gain| gain < 1.0).ok_or("expected a share above 0 and below 1, such as 10% or 0.1")
}

/// A number alone would pass for milliseconds.
fn length_of_time(text: &str) -> Result<Duration, &'static str> {
    let millis = duration::parse(text)
        .filter(|millis| (1..duration::FOREVER).contains(millis) && text.ends_with(char::is_alphabetic));
    millis.map(|millis| Duration::from_millis(millis as u64)).ok_or("expected a length of time, such as 30s or 5m")
}

fn choice<T>(names: impl Iterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
