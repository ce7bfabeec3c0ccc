//! How many partial matches a rule makes and keeps, pattern by pattern in the written order.
//!
//! A new match comes from a new partial match meeting a kept fact, or from a new fact meeting a kept partial match.
//! For streams of latest values this is Σ (r₁ + … + rⱼ) p₁ … pⱼ.

use super::pass::{self, EVEN, Tests};
use super::prices::Steps;
use super::supply::{Supplies, Supply};
use crate::analyse::rules::RuleId;
use crate::analyse::streams::streams_named;
use crate::drl::code::Expr;
use crate::drl::duration;
use crate::drl::syntax::{Comparison, Condition, Pattern, RuleBody, Window};
use crate::project::shares::Shares;

/// Joins multiply, and a product of many must stay finite.
const MOST: f64 = 1e12;
/// However the counts come out, a timed `not` or `exists` holds this often, since they may rest on assumptions.
const LEAST_CHANCE: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    /// A second.
    pub steps: Steps,
    /// Partial matches alive at a time.
    pub kept: f64,
}

#[derive(Clone, Copy)]
struct Matches {
    /// New ones a second.
    flow: f64,
    /// Those that something new can match at a time.
    stock: f64,
    /// Those and the ones that are too old for that, but have not expired.
    held: f64,
}

impl Matches {
    fn times(self, chance: f64) -> Self {
        Self { flow: self.flow * chance, stock: self.stock * chance, held: self.held * chance }
    }
}

pub fn estimate(supplies: &Supplies, rule: RuleId) -> Estimate {
    let bodies = supplies.base.rules[rule.0].ancestors.iter().rev().chain([&rule]).map(|own| supplies.bodies[own.0]);
    let mut walk = Walk {
        supplies,
        rule,
        made: 0.0,
        kept: 0.0,
        woken: 0.0,
        arrivals: 0.0,
        timed: 0,
        has_session_key: false,
        steps: Steps::default(),
    };
    let last = bodies.fold(Matches { flow: 0.0, stock: 1.0, held: 1.0 }, |left, body| match body {
        RuleBody::Drl { conditions, .. } => walk.all(conditions, left),
        RuleBody::Shorthand { comparisons, .. } => walk.shorthand(comparisons, left),
    });
    let steps = Steps { partial: (walk.made - last.flow).max(0.0), firings: last.flow, ..walk.steps };
    Estimate { steps, kept: walk.kept }
}

struct Walk<'a> {
    supplies: &'a Supplies<'a>,
    rule: RuleId,
    made: f64,
    kept: f64,
    /// The part of `made` that new facts cause, rather than new partial matches.
    woken: f64,
    /// Facts a second that pass their own pattern.
    arrivals: f64,
    /// The patterns so far that have a temporal test.
    timed: usize,
    /// A pattern so far has matched the facts of one key's session.
    has_session_key: bool,
    steps: Steps,
}

