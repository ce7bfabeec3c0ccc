//! What a base takes from `kmodule.xml` besides its files and its mode.

use std::collections::{BTreeMap, BTreeSet};

use super::{Classes, KBase, KSession};
use crate::diagnostic::Diagnostic;
use crate::drl;
use crate::project::Project;
use crate::project::driver::{SessionSpec, Sessions};
use crate::project::properties::{self, ACCUMULATE, BY_FOLDER, Properties};
use crate::source::Span;

/// It has only what can change this base's results, so that the rest leaves fingerprints as they are.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Of Drools' compiler.
    pub properties: Properties,
    pub calendars: Classes,
    pub channels: Classes,
    /// The calendars that rules name, each where it first is.
    pub named_calendars: BTreeMap<String, Span>,
}

impl Settings {
    /// `files` are the base's, as indexes into [`Project::rule_files`].
    pub fn of(project: &Project, files: &[usize], properties: &Properties, ksession: Option<&KSession>) -> Self {
        let files = files.iter().map(|&file| &project.rule_files[file]);
        let mut named_calendars = BTreeMap::new();
        for file in files.clone() {
            let attributes = file.attributes.iter().chain(file.rules.iter().flat_map(|rule| &rule.attributes));
            for span in attributes.filter(|attribute| attribute.name == "calendars").map(|attribute| attribute.span) {
                let words = drl::words(&project.sources.file(span.file).text[span.start..span.end]);
                for name in words.filter(|word| word.starts_with(['"', '\''])) {
                    named_calendars.entry(drl::unquote(name)).or_insert(span);
                }
            }
        }
        let has_functions = properties.keys().any(|key| key.starts_with(ACCUMULATE));
        let texts = files.filter(|_| has_functions).map(|file| &project.sources.file(file.file).text);
        let words: BTreeSet<&str> = texts.flat_map(|text| drl::words(text)).collect();
        let mut properties = properties.clone();
        properties.retain(|key, value| match key.strip_prefix(ACCUMULATE) {
            Some(function) => words.contains(function),
            None => key != BY_FOLDER && !properties::is_default(key, &value.text),
        });
        let (calendars, channels) =
            ksession.map(|own| (own.calendars.clone(), own.channels.clone())).unwrap_or_default();
        Self { properties, calendars, channels, named_calendars }
    }
}

impl KBase {
    /// The settings of its sessions, of which those `given` in `data.json` come first, and the `ksession` that counts.
    pub fn driven(&self, given: SessionSpec, out: &mut Vec<Diagnostic>) -> (SessionSpec, Option<&KSession>) {
        let per_event = given.sessions.map(|sessions| sessions == Sessions::PerEvent);
        let is_of_other_type =
            |own: &KSession| per_event.is_some_and(|wanted| wanted != own.per_event.unwrap_or(false));
        let ksession = self.ksessions.iter().min_by_key(|own| (is_of_other_type(own), !own.is_default));
        out.extend(self.remarks.iter().chain(ksession.iter().flat_map(|own| &own.remarks)).cloned());
        let is_guessed = |own: &&KSession| {
            let mut rivals = self.ksessions.iter().filter(|other| is_of_other_type(other) == is_of_other_type(own));
            rivals.any(|other| other.span != own.span && other.is_default == own.is_default)
        };
        if let Some(own) = ksession.filter(is_guessed) {
            let message = format!("base `{}` runs as its first `ksession`, `{}`", self.name.text, own.name);
            let warning = Diagnostic::warning("ignored-setting", own.span, message);
            out.push(warning.help(r#"give `default="true"` to the one that your application uses, and no other"#));
        }
        let is_stateless = ksession.and_then(|own| own.per_event);
        let sessions = is_stateless.map(|is| if is { Sessions::PerEvent } else { Sessions::Continuous });
        let own = SessionSpec { sessions, ..self.session.clone() };
        let pairs = [
            ("session", per_event, is_stateless),
            ("mode", given.cloud, own.cloud),
            ("equals", given.equality, own.equality),
        ];
        for (key, ..) in pairs.into_iter().filter(|&(_, given, own)| given.zip(own).is_some_and(|(a, b)| a != b)) {
            let message = format!("base `{}` takes `{key}` from data.json, which differs from this", self.name.text);
            out.push(Diagnostic::note("ignored-setting", self.name.span, message));
        }
        let mut session = given.or(&own);
        session.cloud.get_or_insert(true);
        (session, ksession)
    }
}
