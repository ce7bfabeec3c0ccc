//! What Drools and the runtime do for a rule, and what each kind of step costs.

/// A figure for each kind of step: how many a rule takes a second, or how long one takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steps {
    /// Facts held against a pattern's own tests. Drools looks up a constant that a field must equal.
    pub tests: f64,
    /// Pairs that a join looks at. Only a key spares it some: it passes over those that are too far apart in time.
    pub pairs: f64,
    /// Partial matches made, the complete ones aside.
    pub partial: f64,
    /// Facts that enter a window, and matches that wait for an absence.
    pub timers: f64,
    /// Facts added to an `accumulate` or a `collect`.
    pub gathered: f64,
    /// Each with its detection.
    pub firings: f64,
    pub inserts: f64,
}

/// Seconds of a reference core, as `cargo bench --bench storm -- fit` fits them.
pub const SECONDS: Steps = Steps {
    tests: 0.26e-6,
    pairs: 0.018e-6,
    partial: 0.56e-6,
    timers: 1.8e-6,
    gathered: 0.42e-6,
    firings: 2.9e-6,
    inserts: 1.6e-6,
};

/// Seconds to deliver each field of an event, and the numbers of fields between which that was seen to hold.
pub const FIELD: f64 = 0.65e-6;
pub const FIELDS: (usize, usize) = (2, 10);

/// Seconds to read an event, to check it and to send it on.
pub const READING: f64 = 3.0e-6;
/// Seconds of the sink for a detection.
pub const WRITING: f64 = 0.8e-6;

/// Seconds to make a session and to dispose of it.
pub const FRESH_SESSION: f64 = 40e-6;

impl Steps {
    pub fn named(self) -> [(&'static str, f64); 7] {
        let Self { tests, pairs, partial, timers, gathered, firings, inserts } = self;
        [
            ("tests", tests),
            ("pairs", pairs),
            ("partial", partial),
            ("timers", timers),
            ("gathered", gathered),
            ("firings", firings),
            ("inserts", inserts),
        ]
    }

    /// The share of a reference core that they take.
    pub fn work(self) -> f64 {
        self.named().iter().zip(SECONDS.named()).map(|((_, count), (_, seconds))| count * seconds).sum()
    }

    /// The same, but for the firings and what they insert.
    pub fn matching(self) -> f64 {
        Self { firings: 0.0, inserts: 0.0, ..self }.work()
    }
}
