//! Answers about the plan on show: searches, lists, and the details of what is selected.

use std::collections::BTreeSet;

use cep_planner::analyse::Party;
use cep_planner::analyse::{self, Analysis, Rule};
use cep_planner::app::protocol::{
    Body, Detail, Excerpt, Handler, HandlerRow, Hit, Inquiry, PAGE_ROWS, Place, RulePage, RuleRow, Subject, encode,
};
use cep_planner::drl::duration;
use cep_planner::plan::{Shard, percent, svg_as};
use wasm_bindgen::JsValue;

use crate::generated;
use crate::present::place;
use crate::solved::Solved;

const MOST_HITS: usize = 20;
const MOST_NAMES: usize = 100;
const MOST_TIES: usize = 4;
const MOST_NOTES: usize = 8;

pub async fn answer(inquiry: Inquiry, solved: &Solved, is_baseline: bool) -> Result<JsValue, String> {
    Ok(match inquiry {
        Inquiry::Search(text) => encode(&search(solved, &text)),
        Inquiry::Detail(subject) => encode(&detail(solved, subject, is_baseline)),
        Inquiry::Rules { filter, page, showing } => encode(&rules(solved, &filter, page, showing.as_deref())),
        Inquiry::Picture(view) => svg_as(&solved.plan, view).into(),
        Inquiry::Together(one, other) => encode(&solved.insight().together(&one, &other)),
        Inquiry::SubjectAt(at) => encode(&subject_at(solved, &at)),
        Inquiry::GeneratedAt(at) => encode(&generated::subject_at(solved, &at).await?),
        Inquiry::Bundle { path, subject } => encode(&generated::listing(solved, path, subject.as_ref()).await?),
    })
}

/// Whole names first, then those that start with the text, then those that hold it.
fn search(solved: &Solved, text: &str) -> Excerpt<Hit> {
    type Kind = fn(String) -> Subject;
    let (analysis, plan, text) = (&solved.input.pipeline.analysis, &solved.plan, text.trim().to_lowercase());
    let machines = plan.machines.iter().map(|machine| (Subject::Machine as Kind, &machine.name, &machine.name));
    let streams = plan.streams.iter().map(|stream| (Subject::Stream as Kind, &stream.name, &stream.name));
    let rules = analysis.rules.iter().map(|rule| (Subject::Rule as Kind, &rule.name, &rule.name));
    let handlers = analysis.handlers.iter().filter(|handler| handler.rules.len() > 1 || !handler.specs.is_empty());
    let handlers = handlers.map(|one| (Subject::Handler as Kind, &analysis.rules[one.rules[0].0].name, &one.name));
    let mut ranks: [Vec<_>; 3] = Default::default();
    for hit in machines.chain(streams).chain(rules).chain(handlers) {
        let label = hit.2.to_lowercase();
        match label.find(&text) {
            Some(0) => ranks[usize::from(label != text)].push(hit),
            Some(_) => ranks[2].push(hit),
            None => {}
        }
    }
    Excerpt::of(ranks.concat(), MOST_HITS, |(kind, name, label)| Hit {
        subject: kind(name.clone()),
        label: label.clone(),
    })
}

