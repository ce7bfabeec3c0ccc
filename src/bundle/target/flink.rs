//! The translator for Flink.

use askama::Template;

use super::{Host, Translator};
use crate::bundle::names::{Bolt, streams};
use crate::escape::quoted;

#[derive(Template)]
#[template(path = "flink/PlanTopology.java", escape = "none")]
struct Topology<'a> {
    bolts: &'a [Bolt<'a>],
}

#[derive(Template)]
#[template(path = "flink/host.yaml", escape = "none")]
struct TaskManager<'a> {
    host: &'a Host<'a>,
}

impl TaskManager<'_> {
    /// Flink takes a tenth for the JVM, a tenth of the rest for the network, and 512 MB for its own use.
    fn process_mb(&self) -> u32 {
        self.host.offer_mb / 4 * 5 + 640
    }
}

pub static TRANSLATOR: Translator = Translator {
    name: "Flink",
    job: "job",
    adapter: "flink",
    topology: |bolts| Topology { bolts }.to_string(),
    pom: include_str!("../../../assets/runtime/flink/pom.xml"),
    settings: include_str!("../../../assets/bundle/flink/settings.properties"),
    cluster_steps: include_str!("../../../assets/bundle/flink/cluster.md"),
    packaging: "deploy handover",
    jar_property: "cep.jar",
    client_folder: "",
    hosts: "deploy/taskmanagers",
    host: |host| TaskManager { host }.to_string(),
    tag_prefix: "cep-",
    unfit: &['/', '.'],
    files: &[],
};
