//! The DRL of a bundle: the user's files as written, with shorthand spelled out, and each session's cut of them.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::analyse::streams::{Stream, StreamId};
use crate::analyse::{Analysis, RuleId, streams_named};
use crate::drl::syntax::{Comparison, Operand, Rule, RuleBody, RuleFile};
use crate::escape::{one_line, quoted};

/// What a session does with a rule that it keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Runs,
    /// It is there only because a rule that runs extends it.
    Lends,
}

/// A rule file, with the id of its first rule.
pub struct Cutter<'a> {
    analysis: &'a Analysis,
    file: &'a RuleFile,
    text: &'a str,
    first: RuleId,
    /// The file without any rule. Cuts copy from it, so that each costs only as much as it keeps.
    bare: String,
    /// For each rule, how far `bare` and `text` have come after it.
    marks: Vec<(usize, usize)>,
}

impl<'a> Cutter<'a> {
    pub fn new(analysis: &'a Analysis, file: &'a RuleFile, text: &'a str, first: RuleId) -> Self {
        let (mut bare, mut marks, mut done) = (String::new(), Vec::new(), 0);
        for rule in &file.rules {
            done = leave_out(text, done, rule, &mut bare);
            marks.push((bare.len(), done));
        }
        Self { analysis, file, text, first, bare, marks }
    }

    /// Every rule stays on its line, so that Drools' messages are about the user's own file.
    pub fn whole(&self) -> String {
        let (mut out, mut done) = (String::new(), 0);
        for rule in &self.file.rules {
            let (written, drl) = (&self.text[rule.span.start..rule.span.end], self.rule(rule, Part::Runs));
            out.push_str(&self.text[done..rule.span.start]);
            out.push_str(&drl);
            out.push_str(&"\n".repeat(written.matches('\n').count().saturating_sub(drl.matches('\n').count())));
            done = rule.span.end;
            // A spelled-out rule ends in a comment, which must not swallow a rule on the same line.
            if drl != written && !written.contains('\n') && !ends_line(&self.text[done..]) {
                out.push('\n');
            }
        }
        out + &self.text[done..]
    }

    /// The file without the other rules and the comments on them; `None` if nothing is left of it.
    pub fn cut(&self, kept: &BTreeMap<RuleId, Part>) -> Option<String> {
        let last = RuleId(self.first.0 + self.file.rules.len());
        if !self.file.has_shared_items && kept.range(self.first..last).next().is_none() {
            return None;
        }
        let (mut out, mut done, mut next) = (String::new(), 0, 0);
        for (id, &part) in kept.range(self.first..last) {
            let index = id.0 - self.first.0;
            let rule = &self.file.rules[index];
            done = self.leave_out(next..index, done, &mut out);
            out.push_str(&self.text[done..rule.span.start]);
            out.push_str(&self.rule(rule, part));
            (done, next) = (rule.span.end, index + 1);
            if matches!(rule.body, RuleBody::Shorthand { .. }) && !ends_line(&self.text[done..]) {
                out.push('\n');
            }
        }
        done = self.leave_out(next..self.file.rules.len(), done, &mut out);
        Some(out + &self.text[done..])
    }

    /// As [`leave_out`] does for each of these rules.
    fn leave_out(&self, rules: Range<usize>, done: usize, out: &mut String) -> usize {
        if rules.is_empty() {
            return done;
        }
        // What is before the first depends on whether the rule before it was kept.
        leave_out(self.text, done, &self.file.rules[rules.start], out);
        let ((start, _), (end, done)) = (self.marks[rules.start], self.marks[rules.end - 1]);
        out.push_str(&self.bare[start..end]);
        done
    }

