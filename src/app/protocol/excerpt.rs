//! A long list, of which the page reads only as much as the user asks for.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::decode;

/// How many more items each request for more shows.
pub const PIECE: usize = 200;
const MOST_PIECES: usize = 25;

/// The start of a long list, with the length of the whole.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Excerpt<T> {
    pub items: Vec<T>,
    pub total: usize,
    /// What follows, in pieces of JSON.
    #[serde(default)]
    pub rest: Vec<String>,
}

impl<T: Serialize> Excerpt<T> {
    pub fn of<S>(all: impl IntoIterator<Item = S>, most: usize, show: impl FnMut(S) -> T) -> Self {
        let mut all = all.into_iter().fuse();
        let mut items: Vec<T> = all.by_ref().take(most + MOST_PIECES * PIECE).map(show).collect();
        let (total, rest) = (items.len() + all.count(), items.split_off(most.min(items.len())));
        let written = |piece| serde_json::to_string(piece).expect("every item has a form in JSON");
        Self { items, total, rest: rest.chunks(PIECE).map(written).collect() }
    }
}

impl<T: DeserializeOwned> Excerpt<T> {
    /// The items of so many of the pieces that follow.
    pub fn further(&self, pieces: usize) -> Vec<T> {
        let read = |piece: &String| decode::<Vec<T>>(js_sys::JSON::parse(piece).ok()?).ok();
        self.rest.iter().take(pieces).filter_map(read).flatten().collect()
    }
}
