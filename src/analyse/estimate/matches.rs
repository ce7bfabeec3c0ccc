//! How many partial matches a rule makes and keeps, pattern by pattern in the written order.
//!
//! A new match comes from a new partial match meeting a kept fact, or from a new fact meeting a kept partial match.
//! For streams of latest values this is Σ (r₁ + … + rⱼ) p₁ … pⱼ, which was fitted to Drools' CPU time.

use super::pass::{self, EVEN, Shares, Tests};
use super::supply::{Supplies, Supply};
use crate::analyse::{RuleId, streams_named};
use crate::drl::code::Expr;
use crate::drl::duration;
use crate::drl::syntax::{Comparison, Condition, Pattern, PatternSource, RuleBody, Window};

/// Joins multiply, and a product of many must stay finite.
const MOST: f64 = 1e12;

#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    /// Partial matches made a second, the complete ones aside.
    pub partial: f64,
    pub firings: f64,
    /// Partial matches alive at a time.
    pub kept: f64,
}

#[derive(Clone, Copy)]
struct Matches {
    /// New ones a second.
    flow: f64,
    /// Alive at a time.
    stock: f64,
}

impl Matches {
    fn times(self, chance: f64) -> Self {
        Self { flow: self.flow * chance, stock: self.stock * chance }
    }
}

/// `bodies` are those of the rule's ancestors, then its own.
pub fn estimate<'p>(supplies: &Supplies, rule: RuleId, bodies: impl Iterator<Item = &'p RuleBody>) -> Estimate {
    let mut walk = Walk { supplies, rule, made: 0.0, kept: 0.0, woken: 0.0, arrivals: 0.0 };
    let last = bodies.fold(Matches { flow: 0.0, stock: 1.0 }, |left, body| match body {
        RuleBody::Drl { conditions, .. } => walk.all(conditions, left),
        RuleBody::Shorthand { comparisons, .. } => walk.shorthand(comparisons, left),
    });
    Estimate { partial: (walk.made - last.flow).max(0.0), firings: last.flow, kept: walk.kept }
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
}

impl Walk<'_> {
    fn shorthand(&mut self, comparisons: &[Comparison], left: Matches) -> Matches {
        let streams = &self.supplies.analysis.streams;
        streams_named(comparisons, streams).into_iter().fold(left, |left, (id, _)| {
            let supply = self.supplies.of_stream(id);
            let own = comparisons.iter().filter(|test| streams.by_name.get(&test.stream.text) == Some(&id));
            let pass = own.map(|test| pass::of_comparison(test, self.supplies.shares_of(id))).product();
            self.join(left, Matches { flow: supply.rate, stock: supply.stock(None) }.times(pass), 1.0)
        })
    }

    fn all(&mut self, conditions: &[Condition], left: Matches) -> Matches {
        conditions.iter().fold(left, |left, condition| self.condition(condition, left))
    }

    fn condition(&mut self, condition: &Condition, left: Matches) -> Matches {
        match condition {
            Condition::Pattern(pattern) => match &pattern.source {
                PatternSource::Collect(input) => self.gather(input, &pattern.constraints, left),
                PatternSource::Accumulate(accumulate) => self.gather(&accumulate.input, &pattern.constraints, left),
                _ => self.pattern(pattern, left),
            },
            Condition::And(parts) => self.all(parts, left),
            Condition::Or(parts) => parts.iter().fold(left.times(0.0), |sum, part| {
                let branch = self.condition(part, left);
                Matches { flow: sum.flow + branch.flow, stock: sum.stock + branch.stock }
            }),
            Condition::Not(inner) | Condition::Exists(inner) => self.quantify(std::slice::from_ref(inner), left),
            Condition::Forall(parts) => self.quantify(parts, left),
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
        let (mut facts, mut is_keyed) = (left.times(0.0), false);
        for (supply, shares) in feeds {
            let tests = Tests::of(&pattern.constraints, shares, self.supplies.sources);
            facts.flow += supply.rate * tests.pass;
            facts.stock += self.stock(pattern, supply, tests) * tests.pass;
            is_keyed |= tests.is_keyed;
        }
        // The number of keys is unknown, so a join on a key is taken to find one partner.
        self.join(left, facts, if is_keyed { 1.0 / facts.stock.max(left.stock).max(1.0) } else { 1.0 })
    }

    /// The facts that a pattern can meet at a time.
    fn stock(&self, pattern: &Pattern, supply: Supply, tests: Tests) -> f64 {
        let needed = self.supplies.seconds_needed(self.rule, pattern).or(tests.is_timed.then_some(0.0));
        pattern.windows.iter().fold(supply.stock(needed), |stock, window| match window {
            Window::Length(length) => length.trim().parse().map_or(stock, |length: f64| stock.min(length.abs())),
            Window::Time(length) => duration::parse(length).map_or(stock, |ms| supply.stock(Some(ms as f64 / 1000.0))),
        })
    }

    fn join(&mut self, left: Matches, facts: Matches, chance: f64) -> Matches {
        let woken = (left.stock * facts.flow * chance).min(MOST);
        self.woken += woken;
        self.arrivals += facts.flow;
        let (flow, stock) = (woken + left.flow * facts.stock * chance, left.stock * facts.stock * chance);
        self.make(Matches { flow: flow.min(MOST), stock: stock.min(MOST) })
    }

    fn filter(&mut self, tests: &[Expr], left: Matches) -> Matches {
        self.make(left.times(Tests::of(tests, &Shares::new(), self.supplies.sources).pass))
    }

    /// `not`, `exists` and `forall` stop at the first fact that settles them, so they never make every pair.
    fn quantify(&mut self, inner: &[Condition], left: Matches) -> Matches {
        let (made, kept, arrivals) = (self.made, self.kept, self.arrivals);
        let found = self.all(inner, left);
        let arrivals = self.arrivals - arrivals;
        (self.made, self.kept) = (self.made.min(made + left.flow + arrivals), kept);
        // A new fact changes the answer only where no other had settled it.
        let flips = arrivals * left.stock.min(1.0) / (1.0 + found.stock);
        self.make(Matches { flow: left.flow + flips, ..left }.times(EVEN))
    }

    /// `accumulate` and `collect` make every pair, and give a new result whenever one comes.
    fn gather(&mut self, input: &Condition, tests: &[Expr], left: Matches) -> Matches {
        let woken = self.woken;
        self.condition(input, left);
        self.filter(tests, Matches { flow: left.flow + self.woken - woken, ..left })
    }

    fn make(&mut self, matches: Matches) -> Matches {
        self.made += matches.flow;
        self.kept += matches.stock;
        matches
    }
}
