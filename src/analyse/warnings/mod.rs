//! Rules that Drools accepts, but that are likely to misbehave in production, on one engine as on many.

mod building;
mod coverage;
mod division;
mod driver;
mod expiry;
mod fields;
mod firing;
mod globals;
mod kmodule;
mod roles;
mod shorthand;
mod throws;
mod typing;

use super::calendar::{self, Reading};
use super::findings::Findings;
use super::merge::Analysis;
use super::recovery::Recovery;
use super::ties::{Party, Tied};
use crate::diagnostic::Diagnostic;
use crate::project::Project;

pub fn of_base(tied: &Tied, calendar: Option<&Reading>, findings: &mut Findings) {
    let (Tied { project, base, items, .. }, out) = (tied, &mut findings.sure);
    // Without the streams, most of these would only repeat that they could not be read.
    if project.data.is_broken {
        return;
    }
    for (rule, written) in base.rules.iter().zip(&items.rules) {
        shorthand::check(&rule.name, written.item.comparisons(), &base.streams, &base.types, out);
    }
    coverage::check_rules(project, base, out);
    coverage::check_inserts(project, base, out);
    expiry::check(base, out);
    firing::check(base, items, out);
    out.extend(calendar::check(calendar, project));
    division::check(items, &base.types, &project.sources, out);
    fields::check(project, items, &base.types, out);
    globals::check(project, base, out);
    roles::suggest(tied, out);
    building::check(tied, out);
    throws::check(tied, out);
    driver::check(base, items, findings);
    kmodule::check(project, base, items, &mut findings.sure);
}

pub fn of_project(project: &Project, analysis: &Analysis, out: &mut Vec<Diagnostic>) {
    if !project.data.is_broken {
        coverage::check_streams(project, analysis, out);
        out.extend(inexact_recoveries(analysis));
    }
}

fn inexact_recoveries(analysis: &Analysis) -> Vec<Diagnostic> {
    let note = |recovery: &Recovery| {
        let (inexact, Err(unbounded)) = (recovery.inexact.as_ref()?, &recovery.history) else { return None };
        let name = |obstacle: &Party| &analysis.rules[obstacle.rule.0].name;
        let message = format!("after a failure, detections may differ: rule \"{}\" {}", name(inexact), inexact.deed);
        let help = match unbounded.deed == inexact.deed {
            true => "state that is kept in facts is saved with the session".to_owned(),
            false => {
                format!("a replay cannot stand in for the snapshot, since \"{}\" {}", name(unbounded), unbounded.deed)
            }
        };
        Some(Diagnostic::note("inexact-recovery", inexact.span, message).help(help))
    };
    analysis.recovery.iter().filter_map(note).collect()
}