impl Walk<'_> {
    fn shorthand(&mut self, comparisons: &[Comparison], left: Matches) -> Matches {
        let streams = &self.supplies.base.streams;
        streams_named(comparisons, streams).into_iter().fold(left, |left, (id, _)| {
            let supply = self.supplies.of_stream(id);
            let own = comparisons.iter().filter(|test| streams.by_name.get(&test.stream.text) == Some(&id));
            let pass = own.map(|test| pass::of_comparison(test, self.supplies.shares_of(id))).product();
            self.steps.tests += supply.rate;
            let stock = supply.stock(None);
            self.join(left, Matches { flow: supply.rate, stock, held: stock }.times(pass), 1.0)
        })
    }

    fn all(&mut self, conditions: &[Condition], left: Matches) -> Matches {
        conditions.iter().fold(left, |left, condition| self.condition(condition, left))
    }

    fn condition(&mut self, condition: &Condition, left: Matches) -> Matches {
        match condition {
            Condition::Pattern(pattern) => match pattern.input() {
                Some(input) => self.gather(input, &pattern.constraints, left),
                None => self.pattern(pattern, left),
            },
            Condition::And(parts) => self.all(parts, left),
            Condition::Or(parts) => parts.iter().fold(left.times(0.0), |sum, part| {
                let branch = self.condition(part, left);
                Matches { flow: sum.flow + branch.flow, stock: sum.stock + branch.stock, held: sum.held + branch.held }
            }),
            Condition::Not(_) | Condition::Forall(_) => self.quantify(condition.parts(), false, left),
            Condition::Exists(_) => self.quantify(condition.parts(), true, left),
            Condition::Eval(test) => self.filter(std::slice::from_ref(test), left),
            Condition::Accumulate(accumulate) => self.gather(&accumulate.input, &accumulate.constraints, left),
        }
    }

    fn pattern(&mut self, pattern: &Pattern, left: Matches) -> Matches {
        let feeds = self.supplies.of_pattern(self.rule, pattern);
        if feeds.is_empty() {
            // A query, or a pattern over a computed value.
            return self.filter(&pattern.constraints, left);
        }
        let (mut facts, mut is_keyed, mut keys) = (left.times(0.0), false, None);
        for (supply, shares) in feeds {
            let tests = Tests::of(&pattern.constraints, shares, self.supplies.sources);
            facts.flow += supply.rate * tests.pass;
            let needed = self.supplies.seconds_needed(self.rule, pattern).or(tests.is_timed.then_some(0.0));
            facts.stock += windowed(pattern, supply, needed) * tests.pass;
            facts.held += windowed(pattern, supply, None) * tests.pass;
            self.steps.tests += supply.rate * tests.looked_up;
            self.steps.timers += supply.rate * tests.pass * pattern.windows.len() as f64;
            self.timed += usize::from(tests.is_timed);
            is_keyed |= tests.is_keyed;
            keys = keys.or(tests.keys);
        }
        if let Some(sessions) = self.supplies.keys_of_pattern(self.rule, pattern)
            && std::mem::replace(&mut self.has_session_key, true)
        {
            (is_keyed, keys) = (true, Some(keys.map_or(sessions, |keys| keys.max(sessions))));
        }
        // Where the number of keys is unknown, a join on a key is taken to find one partner.
        let keys = keys.unwrap_or(facts.stock.max(left.stock).max(1.0));
        self.steps.filed += if is_keyed { left.flow + facts.flow } else { 0.0 };
        self.join(left, facts, if is_keyed { 1.0 / keys } else { 1.0 })
    }

    fn join(&mut self, left: Matches, facts: Matches, chance: f64) -> Matches {
        let woken = (left.stock * facts.flow * chance).min(MOST);
        self.woken += woken;
        self.arrivals += facts.flow;
        let (flow, stock) = (woken + left.flow * facts.stock * chance, left.stock * facts.stock * chance);
        self.steps.pairs += ((left.held * facts.flow + left.flow * facts.held) * chance).min(MOST);
        // A match lives until one of its facts expires.
        let held = (left.held * facts.stock).max(left.stock * facts.held) * chance;
        self.make(Matches { flow: flow.min(MOST), stock: stock.min(MOST), held: held.min(MOST) })
    }

    fn filter(&mut self, tests: &[Expr], left: Matches) -> Matches {
        self.make(left.times(Tests::of(tests, &Shares::new(), self.supplies.sources).pass))
    }

    /// `not`, `exists` and `forall` stop at the first fact that settles them, so they never make every pair.
    fn quantify(&mut self, inner: &[Condition], wants_one: bool, left: Matches) -> Matches {
        let Self { made, kept, arrivals, timed, steps: Steps { pairs, .. }, .. } = *self;
        let found = self.all(inner, left);
        self.steps.timers += if self.timed > timed { left.flow } else { 0.0 };
        self.steps.pairs = pairs + (self.steps.pairs - pairs) / (1.0 + found.stock / left.stock.max(1.0));
        let arrivals = self.arrivals - arrivals;
        (self.made, self.kept) = (self.made.min(made + left.flow + arrivals), kept);
        if self.timed > timed {
            // Each match has one answer, and its partners are taken to come at random.
            let none = if left.flow > 0.0 { libm::exp(-found.flow / left.flow) } else { 1.0 };
            return self.make(left.times(if wants_one { 1.0 - none } else { none }.max(LEAST_CHANCE)));
        }
        // A new fact changes the answer only where no other had settled it.
        let flips = arrivals * left.stock.min(1.0) / (1.0 + found.stock);
        self.make(Matches { flow: left.flow + flips, ..left }.times(EVEN))
    }

    /// `accumulate` and `collect` make every pair, and give a new result whenever one comes.
    fn gather(&mut self, input: &Condition, tests: &[Expr], left: Matches) -> Matches {
        let woken = self.woken;
        let pairs = self.condition(input, left).flow;
        self.made -= pairs;
        self.steps.gathered += pairs;
        self.filter(tests, Matches { flow: left.flow + self.woken - woken, ..left })
    }

    fn make(&mut self, matches: Matches) -> Matches {
        self.made += matches.flow;
        self.kept += matches.stock;
        matches
    }
}

/// The facts in the pattern's windows; without any, those that came within the `needed` seconds.
fn windowed(pattern: &Pattern, supply: Supply, needed: Option<f64>) -> f64 {
    pattern.windows.iter().fold(supply.stock(needed), |stock, window| match window {
        Window::Length(length) => length.trim().parse().map_or(stock, |length: f64| stock.min(length.abs())),
        Window::Time(length) => duration::parse(length).map_or(stock, |ms| supply.stock(Some(ms as f64 / 1000.0))),
    })
}
