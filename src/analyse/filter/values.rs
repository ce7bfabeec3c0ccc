//! Sets of values that one field may have.

use std::cmp::Ordering;
use std::collections::BTreeSet;

/// An end of a range; never NaN or −0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut(pub f64);

impl Eq for Cut {}

impl Ord for Cut {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Cut {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Null, NaN and −0 are in every set, even an empty one: the router sends them wherever the field is tested.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Values {
    /// Texts, the names of an enum's constants, or `true` and `false`.
    Among(BTreeSet<String>),
    Except(BTreeSet<String>),
    /// Each from its first cut to just below its second; sorted and apart.
    Ranges(Vec<(Cut, Cut)>),
}

impl Values {
    pub fn text(text: &str) -> Self {
        Self::Among(BTreeSet::from([text.to_owned()]))
    }

    pub fn range(from: f64, below: f64) -> Self {
        Self::Ranges(vec![(Cut(from + 0.0), Cut(below + 0.0))])
    }

    pub fn complement(&self) -> Self {
        match self {
            Self::Among(texts) => Self::Except(texts.clone()),
            Self::Except(texts) => Self::Among(texts.clone()),
            Self::Ranges(ranges) => {
                let starts = std::iter::once(Cut(f64::NEG_INFINITY)).chain(ranges.iter().map(|range| range.1));
                let ends = ranges.iter().map(|range| range.0).chain([Cut(f64::INFINITY)]);
                Self::Ranges(starts.zip(ends).filter(|(from, below)| from < below).collect())
            }
        }
    }

    /// The sets are of one field, so all hold numbers or none does.
    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut among, mut except, mut ranges) = (BTreeSet::new(), None::<BTreeSet<String>>, None::<Vec<_>>);
        for set in sets {
            match set {
                Self::Among(texts) => among.extend(texts.iter().cloned()),
                Self::Except(texts) => except = Some(except.map_or_else(|| texts.clone(), |left| &left & texts)),
                Self::Ranges(more) => ranges.get_or_insert_default().extend_from_slice(more),
            }
        }
        let Some(mut ranges) = ranges else {
            return except.map(|except| Self::Except(&except - &among)).unwrap_or(Self::Among(among));
        };
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        Self::Ranges(ranges)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self::union([&self.complement(), &other.complement()]).complement()
    }

    pub fn is_everything(&self) -> bool {
        match self {
            Self::Among(_) => false,
            Self::Except(texts) => texts.is_empty(),
            Self::Ranges(ranges) => *ranges == [(Cut(f64::NEG_INFINITY), Cut(f64::INFINITY))],
        }
    }
}