fn detail(solved: &Solved, subject: Subject, is_baseline: bool) -> Option<Detail> {
    let (project, analysis, plan) = (&solved.input.pipeline.project, &solved.input.pipeline.analysis, &solved.plan);
    let (span, machines, streams, body) = match &subject {
        Subject::Rule(name) | Subject::Handler(name) => {
            let (id, insight) = (analysis.rule_named(name)?, solved.insight());
            let (rule, about, is_rule) =
                (&analysis.rules[id.0], insight.rule(name)?, matches!(subject, Subject::Rule(_)));
            let whole = &analysis.handlers[rule.handler.0];
            let all = whole.rules.iter().map(|id| &analysis.rules[id.0]);
            let members = all.clone().filter(|member| !is_rule || member.name == *name);
            let bases: BTreeSet<_> = members.clone().filter_map(|member| base_name(analysis, member)).collect();
            let streams = stream_names(analysis, members);
            let ties = whole.ties.iter().filter(|tie| !is_rule || tie.actor.rule == id || tie.affected.rule == id);
            let handler = Handler {
                name: whole.name.clone(),
                svg: insight.ties_svg(name).filter(|_| whole.rules.len() > 1).map(Into::into),
                rules: Excerpt::of(all, MOST_NAMES, |rule| rule.name.clone()),
                ties: Excerpt::of(ties, MOST_TIES, |tie| tie.reason(&analysis.rules, &project.sources)),
                knots: insight.knots(whole),
                is_pinned: solved.input.prepared.problem.handlers[rule.handler.0].on.is_some(),
                bases: bases.into_iter().collect(),
                recovery: recovery_text(solved, rule),
            };
            (Some(rule.span), about.machines.clone(), streams, Body::Rule(Box::new(about), Box::new(handler)))
        }
        Subject::Stream(name) => {
            let id = *analysis.streams.by_name.get(name)?;
            let stream = &analysis.streams.list[id.0];
            let edges = plan.edges.iter().filter(|edge| edge.stream == *name);
            let readers = analysis.rules.iter().filter(|rule| rule.streams.contains(&id));
            let readers = Excerpt::of(readers, MOST_NAMES, |rule| rule.name.clone());
            let span = Some(stream.spec.name.span).filter(|span| span.end > span.start);
            let machines = edges.map(|edge| edge.machine.clone()).collect();
            (span, machines, vec![name.clone()], Body::Stream { rate: plan.streams[id.0].rate, readers })
        }
        Subject::Machine(name) => {
            let machine = plan.machines.iter().find(|machine| machine.name == *name)?;
            let rules: BTreeSet<_> = machine.rules.iter().collect();
            let here = analysis.handlers.iter().filter(|one| rules.contains(&analysis.rules[one.rules[0].0].name));
            let handlers = Excerpt::of(here, MOST_NAMES, |handler| handler_row(analysis, handler));
            let edges = plan.edges.iter().filter(|edge| edge.machine == *name);
            let filters = edges.clone().filter_map(|edge| Some((edge.stream.clone(), edge.filter.clone()?)));
            let filters = Excerpt::of(filters, MOST_NOTES, |filter| filter);
            let shards = machine.sessions.iter().filter_map(|session| session.shard.as_ref());
            let shards: BTreeSet<_> = shards.map(|shard| (shard.index, shard_text(shard))).collect();
            let bases = machine.sessions.iter().map(|session| &session.base).filter(|_| analysis.bases.len() > 1);
            let bases = Excerpt::of(bases.collect::<BTreeSet<_>>(), MOST_NOTES, String::clone);
            let load = solved.insight().loads().into_iter().find(|load| load.name == *name)?;
            let body = Body::Machine {
                load,
                bases,
                handlers,
                shards: Excerpt::of(shards, MOST_NOTES, |(_, text)| text),
                filters,
            };
            (None, vec![name.clone()], edges.map(|edge| edge.stream.clone()).collect(), body)
        }
    };
    Some(Detail { subject, is_baseline, place: span.map(|span| place(project, span)), machines, streams, body })
}

fn base_name(analysis: &Analysis, rule: &Rule) -> Option<String> {
    (analysis.bases.len() > 1).then(|| analysis.bases[rule.base].settings.name.clone())
}

fn recovery_text(solved: &Solved, rule: &Rule) -> String {
    let (project, analysis) = (&solved.input.pipeline.project, &solved.input.pipeline.analysis);
    let recovery = &analysis.recovery[rule.handler.0];
    let reason = |obstacle: &Party| obstacle.reason(&analysis.rules, &project.sources);
    match (&recovery.history, &recovery.inexact) {
        (Ok(history), _) if history.millis == 0 => {
            "It needs no past events, so it can move or change freely.".to_owned()
        }
        (Ok(history), _) => {
            let length = duration::format(history.millis.saturating_mul(history.steps as i64));
            format!("A replay of the last {length} rebuilds its state.")
        }
        (Err(unbounded), None) => format!("Only a snapshot holds its state: {}.", reason(unbounded)),
        (Err(_), Some(inexact)) => format!("It may not recover exactly: {}.", reason(inexact)),
    }
}

