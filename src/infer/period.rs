//! The time that a file covers.

#[derive(Clone, Copy, Default)]
pub struct Period {
    /// The first time, the last, and that of the latest record.
    times: Option<(i64, i64, i64)>,
    steps: u64,
    /// The most milliseconds by which a record has come after a newer one.
    pub lateness: i64,
}

impl Period {
    pub fn note(&mut self, time: i64) {
        let (first, last, previous) = self.times.unwrap_or((time, time, time));
        self.steps += u64::from(time != previous);
        self.lateness = self.lateness.max(last.saturating_sub(time));
        self.times = Some((first.min(time), last.max(time), time));
    }

    pub fn first(self) -> Option<i64> {
        self.times.map(|(first, ..)| first)
    }

    pub fn last(self) -> Option<i64> {
        self.times.map(|(_, last, _)| last)
    }

    /// Its numbers were read as seconds, and turn out to be milliseconds.
    pub fn shrink(&mut self) {
        self.lateness /= 1000;
        self.times = self.times.map(|(first, last, latest)| (first / 1000, last / 1000, latest / 1000));
    }

    /// The seconds that the periods cover together. Each lasts one average step past its last time, so that sixty
    /// rows a second apart make a minute.
    pub fn seconds(periods: impl Iterator<Item = Self>) -> f64 {
        let spans = periods.filter_map(|period| {
            let (first, last) = period.times.map(|(first, last, _)| (first as f64, last as f64))?;
            Some((first, last + (last - first) / period.steps.max(1) as f64))
        });
        let mut spans: Vec<(f64, f64)> = spans.collect();
        spans.sort_by(|one, other| one.0.total_cmp(&other.0));
        let add = |(sum, reached): (f64, f64), (from, to): (f64, f64)| {
            (sum + (to - from.max(reached)).max(0.0), to.max(reached))
        };
        spans.into_iter().fold((0.0, f64::MIN), add).0 / 1000.0
    }
}