    fn rule(&self, rule: &Rule, part: Part) -> String {
        let disabled = if part == Part::Lends { " enabled false" } else { "" };
        if let RuleBody::Shorthand { comparisons, action } = &rule.body {
            let comment = if action.is_empty() { String::new() } else { format!(" // {}", one_line(action)) };
            let (name, patterns) = (quoted(&rule.name.text), self.patterns(comparisons));
            return format!("rule {name}{disabled} when {patterns} then end{comment}");
        }
        let (start, end) = (rule.span.start, rule.span.end);
        if part == Part::Runs {
            return self.text[start..end].to_owned();
        }
        let written = rule.attributes.iter().find(|attribute| attribute.name == "enabled");
        let (from, to) =
            written.map_or((rule.attributes_start, rule.attributes_start), |old| (old.span.start, old.span.end));
        format!("{}{disabled} {}", &self.text[start..from], &self.text[to..end])
    }

    /// A pattern for each stream. A comparison of two streams goes to the later one, which can see the earlier.
    fn patterns(&self, comparisons: &[Comparison]) -> String {
        let streams = &self.analysis.streams;
        let named: Vec<StreamId> = streams_named(comparisons, streams).into_iter().map(|(id, _)| id).collect();
        let place = |name: &str| named.iter().position(|id| Some(id) == streams.by_name.get(name)).unwrap_or_default();
        let (mut tests, mut is_bound) = (vec![Vec::new(); named.len()], vec![false; named.len()]);
        for Comparison { stream, operator, operand } in comparisons {
            let own = place(&stream.text);
            let (pattern, test) = match operand {
                Operand::Number(number) => (own, format!("value {operator} {}", number_literal(*number))),
                Operand::Text(text) => (own, format!("value {operator} {}", quoted(text))),
                Operand::Boolean(flag) => (own, format!("value {operator} {flag}")),
                Operand::Stream(other) => {
                    let (other, later) = (place(&other.text), own.max(place(&other.text)));
                    is_bound[own.min(other)] |= own != other;
                    let value =
                        |place: usize| if place == later { "value".to_owned() } else { format!("$s{place}.value") };
                    (later, format!("{} {operator} {}", value(own), value(other)))
                }
            };
            tests[pattern].push(test);
        }
        let pattern = |(place, id): (usize, &StreamId)| {
            let stream: &Stream = &streams.list[id.0];
            let binding = if is_bound[place] { format!("$s{place} : ") } else { String::new() };
            let from =
                stream.facts.entry.name().map(|name| format!(" from entry-point {}", quoted(name))).unwrap_or_default();
            format!("{binding}{}({}){from}", stream.class_name, tests[place].join(", "))
        };
        named.iter().enumerate().map(pattern).collect::<Vec<_>>().join(" ")
    }
}

/// Copies the text from `done` up to the rule, but no comment on it, and gives the offset from which to go on.
fn leave_out(text: &str, done: usize, rule: &Rule, out: &mut String) -> usize {
    out.push_str(without_last_comment(&text[done..rule.span.start]));
    let after = &text[rule.span.end..];
    if ends_line(after) || after.trim_start().starts_with("//") {
        return rule.span.end + after.find('\n').unwrap_or(after.len());
    }
    out.push('\n');
    rule.span.end
}

/// A whole number too large for an `int` has to be written as a fraction.
fn number_literal(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() > f64::from(i32::MAX) {
        format!("{number:.1}")
    } else {
        (number + 0.0).to_string()
    }
}

/// Whether only spaces come before the end of the line, which may be far off.
fn ends_line(text: &str) -> bool {
    text.chars().find(|&next| next == '\n' || !next.is_whitespace()).is_none_or(|next| next == '\n')
}

/// The text before a rule without the `//` lines directly above it, and without the space up to the rule.
fn without_last_comment(before: &str) -> &str {
    let mut kept = before.trim_end_matches([' ', '\t']);
    while let Some((head, line)) = kept.strip_suffix('\n').and_then(|lines| lines.rsplit_once('\n')) {
        // Such a line may be the end of a block comment.
        if !line.trim_start().starts_with("//") || line.contains("*/") {
            break;
        }
        kept = &kept[..=head.len()];
    }
    kept.trim_end()
}
