//! What a bundle needs on a real cluster: host tags, heaps and topics, and the lines for each host.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::names::{self, Bolt};
use super::target::{self, Translator};
use super::{Bundle, RESOURCES};
use crate::analyse::Analysis;
use crate::plan::{self, Plan};
use crate::project::data::{Data, StreamKind};

/// For Drools, the engine's queues and the compiling of rules, in each bolt.
const BOLT_MB: f64 = 256.0;
/// A collector needs room beside what is alive, and the prediction may be low.
const HEADROOM: f64 = 2.0;
/// Memory that grows without end has no right size; this at least makes it last.
const UNBOUNDED_MB: f64 = 1024.0;
/// Storm counts megabytes in an `int`, and no host has this many.
const MOST_MB: f64 = 999_999.0;
/// For a reader and the sink, on whichever machine they are put.
const SPARE_MB: u32 = 1024;
/// For each reader that the plan places.
const READER_MB: u32 = 384;

/// `deploy.json`.
#[derive(Serialize)]
struct Needs<'a> {
    format: u32,
    engine: &'a str,
    machines: Vec<Host<'a>>,
    /// The machine of each; empty if one runs beside the sink.
    readers: Vec<&'a str>,
    /// That of the sink, if the readers are placed. Otherwise it is the first with rules.
    home: Option<&'a str>,
    streams: Vec<Stream<'a>>,
    lateness_ms: Option<i64>,
}

#[derive(Serialize)]
struct Host<'a> {
    name: &'a str,
    #[serde(rename = "pin")]
    tag: String,
    file: String,
    heap_mb: u32,
    bolts: BTreeSet<&'a str>,
}

#[derive(Serialize)]
struct Stream<'a> {
    name: &'a str,
    topic: Option<&'a str>,
    reference: bool,
    live: bool,
}

pub fn write(bundle: &mut Bundle, engine: &Translator, data: &Data, analysis: &Analysis, plan: &Plan, bolts: &[Bolt]) {
    let files: Vec<String> =
        plan.machines.iter().map(|machine| machine.name.replace(engine.unfit, "_") + ".yaml").collect();
    let (mut machines, mut by_machine) = (Vec::new(), BTreeMap::<&String, BTreeSet<&str>>::new());
    bolts.iter().for_each(|bolt| _ = by_machine.entry(&bolt.machine.name).or_default().insert(&bolt.id));
    let placed = plan.throughput.readers.iter().filter(|_| plan.throughput.spread);
    let readers: Vec<&str> = placed.map(|reader| reader.machine.as_str()).collect();
    let home = plan.throughput.spread.then_some(plan.throughput.sink.machine.as_str());
    for (machine, file) in plan.machines.iter().zip(names::plain_paths(files.iter())) {
        let bolts = by_machine.remove(&machine.name).unwrap_or_default();
        let host = Host {
            name: &machine.name,
            tag: format!("{}{}", engine.tag_prefix, file.strip_suffix(".yaml").unwrap_or(&file)),
            file: format!("{}/{file}", engine.hosts),
            heap_mb: heap_mb(machine, bolts.len()),
            bolts,
        };
        let reading = readers.iter().filter(|&&name| name == host.name).count() as u32;
        let offer_mb = host.heap_mb + SPARE_MB + reading * READER_MB;
        let lines = target::Host { machine: host.name, tag: &host.tag, offer_mb };
        // A machine without rules gets its lines too, so that a later plan can use it.
        bundle.add(&host.file, (engine.host)(&lines) + "\n");
        machines.extend((!host.bolts.is_empty() || reading > 0 || home == Some(host.name)).then_some(host));
    }
    let read: BTreeSet<&str> = plan.edges.iter().map(|edge| edge.stream.as_str()).collect();
    let streams = analysis.streams.list.iter().filter(|stream| read.contains(stream.name())).map(|stream| Stream {
        name: stream.name(),
        topic: stream.spec.topic.as_deref(),
        reference: stream.spec.kind == StreamKind::Reference,
        live: stream.spec.is_live,
    });
    let needs = Needs {
        format: 1,
        engine: engine.adapter,
        machines,
        readers,
        home,
        streams: streams.collect(),
        lateness_ms: data.lateness,
    };
    bundle.add(&format!("{RESOURCES}/deploy.json"), plan::json(&needs));
    bundle.add(&format!("{RESOURCES}/plan.json"), plan.to_json());
    engine.files.iter().for_each(|&(path, text)| bundle.add(path, text.to_owned()));
}

fn heap_mb(machine: &plan::Machine, bolts: usize) -> u32 {
    let state = (machine.memory_mb * HEADROOM).max(if machine.unbounded { UNBOUNDED_MB } else { 0.0 });
    (bolts as f64 * BOLT_MB + state).ceil().min(MOST_MB) as u32
}
