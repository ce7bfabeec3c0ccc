//! A plan in plain words: whether it keeps up, how many machines it takes, what limits it, and what was assumed.

use std::collections::BTreeSet;

use super::Insight;
use crate::allocate::{self, Core, CoreLoad, DEFAULT_TARGET, Handler, MachineId, Model, Throughput};
use crate::analyse::streams::Stream;
use crate::diagnostic::some_of;
use crate::escape::quoted;
use crate::plan::{count, percent, throughput};
use crate::project::data::StreamKind;

/// A handler with this part of the busiest core's load is what limits the plan.
const DOMINANT: f64 = 0.8;

impl Insight<'_> {
    /// Always under the `engine` model, since Eq. 1 has no unit. It runs no search; sizing does.
    pub fn conclusion(&self) -> Vec<String> {
        let mut sentences = vec![self.machines_needed()];
        sentences.extend(self.limit());
        sentences.extend(self.plan.throughput.sustains());
        sentences.extend(self.plan.describe_shards());
        sentences.extend(self.plan.figures.unbounded.then(|| {
            "Memory grows without end, since some facts never expire; no number of machines cures that.".to_owned()
        }));
        sentences.extend(self.plan.limits_broken.iter().map(|limit| format!("A limit is broken: {limit}.")));
        sentences
    }

    fn machines_needed(&self) -> String {
        let machines = &self.problem.machines;
        let fastest =
            (0..machines.len()).rev().max_by(|&one, &other| machines[one].speed.total_cmp(&machines[other].speed));
        let together = vec![Core { machine: MachineId(fastest.unwrap_or(0)), index: 0 }; self.problem.handlers.len()];
        let alone = allocate::figures(self.problem, &together, Model::Engine);
        let fits_alone = allocate::broken_limits(self.problem, &together, &alone).is_empty();
        let work = alone.peak + self.problem.io.load() / machines[fastest.unwrap_or(0)].speed;
        let alone = Throughput::unspread(self.problem, &together, &alone);
        let busiest = &self.plan.throughput;
        let with_rules = self.plan.machines.iter().filter(|machine| !machine.rules.is_empty());
        let reading = busiest.readers.iter().map(|reader| &reader.machine);
        let used = with_rules.map(|machine| &machine.name).chain(reading).collect::<BTreeSet<_>>().len();
        let (name, load, aim) = (&busiest.machine, percent(busiest.peak), percent(DEFAULT_TARGET));
        // Splitting never lowers the total, so no fewer cores can do.
        let least = count((work / DEFAULT_TARGET).ceil().max(1.0) as usize, "core");
        let on = format!("On {}", count(used, "machine"));
        match busiest.peak {
            _ if alone.peak <= DEFAULT_TARGET && fits_alone && used == 1 => {
                format!("One machine is enough: its busiest core is at {load}.")
            }
            _ if alone.peak <= DEFAULT_TARGET && fits_alone => format!(
                "One machine would be enough, with its busiest core at {}. {on}, the busiest core is at {load}.",
                percent(alone.peak)
            ),
            peak => {
                let verdict = match peak {
                    ..=DEFAULT_TARGET => "keeps up",
                    ..=1.0 => "has little room",
                    _ => "would not keep up",
                };
                format!(
                    "{on} it {verdict}: the busiest core, on {name}, is at {load}. Staying within {aim} takes at least {least}."
                )
            }
        }
    }

    /// What keeps the plan from sustaining more; absent if nothing has a load.
    pub fn limit(&self) -> Option<String> {
        let found = &self.plan.throughput;
        throughput::limit(found.bottleneck, &self.problem.io).or_else(|| {
            let loads = self.placement.figures(Model::Engine).loads;
            let there = loads.iter().filter(|core| self.problem.machines[core.core.machine.0].name == found.machine);
            let busiest = there.rev().max_by(|one, other| one.load.total_cmp(&other.load))?;
            (busiest.load > 0.0).then(|| self.limit_of_rules(busiest))
        })
    }

    fn limit_of_rules(&self, busiest: &CoreLoad) -> String {
        let flat = &*self.placement.flat;
        let (machine, rate) = (&flat.machines[busiest.core.machine.0], |handler: &Handler| {
            handler.slices.iter().map(|slice| flat.slices[slice.0].rate).sum::<f64>()
        });
        let held = flat.handlers.iter().zip(&self.placement.cores).filter(|&(_, &core)| core == busiest.core);
        let alone = held
            .map(|(handler, _)| (handler, (rate(handler) * flat.delivery_seconds() + handler.work) / machine.speed));
        let delivery = busiest.rate * flat.delivery_seconds() / machine.speed / busiest.load;
        let is_shard = |handler: &Handler| handler.slices.iter().any(|slice| flat.slices[slice.0].shard_of.is_some());
        match alone.max_by(|one, other| one.1.total_cmp(&other.1)) {
            Some((handler, load)) if load >= DOMINANT * busiest.load && !is_shard(handler) => {
                let what =
                    if handler.rules > 1 { format!("its {} rules", handler.rules) } else { "its one rule".to_owned() };
                let own = self.analysis.handlers.iter().position(|own| own.name == handler.name);
                let obstacle = own.and_then(|own| self.analysis.keys.verdicts[own].as_ref().err());
                let why = obstacle.map_or_else(String::new, |all| {
                    let more = if all.len() > 1 {
                        format!(", and for {} more", count(all.len() - 1, "reason"))
                    } else {
                        String::new()
                    };
                    format!(
                        " It cannot be sharded, because {}{more}.",
                        all[0].reason(&self.analysis.rules, &self.project.sources)
                    )
                });
                format!(
                    "The limit is \"{}\": {what} and the events needed take {} of a core even with the core to itself.{why}",
                    handler.name,
                    percent(load)
                )
            }
            Some((handler, _)) if is_shard(handler) => {
                let sessions = self.plan.machines[busiest.core.machine.0].sessions.iter();
                let mut own = sessions.filter(|session| session.core == busiest.core.index);
                match own.find_map(|session| session.shard.as_ref()?.hot_key.as_ref()) {
                    Some(key) => format!(
                        "The limit is the key {}: its {} of the events must go to one shard.",
                        quoted(&key.value),
                        percent(key.share)
                    ),
                    None => {
                        "The limit is the busiest shard: more machines allow more shards, until one key fills a shard."
                            .to_owned()
                    }
                }
            }
            _ if delivery > 0.5 => format!(
                "The limit is delivery: {:.0}% of the busiest core's load is taking in events, and more machines help only \
                 where their rules need fewer of those.",
                delivery * 100.0
            ),
            _ => format!(
                "The limit is matching: it is {:.0}% of the busiest core's load, in handlers that more machines could share.",
                (1.0 - delivery) * 100.0
            ),
        }
    }

    /// What stands in for what the project does not say.
    pub fn assumptions(&self) -> Vec<String> {
        let streams = &self.analysis.streams.list;
        let names = |is_meant: &dyn Fn(&Stream) -> bool| {
            let names: Vec<&str> =
                streams.iter().filter(|stream| is_meant(stream)).map(|stream| stream.name()).collect();
            (!names.is_empty()).then(|| some_of(&names))
        };
        let implied = names(&|_| self.project.data.streams.is_empty());
        let (stats, flows) = (&self.project.stats, |stream: &Stream| stream.spec.kind != StreamKind::Reference);
        let unrated =
            names(&|stream| flows(stream) && stream.spec.rate.is_none() && !stats.rates.contains_key(stream.name()));
        let unspread = names(&|stream| {
            flows(stream) && stream.spec.shares == Default::default() && !stats.shares.contains_key(stream.name())
        });
        let machines =
            self.project.cluster.machines.is_empty().then(|| count(self.problem.machines.len(), "equal machine"));
        let sentences = [
            implied.map(|names| format!("What rules read and none inserts is taken to come from outside: {names}.")),
            unrated.map(|names| format!("No rate is given for {names}, so 1 event a second is assumed.")),
            unspread.map(|names| {
                format!("Nothing is known of the values in {names}, so half the events are taken to pass a threshold, and a tenth an equality.")
            }),
            machines.map(|machines| format!("No machines are given, so the plan is for {machines} of one core.")),
        ];
        sentences.into_iter().flatten().collect()
    }
}
