//! The translator for Storm.

use askama::Template;

use super::{Host, Translator};
use crate::bundle::names::{Bolt, streams};
use crate::escape::quoted;

#[derive(Template)]
#[template(path = "storm/PlanTopology.java", escape = "none")]
struct Topology<'a> {
    bolts: &'a [Bolt<'a>],
}

#[derive(Template)]
#[template(path = "storm/host.yaml", escape = "none")]
struct Supervisor<'a> {
    host: &'a Host<'a>,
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
    host: |host| Supervisor { host }.to_string(),
    tag_prefix: "cep.",
    unfit: &['/'],
    files: &[("deploy/nimbus.yaml", include_str!("../../../assets/bundle/storm/nimbus.yaml"))],
};
