//! The translator for Flink.

use askama::Template;

use super::{Host, Operator, Translator};

#[derive(Template)]
#[template(path = "flink/PlanTopology.java", escape = "none")]
struct Topology<'a> {
    bolts: &'a [Operator<'a>],
}

#[derive(Template)]
#[template(path = "flink/host.yaml", escape = "none")]
struct TaskManager<'a> {
    machine: &'a str,
    tag: &'a str,
    offer_mb: u32,
}

pub static TRANSLATOR: Translator = Translator {
    name: "Flink",
    job: "job",
    adapter: "flink",
    topology: |bolts| Topology { bolts }.to_string(),
    pom: include_str!("../../../assets/runtime/flink/pom.xml"),
    settings: include_str!("../../../assets/bundle/flink/settings.properties"),
    cluster_steps: include_str!("../../../assets/bundle/flink/cluster.md"),
    packaging: "deploy",
    jar_property: "cep.jar",
    client_folder: "",
    hosts: "deploy/taskmanagers",
    host: |Host { machine, tag, offer_mb }| TaskManager { machine, tag, offer_mb: *offer_mb }.to_string(),
    tag_prefix: "cep-",
    unfit: &['/', '.'],
    files: &[],
};
