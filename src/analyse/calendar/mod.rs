//! Where a base's rules, or the code that they reach, read the local calendar, which is in the JVM's time zone.
//!
//! Only static types matter here, and code runs that no rule calls, such as a decoder's. So this is a walk of its own,
//! which meets each function once.

mod attributes;
mod library;
mod members;
mod reach;
#[cfg(test)]
mod tests;
mod walk;

use super::bases::RuleBase;
use super::items::Items;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::source::Span;
use walk::Scan;

#[derive(Clone, Debug)]
pub struct Reading {
    /// Absent for code in jars.
    pub span: Option<Span>,
    /// Such as "`Date.getHours` reads the local calendar".
    pub what: String,
    /// If not, any zone is likely to do, as long as every JVM has the same.
    pub needs_name: bool,
}

/// The first reading that needs a named zone, or else the first.
pub(super) fn find(project: &Project, base: &RuleBase, items: &Items) -> Option<Reading> {
    let mut scan = Scan::new(project, items, base.types.clone());
    scan.start(base);
    let is_unseen = project.has_libraries()
        || scan.met_unreadable
        || project.diagnostics.iter().any(|found| found.code == "java-source");
    let mut found = scan.finish();
    let own = items.rules.iter().flat_map(|rule| &rule.item.attributes);
    found.extend(own.chain(items.package_attributes.values().flatten().copied()).filter_map(attributes::reading));
    let unseen = (is_unseen && project.data.zone.is_some()).then(|| Reading {
        span: None,
        what: "code that the planner cannot see may read the local calendar".to_owned(),
        needs_name: false,
    });
    found.into_iter().min_by_key(|reading| (!reading.needs_name, reading.span)).or(unseen)
}

pub(super) fn check(reading: Option<&Reading>, project: &Project) -> Option<Diagnostic> {
    let Reading { span, what, .. } = reading.filter(|reading| reading.needs_name && project.data.zone.is_none())?;
    let help = r#"add the zone in which your application runs to data.json, such as `"zone": "Asia/Tokyo"` or `"zone": "UTC"`"#;
    Some(Diagnostic::error("no-zone", *span, format!("{what}, and the project names no time zone")).help(help))
}

impl Reading {
    fn new(span: Span, subject: &str, needs_name: bool) -> Self {
        Self { span: Some(span), what: format!("{subject} reads the local calendar"), needs_name }
    }
}
