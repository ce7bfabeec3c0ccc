//! The translator for Storm.

use askama::Template;

use super::{Host, Operator, Translator};

#[derive(Template)]
#[template(path = "storm/PlanTopology.java", escape = "none")]
struct Topology<'a> {
    bolts: &'a [Operator<'a>],
}

#[derive(Template)]
#[template(path = "storm/host.yaml", escape = "none")]
struct Supervisor<'a> {
    machine: &'a str,
    tag: &'a str,
    offer_mb: Option<u32>,
}

/// What a supervisor offers unless it is told more.
const DEFAULT_OFFER_MB: u32 = 4096;

pub static TRANSLATOR: Translator = Translator {
    name: "Storm",
    job: "topology",
    adapter: "storm",
    topology: |bolts| Topology { bolts }.to_string(),
    pom: include_str!("../../../assets/runtime/storm/pom.xml"),
    settings: include_str!("../../../assets/bundle/storm/settings.properties"),
    cluster_steps: include_str!("../../../assets/bundle/storm/cluster.md"),
    packaging: "deploy handover",
    jar_property: "storm.jar",
    client_folder: "${STORM_CONF_DIR:-${HOME:-}/.storm}",
    hosts: "deploy/supervisors",
    host: |Host { machine, tag, offer_mb }| {
        Supervisor { machine, tag, offer_mb: Some(*offer_mb).filter(|&mb| mb > DEFAULT_OFFER_MB) }.to_string()
    },
    tag_prefix: "cep.",
    unfit: &['/'],
    files: &[("deploy/nimbus.yaml", include_str!("../../../assets/bundle/storm/nimbus.yaml"))],
};
