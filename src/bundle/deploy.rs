//! What a bundle needs on a real cluster: pins, heaps and topics, and the lines for Nimbus and each supervisor.

use std::collections::BTreeSet;

use askama::Template;
use serde::Serialize;

use super::names::{self, Bolt};
use super::{Bundle, RESOURCES};
use crate::analyse::Analysis;
use crate::escape::quoted;
use crate::plan::{self, Plan};
use crate::project::data::StreamKind;

/// For Drools, Storm's queues and the compiling of rules, in each bolt.
const BOLT_MB: f64 = 256.0;
/// A collector needs room beside what is alive, and the prediction may be low.
const HEADROOM: f64 = 2.0;
/// Memory that grows without end has no right size; this at least makes it last.
const UNBOUNDED_MB: f64 = 1024.0;
/// Storm counts megabytes in an `int`, and no host has this many.
const MOST_MB: f64 = 999_999.0;
/// What a supervisor offers unless it is told more.
const DEFAULT_OFFER_MB: u32 = 4096;
/// For the readers and the sink, on whichever machine they are put.
const SPARE_MB: u32 = 1024;

/// `deploy.json`.
#[derive(Serialize)]
struct Needs<'a> {
    format: u32,
    machines: Vec<Host<'a>>,
    streams: Vec<Stream<'a>>,
}

#[derive(Serialize)]
struct Host<'a> {
    name: &'a str,
    pin: String,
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

#[derive(Template)]
#[template(path = "supervisor.yaml", escape = "none")]
struct Supervisor<'a> {
    machine: String,
    pin: &'a str,
    offer_mb: Option<u32>,
}

pub fn write(bundle: &mut Bundle, analysis: &Analysis, plan: &Plan, bolts: &[Bolt]) {
    let files: Vec<String> = plan.machines.iter().map(|machine| machine.name.replace('/', "_") + ".yaml").collect();
    let mut machines = Vec::new();
    for (machine, file) in plan.machines.iter().zip(names::plain_paths(files.iter())) {
        let own = bolts.iter().filter(|bolt| bolt.machine.name == machine.name);
        let bolts: BTreeSet<&str> = own.map(|bolt| bolt.id.as_str()).collect();
        let host = Host {
            name: &machine.name,
            pin: format!("cep.{}", file.strip_suffix(".yaml").unwrap_or(&file)),
            file: format!("deploy/supervisors/{file}"),
            heap_mb: heap_mb(machine, bolts.len()),
            bolts,
        };
        let offer_mb = Some(host.heap_mb + SPARE_MB).filter(|&mb| mb > DEFAULT_OFFER_MB);
        // A machine without rules gets its lines too, so that a later plan can use it.
        bundle.add(&host.file, format!("{}\n", Supervisor { machine: quoted(host.name), pin: &host.pin, offer_mb }));
        machines.extend((!host.bolts.is_empty()).then_some(host));
    }
    let read: BTreeSet<&str> = plan.edges.iter().map(|edge| edge.stream.as_str()).collect();
    let streams = analysis.streams.list.iter().filter(|stream| read.contains(stream.name())).map(|stream| Stream {
        name: stream.name(),
        topic: stream.spec.topic.as_deref(),
        reference: stream.spec.kind == StreamKind::Reference,
        live: stream.spec.is_live,
    });
    let needs = Needs { format: 1, machines, streams: streams.collect() };
    bundle.add(&format!("{RESOURCES}/deploy.json"), plan::json(&needs));
    bundle.add(&format!("{RESOURCES}/plan.json"), plan.to_json());
    bundle.add("deploy/nimbus.yaml", include_str!("../../assets/bundle/nimbus.yaml").to_owned());
    bundle.add("deploy/example.properties", include_str!("../../assets/bundle/example.properties").to_owned());
}

fn heap_mb(machine: &plan::Machine, bolts: usize) -> u32 {
    let state = (machine.memory_mb * HEADROOM).max(if machine.unbounded { UNBOUNDED_MB } else { 0.0 });
    (bolts as f64 * BOLT_MB + state).ceil().min(MOST_MB) as u32
}
