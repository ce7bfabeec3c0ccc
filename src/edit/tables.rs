//! Streams and machines as the rows of tables, whose cells the edits change.

use serde::{Deserialize, Serialize};

use super::cells::list_text;
use crate::analyse::Analysis;
use crate::analyse::streams::Stream;
use crate::drl::duration;
use crate::plan::ASSUMED_MACHINES;
use crate::project::Project;
use crate::project::cluster::equal_machines;
use crate::project::data::StreamKind;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tables {
    pub streams: Vec<StreamRow>,
    pub machines: Vec<MachineRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StreamRow {
    pub name: String,
    pub class: String,
    pub kind: StreamKind,
    pub rate: f64,
    /// The rate in `stats.json`, which plans use instead.
    pub measured: Option<f64>,
    pub time: Option<String>,
    /// Its fields, with commas between them.
    pub key: String,
    pub entry_point: Option<String>,
    pub retain: Option<String>,
    pub is_live: bool,
    pub decoder: Option<String>,
    /// No file gives its rate.
    pub is_assumed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MachineRow {
    pub name: String,
    pub cores: usize,
    pub speed: f64,
    pub memory_mb: Option<f64>,
    /// No file names any machine.
    pub is_assumed: bool,
}

pub fn tables(project: &Project, analysis: &Analysis) -> Tables {
    let stream = |stream: &Stream| StreamRow {
        name: stream.name().to_owned(),
        class: stream.class_name.clone(),
        kind: stream.spec.kind,
        rate: stream.rate,
        measured: project.stats.rates.get(stream.name()).copied(),
        time: stream.time.clone(),
        key: list_text(stream.spec.key.iter().map(|key| &*key.text)),
        entry_point: stream.spec.entry_point.clone(),
        retain: stream.spec.retain.map(duration::format),
        is_live: stream.spec.is_live,
        decoder: stream.spec.decoder.as_ref().map(|class| class.text.clone()),
        is_assumed: stream.spec.rate.is_none() && stream.spec.kind != StreamKind::Reference,
    };
    let is_assumed = project.cluster.machines.is_empty();
    let machines = if is_assumed { equal_machines(ASSUMED_MACHINES) } else { project.cluster.machines.clone() };
    let machines = machines.into_iter().map(|machine| MachineRow {
        name: machine.name,
        cores: machine.cores,
        speed: machine.speed,
        memory_mb: machine.memory_mb,
        is_assumed,
    });
    Tables { streams: analysis.streams.list.iter().map(stream).collect(), machines: machines.collect() }
}