fn shard_text(shard: &Shard) -> String {
    if shard.is_spread() {
        return format!("{}: no key, and its turn of the events, {}", shard.label(), percent(shard.share));
    }
    let hot =
        shard.hot_key.as_ref().map(|key| format!("; the hot key `{}` alone has {}", key.value, percent(key.share)));
    format!("{}, with {} of the events{}", shard.label(), percent(shard.share), hot.unwrap_or_default())
}

fn stream_names<'a>(analysis: &Analysis, rules: impl IntoIterator<Item = &'a Rule>) -> Vec<String> {
    let ids: BTreeSet<_> = rules.into_iter().flat_map(|rule| &rule.streams).collect();
    ids.into_iter().map(|id| analysis.streams.list[id.0].name().to_owned()).collect()
}

fn handler_row(analysis: &Analysis, handler: &analyse::Handler) -> HandlerRow {
    let first_rule = analysis.rules[handler.rules[0].0].name.clone();
    HandlerRow { name: handler.name.clone(), first_rule, rules: handler.rules.len() }
}

/// The filter is a part of a rule's name, or the name of its machine, its base or one of its streams.
fn rules(solved: &Solved, filter: &str, page: Option<usize>, showing: Option<&str>) -> RulePage {
    let (analysis, machines, filter) = (&solved.input.pipeline.analysis, solved.machines_by_rule(), filter.trim());
    let machines_of = |rule: &Rule| machines.get(rule.name.as_str()).map_or(&[][..], Vec::as_slice);
    let (part, stream) = (filter.to_lowercase(), analysis.streams.by_name.get(filter));
    let fits = |rule: &&Rule| {
        rule.name.to_lowercase().contains(&part)
            || machines_of(rule).contains(&filter)
            || (analysis.bases.len() > 1 && analysis.bases[rule.base].settings.name == filter)
            || stream.is_some_and(|stream| rule.streams.contains(stream))
    };
    let rules: Vec<&Rule> = analysis.rules.iter().filter(fits).collect();
    let shown = || Some(rules.iter().position(|rule| Some(rule.name.as_str()) == showing)? / PAGE_ROWS);
    let page = page.or_else(shown).unwrap_or(0).min(rules.len().saturating_sub(1) / PAGE_ROWS);
    let row = |rule: &&Rule| RuleRow {
        name: rule.name.clone(),
        base: base_name(analysis, rule),
        handler: handler_row(analysis, &analysis.handlers[rule.handler.0]),
        machines: machines_of(rule).iter().map(|&name| name.to_owned()).collect(),
        streams: stream_names(analysis, [*rule]),
    };
    let rows = rules.iter().skip(page * PAGE_ROWS).take(PAGE_ROWS).map(row).collect();
    RulePage { page, rows, total: rules.len() }
}

fn subject_at(solved: &Solved, at: &Place) -> Option<Subject> {
    let (sources, analysis) = (&solved.input.pipeline.project.sources, &solved.input.pipeline.analysis);
    let is_here = |span: cep_planner::source::Span| {
        let file = sources.file(span.file);
        span.end > span.start
            && file.path == at.file
            && (file.position(span.start).0..=file.position(span.end).0).contains(&at.line)
    };
    let rule = analysis.rules.iter().find(|rule| is_here(rule.span)).map(|rule| Subject::Rule(rule.name.clone()));
    let stream = || analysis.streams.list.iter().find(|stream| is_here(stream.spec.name.span));
    rule.or_else(|| Some(Subject::Stream(stream()?.name().to_owned())))
}
