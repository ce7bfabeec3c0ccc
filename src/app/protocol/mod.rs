//! The messages between the page and its worker.

mod document;
mod excerpt;
mod findings;
mod questions;

pub use document::*;
pub use excerpt::*;
pub use findings::*;
pub use questions::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

/// The worker's first message. Any other plain string says why it cannot go on.
pub const READY: &str = "ready";

/// Counts the changes to the document, so that a finding about an earlier one is known as such.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision(pub u32);

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Takes the place of any work under way. A plan is compared only with the last one of the same `project`.
    Plan { revision: Revision, project: u32, document: Document },
    /// Ends the work, with the best plan so far as its result.
    Cancel,
    /// The number comes back with the answer.
    Ask(u32, Question),
    /// Plans the first example, for the site's build.
    Showcase,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    About(Revision, Box<Finding>),
    Answer(u32, Result<Encoded, String>),
}

/// A value whose type depends on the question.
#[derive(Serialize, Deserialize)]
pub struct Encoded(#[serde(with = "serde_wasm_bindgen::preserve")] pub JsValue);

/// As plain objects, which JSON can hold too.
pub fn encode(message: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    message.serialize(&serializer).expect("every message has a form in JavaScript")
}

pub fn decode<T: DeserializeOwned>(value: JsValue) -> Result<T, String> {
    serde_wasm_bindgen::from_value(value).map_err(|error| format!("a message could not be read: {error}"))
}
