//! What is stored of a project beside its document.

use std::rc::Rc;

use cep_planner::app::protocol::Document;
use serde::{Deserialize, Serialize};

/// The version of a stored [`Header`] and [`Document`] that this page writes, and the latest that it reads.
pub const FORMAT: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    pub id: String,
    pub name: String,
    /// The example that it started as.
    pub example: Option<String>,
    /// Counts the saves, so that one tab never writes over another's.
    pub version: u32,
    /// In milliseconds since 1970.
    pub saved_at: f64,
}

impl Header {
    /// With a number after the name, if one of `others` has it.
    pub fn new(name: &str, example: Option<String>, others: &[Header]) -> Self {
        let names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
        let name = names.into_iter().find(|name| others.iter().all(|other| other.name != *name)).unwrap_or_default();
        let id = format!("{:016x}", getrandom::u64().expect("every browser draws random numbers"));
        Self { format: FORMAT, id, name, example, ..Self::default() }
    }
}

pub type Project = (Header, Rc<Document>);
