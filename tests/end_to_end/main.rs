//! From a project to detections, through the real binary, Maven, Storm and Drools. A bundle takes many seconds to
//! build and run, so each test puts several claims to one.

#[path = "../common/mod.rs"]
mod common;

mod applications;
mod car_trip;
mod examples;
mod failures;
mod hostile_text;
mod inference;
mod libraries;
mod thresholds;
mod type_declarations;
mod unpacking;
