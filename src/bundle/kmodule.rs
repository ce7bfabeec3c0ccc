//! What the manifest passes on from `kmodule.xml`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::fingerprint::Digest;
use crate::project::BaseSettings;
use crate::source::Word;

type Texts<'a> = BTreeMap<&'a str, &'a str>;

#[derive(Default, PartialEq, Serialize)]
pub struct Kmodule<'a> {
    properties: Texts<'a>,
    calendars: Texts<'a>,
    channels: Texts<'a>,
    named_calendars: Vec<&'a str>,
}

impl<'a> Kmodule<'a> {
    pub fn of(BaseSettings { kmodule, .. }: &'a BaseSettings) -> Option<Self> {
        let texts = |words: &'a BTreeMap<String, Word>| words.iter().map(|(key, word)| (&**key, &*word.text));
        let own = Self {
            properties: texts(&kmodule.properties).collect(),
            calendars: texts(&kmodule.calendars).collect(),
            channels: texts(&kmodule.channels).collect(),
            named_calendars: kmodule.named_calendars.keys().map(String::as_str).collect(),
        };
        (own != Self::default()).then_some(own)
    }

    /// Adds nothing where none of it bears on a session's state.
    pub fn add_to(digest: &mut Digest, settings: &'a BaseSettings) {
        let Some(Self { properties, mut calendars, .. }) = Self::of(settings) else { return };
        calendars.retain(|name, _| settings.kmodule.named_calendars.contains_key(*name));
        if !properties.is_empty() || !calendars.is_empty() {
            digest.add(&(properties, calendars));
        }
    }
}
