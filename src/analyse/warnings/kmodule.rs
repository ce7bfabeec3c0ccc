//! What `kmodule.xml` leaves open: the calendars that rules name, and the mode where it declares no base.

use crate::analyse::bases::RuleBase;
use crate::analyse::driver::words_of;
use crate::analyse::items::Items;
use crate::diagnostic::{Diagnostic, MOST_SUGGESTIONS};
use crate::drl::syntax::Pattern;
use crate::drl::traversal::patterns;
use crate::project::Project;

pub fn check(project: &Project, base: &RuleBase, items: &Items, out: &mut Vec<Diagnostic>) {
    check_calendars(project, base, out);
    let Some(span) = base.settings.mode_in_doubt else { return };
    // Drools refuses a window in cloud mode, so that application has chosen stream mode.
    let has_window = items.rules.iter().flat_map(|rule| patterns(rule.item.conditions())).any(Pattern::has_window);
    let mut reads = base.rules.iter().flat_map(|rule| &rule.reads);
    if !has_window && reads.any(|read| base.types.is_event(read.facts.class)) {
        let message = "without a `kbase`, Drools runs in cloud mode unless the application's code chooses stream mode";
        let error = Diagnostic::error("missing-key", span, message);
        out.push(error.help(r#"say which it is in data.json: `"mode": "cloud"` or `"mode": "stream"`"#));
    }
}

fn check_calendars(project: &Project, base: &RuleBase, out: &mut Vec<Diagnostic>) {
    let settings = &base.settings.kmodule;
    // A hook is no such place: it runs in one session only, and not again after a restore.
    let services = project.java_files.iter().find(|file| file.types.iter().any(|class| class.name.text == "Services"));
    let services = services.and_then(|file| words_of(project, &format!("{}.Services", file.package)));
    let may_be_supplied = services.is_some_and(|words| words.contains("getCalendars") || project.has_libraries());
    for (name, &span) in &settings.named_calendars {
        let Some(class) = settings.calendars.get(name) else {
            let error =
                Diagnostic::error("unknown-calendar", span, format!("nothing supplies the calendar \"{name}\"")).help(
                    "list it under `<calendars>` in the base's `ksession`, or set it in `Services.opened` under java/",
                );
            let known = settings.calendars.keys().map(String::as_str).take(MOST_SUGGESTIONS);
            out.extend((!may_be_supplied).then(|| error.suggest(name, known)));
            continue;
        };
        let words = words_of(project, &class.text).unwrap_or_default();
        let mut states = base.globals.by_name.iter().filter(|(_, state)| state.class.is_none());
        let is_named = |state: &str| words.contains(state.rsplit('.').next().unwrap_or_default());
        if let Some((name, state)) = states.find(|(name, state)| !state.changers.is_empty() && is_named(name)) {
            let message = format!("this calendar uses {}, which rules change", state.describe(name));
            out.push(Diagnostic::error("unsupported", class.span, message).help("test that state in the conditions"));
        }
    }
}
