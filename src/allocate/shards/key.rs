//! How the keys of events fall into shards.

use crate::allocate::SliceId;

/// Each shard is a Drools session, with its own memory and clock.
pub const MOST_SHARDS: usize = 1024;

/// An index into [`crate::allocate::Problem::keys`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyId(pub usize);

/// Handlers with the same key may share their shards.
#[derive(Clone, Debug, Default)]
pub struct Key {
    pub name: String,
    /// The streams that every shard gets whole.
    pub copied: Vec<SliceId>,
    /// Values with their shares of the events, which add up to at most 1. The other values are taken to spread evenly.
    pub known: Vec<(String, f64)>,
    pub distinct: Option<usize>,
    /// The user asks for shards, whether or not they pay.
    pub is_insisted: bool,
    /// The number of those shards, where that is settled too.
    pub count: Option<usize>,
}

impl Key {
    /// The share of the events that each shard gets.
    pub fn shares(&self, count: usize) -> Vec<f64> {
        let rest = (1.0 - self.known.iter().map(|known| known.1).sum::<f64>()).max(0.0);
        let mut shares = vec![rest / count as f64; count];
        self.known.iter().for_each(|(value, share)| shares[shard_of(value, count)] += share);
        shares
    }

    pub fn hottest(&self) -> Option<&(String, f64)> {
        self.known.iter().min_by(|a, b| b.1.total_cmp(&a.1))
    }

    pub fn most_shards(&self) -> usize {
        self.distinct.map_or(MOST_SHARDS, |distinct| distinct.clamp(1, MOST_SHARDS))
    }

    /// However many shards there are, one gets this share of the events.
    pub fn least_share(&self) -> f64 {
        self.hottest().map_or(0.0, |hottest| hottest.1).max(1.0 / self.most_shards() as f64)
    }
}

/// Java's hash of the key's text, mixed as in MurmurHash3, and cut into equal ranges. The runtime does the same.
pub fn shard_of(key: &str, count: usize) -> usize {
    let mut hash = key.encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(u32::from(unit)));
    hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
    hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
    ((u64::from(hash ^ (hash >> 16)) * count as u64) >> 32) as usize
}
