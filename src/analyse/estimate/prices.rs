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
    /// Facts and partial matches that a join files under their key, and takes out again.
    pub filed: f64,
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
    tests: 0.05e-6,
    pairs: 0.04e-6,
    partial: 0.076e-6,
    filed: 0.61e-6,
    timers: 0.26e-6,
    gathered: 0.33e-6,
    firings: 1.96e-6,
    inserts: 0.3e-6,
};

/// Seconds to deliver an event, besides those for its fields.
pub const EVENT: f64 = 0.85e-6;
/// For each field of a class that has only such types, whose records are read in one pass.
pub const FLAT_FIELD: f64 = 0.05e-6;
pub const FLAT_TYPES: [&str; 9] =
    ["String", "long", "Long", "int", "Integer", "double", "Double", "boolean", "Boolean"];
/// For each field of any other class.
pub const FIELD: f64 = 0.2e-6;
/// More fields have not been measured.
pub const MOST_FIELDS: usize = 10;

/// Up to so many facts fit a core's cache. From ten times as many, all takes longer by this share.
const CACHED_FACTS: f64 = 5000.0;
const UNCACHED: f64 = 0.35;

/// The factor on the prices of steps and deliveries, in a project that holds so many facts.
pub fn cache_factor(facts: f64) -> f64 {
    1.0 + UNCACHED * libm::log10(facts / CACHED_FACTS).clamp(0.0, 1.0)
}

/// Seconds to read an event, to check it and to send it on.
pub const READING: f64 = 3.0e-6;
/// The same for a topic's JSON record that is read in one pass, with room for Kafka's client.
pub const FLAT_READING: f64 = 1.5e-6;
/// Seconds of the sink for a detection.
pub const WRITING: f64 = 0.4e-6;

/// Seconds to make a session and to dispose of it.
pub const FRESH_SESSION: f64 = 40e-6;

impl Steps {
    pub fn named(self) -> [(&'static str, f64); 8] {
        let Self { tests, pairs, partial, filed, timers, gathered, firings, inserts } = self;
        [
            ("tests", tests),
            ("pairs", pairs),
            ("partial", partial),
            ("filed", filed),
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
