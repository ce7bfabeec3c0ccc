//! Changes to a document that take the planner to make: edits in tables, what-ifs, and findings from a sample.

use std::io::BufReader;

use cep_planner::app::protocol::{Amended, Amendment, Anchor, Document, Message, Upload};
use cep_planner::diagnostic::Severity;
use cep_planner::edit::{self, Edit};
use cep_planner::infer::{Notation, Remark, Sampler};
use cep_planner::plan::count;
use cep_planner::project::Project;

use crate::arrive::{self, BlobReader};
use crate::solved::Memory;

/// Each read of a file is a round trip to the browser.
const PIECE_BYTES: usize = 1 << 20;

pub fn amend(mut document: Document, amendment: &Amendment, memory: &Memory) -> Result<Amended, String> {
    let mut remarks = Vec::new();
    match amendment {
        Amendment::Edit(edit) => apply(&mut document, edit)?,
        Amendment::WhatIf(edit) => what_if(&mut document, edit, memory)?,
        Amendment::Move { rule, machine } => {
            let solved = memory.shown()?;
            let (analysis, problem) = (&solved.input.pipeline.analysis, &solved.input.prepared.problem);
            let handler = analysis.rule_named(rule).map(|id| analysis.rules[id.0].handler);
            if is_running(&document) && handler.is_some_and(|handler| !analysis.recovery[handler.0].is_bounded()) {
                return Err(format!("\"{rule}\" stays where it runs, since no replay can rebuild its state."));
            }
            if is_running(&document) || handler.is_some_and(|handler| problem.handlers[handler.0].on.is_some()) {
                what_if(&mut document, &Edit::Pin { rule: rule.clone(), machine: Some(machine.clone()) }, memory)?;
            } else {
                let plan = solved.insight().moved(rule, machine);
                let plan = plan.ok_or_else(|| format!("\"{rule}\" cannot be moved to `{machine}` by itself."))?;
                if let Some(limit) = plan.limits_broken.iter().find(|one| !solved.plan.limits_broken.contains(one)) {
                    return Err(format!("That move would break a limit: {limit}."));
                }
                document.anchor = Some(Anchor { plan: plan.to_json().into(), is_exact: true, is_running: false });
            }
        }
        Amendment::Decode(encoding) => arrive::decode_rest(&mut document, *encoding)?,
        Amendment::Infer(samples, stated) => {
            remarks = infer(&mut document, samples, *stated).unwrap_or_else(|remark| vec![message(&remark)]);
        }
    }
    Ok(Amended { document, remarks })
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

fn what_if(document: &mut Document, edit: &Edit, memory: &Memory) -> Result<(), String> {
    apply(document, edit)?;
    if !is_running(document) {
        let shown = memory.shown().ok().map(|solved| solved.plan.to_json().into());
        document.anchor = shown.map(|plan| Anchor { plan, is_exact: false, is_running: false });
    }
    Ok(())
}

fn is_running(document: &Document) -> bool {
    document.anchor.as_ref().is_some_and(|anchor| anchor.is_running)
}

fn infer(document: &mut Document, samples: &[Upload], stated: Notation) -> Result<Vec<Message>, Remark> {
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
    document.texts.insert(inferred.path, inferred.text.into());
    Ok([found].into_iter().chain(inferred.remarks.iter().map(message)).collect())
}

fn message(remark: &Remark) -> Message {
    let text = match (&remark.file, remark.line) {
        (Some(file), Some(line)) => format!("{file}:{line}: {}", remark.message),
        (Some(file), None) => format!("{file}: {}", remark.message),
        (None, _) => remark.message.clone(),
    };
    Message { severity: remark.severity, code: remark.code.clone(), place: None, text, help: remark.help.clone() }
}
