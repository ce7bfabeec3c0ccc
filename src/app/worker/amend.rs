//! Changes to a document that take the planner to make: edits in tables, what-ifs, and findings from a sample.

use std::io::BufReader;

use cep_planner::allocate::Strategy;
use cep_planner::app::protocol::{Amended, Amendment, Anchor, Document, Message, Upload};
use cep_planner::diagnostic::{Severity, some_of};
use cep_planner::edit::{self, Edit};
use cep_planner::infer::{Notation, Remark, Sampler};
use cep_planner::plan::count;
use cep_planner::project::Project;
use serde_json::Value;

use crate::arrive::{self, BlobReader};
use crate::solved::Memory;
use crate::wording::with_controls;

/// Each read of a file is a round trip to the browser.
const PIECE_BYTES: usize = 1 << 20;

#[inline(never)] // So that the page can fetch it later.
pub fn amend(document: Document, amendment: &Amendment, memory: &Memory) -> Result<Amended, String> {
    let mut out = Amended { document, ..Amended::default() };
    match amendment {
        Amendment::Edit(edit) => out.notices = change(&mut out.document, edit, memory)?,
        Amendment::Move { rule, machine } => move_by_hand(&mut out.document, rule, machine, memory)?,
        Amendment::Decode(encoding) => arrive::decode_rest(&mut out.document, *encoding)?,
        Amendment::Infer(samples, stated) => match infer(&mut out.document, samples, *stated) {
            Ok((path, remarks)) => (out.written, out.remarks) = (Some(path), remarks),
            Err(remark) => out.remarks = vec![message(&remark)],
        },
    }
    Ok(out)
}

fn move_by_hand(document: &mut Document, rule: &str, machine: &str, memory: &Memory) -> Result<(), String> {
    let solved = memory.shown()?;
    let (analysis, problem) = (&solved.input.pipeline.analysis, &solved.input.prepared.problem);
    let handler = solved.handler_of(rule);
    if is_running(document) && handler.is_some_and(|handler| !analysis.recovery[handler.0].is_bounded()) {
        return Err(format!("\"{rule}\" stays where it runs, since no replay can rebuild its state."));
    }
    if is_running(document) || handler.is_some_and(|handler| problem.handlers[handler.0].on.is_some()) {
        return change(document, &Edit::Pin { rule: rule.to_owned(), machine: Some(machine.to_owned()) }, memory)
            .map(drop);
    }
    let plan = solved.insight().moved(rule, machine);
    let plan = plan.ok_or_else(|| format!("\"{rule}\" cannot be moved to `{machine}` by itself."))?;
    if let Some(limit) = plan.limits_broken.iter().find(|one| !solved.plan.limits_broken.contains(one)) {
        return Err(format!("That move would break a limit: {limit}."));
    }
    // From a plan that is unfinished, or of earlier files, the search goes on.
    let is_exact = solved.is_final && solved.input.document == *document;
    document.anchor = Some(Anchor { plan: plan.to_json().into(), is_exact, is_running: false });
    document.moves.retain(|other, _| solved.handler_of(other) != handler);
    document.moves.insert(rule.to_owned(), machine.to_owned());
    Ok(())
}

