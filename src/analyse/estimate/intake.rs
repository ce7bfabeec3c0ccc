//! What it takes to read events and to deliver them, before any rule sees them.

use std::collections::{BTreeMap, BTreeSet};

use super::prices::{EVENT, FIELD, FLAT_FIELD, FLAT_READING, FLAT_TYPES, MOST_FIELDS, READING};
use super::supply::Supply;
use crate::allocate::{DELIVERY_SECONDS, Topic};
use crate::analyse::merge::Analysis;
use crate::analyse::streams::Stream;
use crate::project::data::StreamKind;

impl Analysis {
    pub(super) fn delivery(&self, supplies: &[Supply], factor: f64) -> Option<f64> {
        self.mean(supplies, |stream| match self.fields(stream) {
            None => DELIVERY_SECONDS,
            Some((count, is_flat)) => {
                factor * (EVENT + if is_flat { FLAT_FIELD } else { FIELD } * count.min(MOST_FIELDS) as f64)
            }
        })
    }

    /// Files may be CSV, but a topic's records are JSON unless a class of the user's reads them.
    pub(super) fn reading(&self, supplies: &[Supply]) -> Option<f64> {
        self.mean(supplies, |stream| {
            let is_on_topic = stream.spec.topic.is_some() || stream.spec.partitions.is_some();
            let is_json = is_on_topic && stream.decoder.is_none() && stream.deserializer.is_none();
            let is_small_and_flat = self.fields(stream).is_some_and(|(count, is_flat)| is_flat && count <= MOST_FIELDS);
            if is_json && is_small_and_flat && stream.spec.kind == StreamKind::Events { FLAT_READING } else { READING }
        })
    }

    /// How many its class has, and whether all are of the flat types. `None` if the class is unknown.
    fn fields(&self, stream: &Stream) -> Option<(usize, bool)> {
        let types = &self.bases[stream.base].types;
        let fields = || types.fields(stream.facts.class).map(|(_, field)| field).filter(|field| !field.is_static);
        let is_flat = fields().all(|field| FLAT_TYPES.contains(&types.simple_name(field.class)));
        Some((fields().count(), is_flat)).filter(|&(count, _)| count > 0 || stream.declares_class)
    }

    /// Over all events, since the allocator has one price for them.
    fn mean(&self, supplies: &[Supply], seconds: impl Fn(&Stream) -> f64) -> Option<f64> {
        let weighed = self.streams.list.iter().zip(supplies).map(|(stream, supply)| supply.rate * seconds(stream));
        Some(weighed.sum::<f64>() / supplies.iter().map(|supply| supply.rate).sum::<f64>())
            .filter(|mean| mean.is_normal())
    }

    /// Those with events that some rule reads, by name. A reader also has to pass over the other streams in them.
    pub(super) fn topics(&self, supplies: &[Supply]) -> Vec<Topic> {
        let read: BTreeSet<usize> = self.rules.iter().flat_map(|rule| &rule.streams).map(|stream| stream.0).collect();
        let mut topics = BTreeMap::<&str, (Topic, bool)>::new();
        for (id, stream) in self.streams.list.iter().enumerate() {
            let spec = &stream.spec;
            if spec.kind != StreamKind::Reference || spec.is_live {
                let name = spec.topic.as_deref().unwrap_or(stream.name());
                let (topic, is_read) = topics.entry(name).or_insert((Topic { rate: 0.0, partitions: None }, false));
                *topic =
                    Topic { rate: topic.rate + supplies[id].rate, partitions: topic.partitions.max(spec.partitions) };
                *is_read |= read.contains(&id);
            }
        }
        topics.into_values().filter_map(|(topic, is_read)| is_read.then_some(topic)).collect()
    }
}
