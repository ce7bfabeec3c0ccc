//! Handlers: the rules that ties join, with the names and the ties by hand from `cluster.json`.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Bridge, Party, Tie, TieKind, Ties};
use crate::analyse::bases::Draft;
use crate::analyse::findings::{Findings, unless_flooded};
use crate::analyse::rules::{HandlerId, Rule, RuleId, numbered};
use crate::diagnostic::Diagnostic;
use crate::project::cluster::HandlerSpec;

#[derive(Clone, Debug, Default)]
pub struct Handler {
    /// From `cluster.json`, or else that of its first rule.
    pub name: String,
    pub rules: Vec<RuleId>,
    /// Just enough ties to hold it together.
    pub ties: Vec<Tie>,
    /// Indexes into the cluster's `handlers`.
    pub specs: Vec<usize>,
}

/// Gives the first rule of each entry, if it has any.
pub fn tie_by_hand(
    ties: &mut Ties,
    rules: &[Rule],
    specs: &[HandlerSpec],
    spanning: &[usize],
    findings: &mut Findings,
) -> Vec<Option<RuleId>> {
    let by_name: BTreeMap<&str, RuleId> = match specs {
        [] => BTreeMap::new(),
        _ => numbered(rules).map(|(id, rule)| (rule.name.as_str(), id)).collect(),
    };
    let mut firsts = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let mut parties = Vec::new();
        for pattern in &spec.rules {
            let parts = literal_parts(&pattern.text);
            let prefix = parts[0].as_str();
            let candidates = by_name.range(prefix..).take_while(|(name, _)| name.starts_with(prefix));
            let deed = format!("is listed in handler `{}`", spec.name.text);
            let listed = parties.len();
            let matching = candidates.filter(|(name, _)| matches(&parts, name));
            parties.extend(matching.map(|(_, &rule)| Party { rule, span: pattern.span, deed: deed.clone() }));
            findings.require(pattern.span, parties.len() > listed, |reported| {
                Diagnostic::error("unknown-rule", pattern.span, format!("no rule is named \"{}\"", pattern.text))
                    .suggest(&pattern.text, unless_flooded(reported, by_name.keys().copied()))
            });
        }
        firsts.push(parties.first().map(|party| party.rule));
        let spans_bases = spanning.contains(&index) && !parties.is_empty();
        if !spans_bases && parties.iter().all(|party| party.rule == parties[0].rule) {
            continue;
        }
        // The user knows of something shared that the analysis cannot see, so the order may matter as well.
        let members = ties.link_all(TieKind::ByHand, parties);
        ties.bridges.extend(spans_bases.then_some((Bridge::ByHand(index), members)));
    }
    firsts
}

/// The indexes of the entries that list rules of several bases.
pub fn spanning(specs: &[HandlerSpec], drafts: &[Draft]) -> Vec<usize> {
    let bases = |spec: &HandlerSpec| {
        let patterns: Vec<_> = spec.rules.iter().map(|pattern| literal_parts(&pattern.text)).collect();
        let lists = |rule: &Rule| patterns.iter().any(|parts| matches(parts, &rule.name));
        drafts.iter().filter(|draft| draft.base.rules.iter().any(lists)).count()
    };
    (0..specs.len()).filter(|&index| drafts.len() > 1 && bases(&specs[index]) > 1).collect()
}

/// The texts around each `*` that stands for any text; `\*` is a star itself. There is at least one.
fn literal_parts(pattern: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for piece in pattern.split('*') {
        match parts.last_mut().filter(|part| part.ends_with('\\')) {
            Some(part) => part.replace_range(part.len() - 1.., &format!("*{piece}")),
            None => parts.push(piece.to_owned()),
        }
    }
    parts
}

fn matches(parts: &[String], name: &str) -> bool {
    let [head, middle @ .., last] = parts else { return parts[0] == name };
    let inner = name.strip_prefix(head.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
    inner
        .and_then(|inner| middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part.as_str())?.1)))
        .is_some()
}

/// Forms the handlers from the ties that `keep` accepts, and tells each rule its handler.
pub fn form(
    rules: &mut [Rule],
    ties: &Ties,
    specs: &[HandlerSpec],
    firsts: &[Option<RuleId>],
    keep: impl Fn(TieKind) -> bool,
) -> Vec<Handler> {
    let mut tree = Vec::new();
    let found = |kind, actor: &Party, affected: &Party| {
        tree.push(Tie { kind, actor: actor.clone(), affected: affected.clone() })
    };
    let leaders = ties.join(rules.len(), |link, _| keep(link.kind), found);
    let mut handlers: Vec<Handler> = Vec::new();
    for (index, leader) in leaders.into_iter().enumerate() {
        if leader.0 == index {
            rules[index].handler = HandlerId(handlers.len());
            handlers.push(Handler::default());
        }
        rules[index].handler = rules[leader.0].handler;
        handlers[rules[index].handler.0].rules.push(RuleId(index));
    }
    for tie in tree {
        handlers[rules[tie.actor.rule.0].handler.0].ties.push(tie);
    }
    for (index, first) in firsts.iter().enumerate() {
        first.iter().for_each(|rule| handlers[rules[rule.0].handler.0].specs.push(index));
    }
    let given: BTreeSet<&str> = specs.iter().map(|spec| spec.name.text.as_str()).collect();
    for handler in &mut handlers {
        let own = &rules[handler.rules[0].0].name;
        handler.name = match handler.specs.first() {
            Some(&spec) => specs[spec].name.text.clone(),
            None if given.contains(own.as_str()) => format!("{own} (rule)"),
            None => own.clone(),
        };
    }
    handlers
}
