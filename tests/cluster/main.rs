//! Packaged bundles on real servers: ZooKeeper, Nimbus, two supervisors or Flink's own, and a Kafka broker. Starting them takes long,
//! so a test puts many claims to one cluster.

#[path = "../common/mod.rs"]
mod common;
#[path = "../page/drive/mod.rs"]
mod drive;

mod avro;
mod balancing;
mod deployed;
mod faults;
mod feeder;
mod flink;
mod grid;
mod hosts;
mod namespace;
mod operating;
mod recovering;
mod released;
mod seeded;
mod servers;
mod small;
mod soak;
mod topics;
mod watched;