/// Gives a notice of each pin and move that goes with a machine.
fn change(document: &mut Document, edit: &Edit, memory: &Memory) -> Result<Vec<String>, String> {
    let (pins, finished) = (edit::pins(&document.files()), memory.finished.borrow().clone());
    apply(document, edit)?;
    match edit {
        Edit::SetMachine { machine, key, value } if key == "name" => rename(document, machine, value),
        _ if !edit.is_of_load() || is_running(document) => {}
        // The other strategies would leave a new machine idle.
        _ if document.settings.strategy != Strategy::Search => document.anchor = None,
        _ => {
            let plan = finished.as_ref().map(|solved| solved.plan.to_json().into());
            let plan = plan.or_else(|| Some(document.anchor.take()?.plan));
            document.anchor = plan.map(|plan| Anchor { plan, is_exact: false, is_running: false });
        }
    }
    if let (Edit::Pin { rule, .. }, Some(solved)) = (edit, finished) {
        document.moves.retain(|other, _| solved.handler_of(other) != solved.handler_of(rule));
    }
    let files = document.files();
    let (kept, machines) = (edit::pins(&files), edit::machine_names(&files));
    let is_gone = |machine: &String| !machines.contains(machine);
    let unpinned = pins.iter().filter(|(name, machine)| !kept.contains_key(*name) && is_gone(machine));
    let moved = document.moves.iter().filter(|(_, machine)| is_gone(machine));
    let freed: Vec<&str> = unpinned.chain(moved).map(|(name, _)| name.as_str()).collect();
    let notice = format!("What was pinned or moved there is placed anew: {}. Undo brings it back.", some_of(&freed));
    let notices = Vec::from_iter((!freed.is_empty()).then_some(notice));
    document.moves.retain(|_, machine| !is_gone(machine));
    Ok(notices)
}

/// Plans and moves know a machine by its name. A run's plan keeps the names that it has.
fn rename(document: &mut Document, old: &str, new: &str) {
    document.moves.values_mut().filter(|machine| *machine == old).for_each(|machine| new.clone_into(machine));
    let Some(anchor) = document.anchor.as_mut().filter(|anchor| !anchor.is_running) else { return };
    let Ok(mut plan) = serde_json::from_str::<Value>(&anchor.plan) else { return };
    for (list, key) in [("machines", "name"), ("edges", "machine")] {
        let entries = plan.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        entries.filter_map(|entry| entry.get_mut(key)).filter(|name| *name == old).for_each(|name| *name = new.into());
    }
    anchor.plan = plan.to_string().into();
}

fn apply(document: &mut Document, edit: &Edit) -> Result<(), String> {
    // Where the project names no machines, the table shows those of the run, so an edit starts from them.
    if let Some(run) = document.anchor.as_ref().filter(|anchor| anchor.is_running)
        && Project::read(&document.files()).cluster.machines.is_empty()
        && let Some((_, files)) = arrive::machines_of_flag(&run.plan, &document.files())
    {
        document.add(&arrive::document(files));
    }
    document.add(&arrive::document(edit::apply(&document.files(), edit)?));
    Ok(())
}

fn is_running(document: &Document) -> bool {
    document.anchor.as_ref().is_some_and(|anchor| anchor.is_running)
}

/// Gives the path of the file that it has written.
fn infer(document: &mut Document, samples: &[Upload], stated: Notation) -> Result<(String, Vec<Message>), Remark> {
    let files = document.files();
    let mut sampler = Sampler::new(&files, stated);
    sampler.check_project().map_err(|remark| Remark { code: "sample".to_owned(), ..remark })?;
    for Upload { path, file } in samples {
        sampler.read(path, BufReader::with_capacity(PIECE_BYTES, BlobReader { blob: file, position: 0.0 }))?;
    }
    let inferred = sampler.finish()?;
    let events: u64 = inferred.streams.iter().map(|found| found.events).sum();
    let streams = count(inferred.streams.len(), "stream");
    let text = format!("The sample has {events} events of {streams}. What it shows is in `{}`.", inferred.path);
    let found = Message { severity: Severity::Note, code: "inferred".to_owned(), place: None, text, help: None };
    document.remove(&inferred.path);
    document.texts.insert(inferred.path.clone(), inferred.text.into());
    Ok((inferred.path, [found].into_iter().chain(inferred.remarks.iter().map(message)).collect()))
}

fn message(remark: &Remark) -> Message {
    let text = match (&remark.file, remark.line) {
        (Some(file), Some(line)) => format!("{file}:{line}: {}", remark.message),
        (Some(file), None) => format!("{file}: {}", remark.message),
        (None, _) => remark.message.clone(),
    };
    let (text, help) = (with_controls(&text), remark.help.as_deref().map(with_controls));
    Message { severity: remark.severity, code: remark.code.clone(), place: None, text, help }
}
