//! A project's rule bases, from `data.json` and `kmodule.xml`: the files, streams and session settings of each.

use std::collections::{BTreeMap, BTreeSet};

use glob::{MatchOptions, Pattern};

use super::Project;
use super::driver::{BaseSpec, Hook, Moment, SESSIONS, SessionKey, SessionSpec, Sessions};
use super::kmodule::{self, KBase, KModule};
use super::limits::{self, MOST_BASES};
use super::maven::Standing;
use super::paths::{self, Role};
use super::properties::{self, BY_FOLDER, Properties};
use crate::diagnostic::{Diagnostic, MOST_SUGGESTIONS};
use crate::drl::syntax::{DEFAULT_PACKAGE, RuleFile};
use crate::portable;
use crate::source::{Span, Word};

/// The name of the only base of a project that names none.
const MAIN_BASE: &str = "main";

/// Rules that are compiled together, and how their sessions are driven.
#[derive(Clone, Debug, Default)]
pub struct BaseSettings {
    pub name: String,
    /// Where it is named, unless it is the one that is implied.
    pub span: Option<Span>,
    /// Indexes into [`Project::rule_files`], in order.
    pub files: Vec<usize>,
    /// Absent for all streams.
    pub streams: Option<Vec<Word>>,
    stream_names: BTreeSet<String>,
    pub per_event: bool,
    pub per_key: bool,
    pub session_key: Option<SessionKey>,
    pub cloud: bool,
    pub equality: bool,
    pub focus: Vec<Word>,
    pub outputs: Vec<Word>,
    pub hooks: Vec<Hook>,
    pub kmodule: kmodule::Settings,
    /// A `kmodule.xml` without any `kbase`, if nothing else says which mode the application uses.
    pub mode_in_doubt: Option<Span>,
}

impl BaseSettings {
    fn new(name: Option<&Word>, files: Vec<usize>, streams: Option<Vec<Word>>, session: SessionSpec) -> Self {
        Self {
            name: name.map_or(MAIN_BASE, |name| &name.text).to_owned(),
            span: name.map(|name| name.span),
            files,
            stream_names: streams.iter().flatten().map(|name| name.text.clone()).collect(),
            streams,
            per_event: session.sessions == Some(Sessions::PerEvent),
            per_key: session.sessions == Some(Sessions::PerKey),
            session_key: session.session_key,
            cloud: session.cloud == Some(true),
            equality: session.equality == Some(true),
            focus: session.focus.unwrap_or_default(),
            outputs: session.outputs.unwrap_or_default(),
            hooks: session.hooks.unwrap_or_default(),
            ..Self::default()
        }
    }

    pub fn has_one_session(&self) -> bool {
        !self.per_event && !self.per_key
    }

    /// As `data.json` spells it.
    pub fn sessions(&self) -> &'static str {
        SESSIONS[usize::from(self.per_event) + 2 * usize::from(self.per_key)]
    }

    /// Whether its `streams` allow this one.
    pub fn may_get(&self, stream: &str) -> bool {
        self.streams.is_none() || self.stream_names.contains(stream)
    }

    pub fn rule_files<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = &'a RuleFile> + Clone {
        self.files.iter().map(|&file| &project.rule_files[file])
    }
}

/// Never empty. The properties of a module come before those that are `general`. `said` is of each rule file.
pub(super) fn resolve(
    project: &Project,
    modules: &[KModule],
    general: &Properties,
    said: &[Vec<Diagnostic>],
    out: &mut Vec<Diagnostic>,
) -> Vec<BaseSettings> {
    let files = project.rule_files.iter().map(|file| {
        // Of any other file Drools takes the folder for the package.
        let path = &*project.sources.file(file.file).path;
        let shows_package =
            paths::extension(path) == "drl" || matches!(paths::role(path), Some(Role::Table | Role::Sheet));
        (path, if shows_package { &*file.package } else { DEFAULT_PACKAGE })
    });
    let (kbases, homes) = modules.iter().flat_map(|module| module.kbases.iter().map(move |one| (one, module))).unzip();
    let (files, by_place) = (files.collect(), BTreeMap::new());
    let mut resolver = Resolver { project, files, by_place, modules, general, kbases, homes, out };
    for (index, &(path, _)) in resolver.files.iter().enumerate() {
        let places = std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0));
        places.for_each(|place| resolver.by_place.entry(place).or_default().push(index));
    }
    let mut bases = resolver.named();
    if bases.is_empty() {
        let all = resolver.own_files().collect();
        let mut main = BaseSettings::new(None, all, None, project.data.session.clone());
        main.kmodule = kmodule::Settings::of(project, &main.files, &resolver.merged_properties(), None);
        main.mode_in_doubt = modules.first().filter(|_| project.data.session.cloud.is_none()).map(|module| module.span);
        bases.push(main);
    } else {
        drop_empty(project, said, &mut bases, resolver.out);
    }
    for base in bases.iter().filter(|base| base.per_event) {
        for hook in base.hooks.iter().filter(|hook| hook.at == Moment::Tick) {
            let message = format!("a session of base `{}` lasts for one event, so no tick reaches it", base.name);
            let error = Diagnostic::error("per-event", hook.class.span, message);
            out.push(error.help(r#"run the hook at "start" or "fired", or make the base "continuous""#));
        }
    }
    let spans = |per_key: bool| -> BTreeSet<Span> {
        let own = bases.iter().filter(|base| base.per_key == per_key);
        own.filter_map(|base| Some(base.session_key.as_ref()?.span)).collect()
    };
    for &span in spans(false).difference(&spans(true)) {
        let error =
            Diagnostic::error("session-key", span, "`session_key` is only for a base with a session for each key");
        out.push(error.help(r#"add `"session": "per_key"`, or remove it"#));
    }
    bases
}

struct Resolver<'a> {
    project: &'a Project,
    /// Each rule file's path and package.
    files: Vec<(&'a str, &'a str)>,
    /// The rule files at each path, which may be a folder's.
    by_place: BTreeMap<&'a str, Vec<usize>>,
    modules: &'a [KModule],
    general: &'a Properties,
    kbases: Vec<&'a KBase>,
    /// The module of each of `kbases`.
    homes: Vec<&'a KModule>,
    out: &'a mut Vec<Diagnostic>,
}

impl Resolver<'_> {
    fn named(&mut self) -> Vec<BaseSettings> {
        let (data, mut bases) = (&self.project.data, Vec::new());
        if let Some(extra) =
            (self.kbases.get(MOST_BASES).map(|kbase| &kbase.name)).or(data.bases.get(MOST_BASES).map(|spec| &spec.name))
        {
            self.out.push(limits::too_many(extra.span, MOST_BASES, "bases"));
            return bases;
        }
        // Bases that all list their files leave nothing for `kmodule.xml` to say.
        let is_heeded = data.bases.is_empty() || data.bases.iter().any(|spec| spec.files.is_none());
        let kbases = if is_heeded { self.kbases.clone() } else { Vec::new() };
        let is_listed = |name: &Word| data.bases.iter().any(|spec| spec.name.text == name.text && spec.files.is_some());
        for name in self.kbases.iter().map(|kbase| &kbase.name).filter(|name| !is_heeded || is_listed(name)) {
            let message = format!("the `kbase` `{}` is not used, since `bases` in data.json lists files", name.text);
            let warning = Diagnostic::warning("ignored-setting", name.span, message);
            self.out.push(warning.help("to use it, give it an entry there without `files`; or else remove it"));
        }
        let properties: Vec<Properties> = (self.homes.iter())
            .map(|home| self.general.clone().into_iter().chain(home.properties.clone()).collect())
            .collect();
        let spec_of = |name: &Word| data.bases.iter().find(|spec| spec.name.text == name.text);
        let own_files = |(kbase, own): (&&KBase, &Properties)| -> Vec<usize> {
            let seen = self.seen_from(kbase);
            let files: Vec<_> = seen.iter().map(|&index| self.files[index]).collect();
            let chosen = kbase.own_files(&files, own.get(BY_FOLDER).is_some_and(|is| is.text == "true"));
            chosen.into_iter().map(|index| seen[index]).collect()
        };
        let own_files: Vec<_> = kbases.iter().zip(&properties).map(own_files).collect();
        for (index, kbase) in kbases.iter().enumerate() {
            if kbases[..index].iter().any(|other| other.name.text == kbase.name.text) {
                let message = format!("there is already a base named `{}`", kbase.name.text);
                self.out.push(Diagnostic::error("duplicate-name", kbase.name.span, message));
                continue;
            }
            let spec = spec_of(&kbase.name);
            if spec.is_none_or(|spec| spec.files.is_none()) {
                let (streams, given) =
                    spec.map(|spec| (spec.streams.clone(), spec.session.clone())).unwrap_or_default();
                let (session, ksession) = kbase.driven(given.or(&data.session), self.out);
                let mut base = BaseSettings::new(Some(&kbase.name), self.included(index, &own_files), streams, session);
                base.kmodule = kmodule::Settings::of(self.project, &base.files, &properties[index], ksession);
                bases.push(base);
            }
        }
        let mut merged = None;
        for BaseSpec { name, files, streams, session } in &data.bases {
            if let Some(files) = files {
                let session = session.clone().or(&data.session);
                let mut base = BaseSettings::new(Some(name), self.listed(files), streams.clone(), session);
                let properties = merged.get_or_insert_with(|| self.merged_properties());
                base.kmodule = kmodule::Settings::of(self.project, &base.files, properties, None);
                bases.push(base);
            } else if kbases.iter().all(|kbase| kbase.name.text != name.text) {
                let message =
                    format!("base `{}` has no `files`, and no kmodule.xml has a base of that name", name.text);
                let error = Diagnostic::error("missing-key", name.span, message).help("list its files or folders");
                self.out.push(error.suggest(&name.text, kbases.iter().map(|kbase| &*kbase.name.text)));
            }
        }
        bases
    }

    /// The application's rule files.
    fn own_files(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|&index| self.project.checkout.standing(self.files[index].0) == Standing::Own)
    }

    /// A `kbase` chooses among the files of its own Maven module, if that has any, and those that the user has put on top.
    fn seen_from(&self, kbase: &KBase) -> Vec<usize> {
        let Project { checkout, sources, .. } = self.project;
        let home = checkout.owner(&sources.file(kbase.name.span.file).path);
        let is_near = |&index: &usize| checkout.owner(self.files[index].0) == home;
        let has_own = self.own_files().any(|index| is_near(&index));
        self.own_files().filter(|index| !has_own || is_near(index) || !self.files[*index].0.contains('/')).collect()
    }

    /// For a base that no module declares.
    fn merged_properties(&mut self) -> Properties {
        let of_modules = properties::merge(self.modules.iter().map(|module| &module.properties), self.out);
        self.general.clone().into_iter().chain(of_modules).collect()
    }

    /// The files of a `kbase`, and of all that it includes.
    fn included(&mut self, first: usize, own_files: &[Vec<usize>]) -> Vec<usize> {
        let (mut seen, mut pending) = (BTreeSet::from([first]), vec![first]);
        let by_name: BTreeMap<_, _> =
            self.kbases.iter().enumerate().rev().map(|(index, kbase)| (&kbase.name.text, index)).collect();
        while let Some(index) = pending.pop() {
            for name in &self.kbases[index].includes {
                match by_name.get(&name.text).copied() {
                    Some(other) => pending.extend(seen.insert(other).then_some(other)),
                    None if index == first => {
                        let message = format!("there is no base `{}` to include", name.text);
                        let error = Diagnostic::error("unknown-base", name.span, message)
                            .help("add its kmodule.xml and its rule files to the project");
                        self.out.push(error.suggest(&name.text, self.kbases.iter().map(|kbase| &*kbase.name.text)));
                    }
                    None => {}
                }
            }
        }
        seen.into_iter().flat_map(|index| &own_files[index]).copied().collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn listed(&mut self, entries: &[Word]) -> Vec<usize> {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let mut found = BTreeSet::new();
        for Word { text, span } in entries {
            let plain = &*paths::plain(text);
            // A bundle's copy of a file may have had to take another name.
            let named = self.by_place.get(plain).or_else(|| self.by_place.get(&*portable::path(plain)));
            let mut matching = named.cloned().unwrap_or_default();
            if let Some(pattern) = Pattern::new(plain).ok().filter(|_| plain.contains(['*', '?', '['])) {
                let fitting = self.by_place.iter().filter(|(place, _)| pattern.matches_with(place, options));
                matching.extend(fitting.flat_map(|(_, files)| files));
            } else if plain.is_empty() && !text.contains("..") {
                matching.extend(0..self.files.len());
            }
            if matching.is_empty() {
                let error = Diagnostic::error("unknown-file", *span, format!("`{text}` fits no rule file"))
                    .help("give a file, a folder or a pattern such as `rules/card*.drl`, from the project's folder");
                let known = self.files.iter().map(|(path, _)| *path);
                self.out.push(if self.out.len() < MOST_SUGGESTIONS { error.suggest(text, known) } else { error });
            }
            found.extend(matching);
        }
        found.into_iter().collect()
    }
}

/// Leaves out bases without rules. A file that could not be read may have some.
fn drop_empty(project: &Project, said: &[Vec<Diagnostic>], bases: &mut Vec<BaseSettings>, out: &mut Vec<Diagnostic>) {
    let may_have_rules =
        |&file: &usize| !project.rule_files[file].rules.is_empty() || said[file].iter().any(Diagnostic::is_error);
    let has_rules = |base: &BaseSettings| base.files.iter().any(may_have_rules);
    for base in bases.iter().filter(|base| !has_rules(base)) {
        let message = format!("base `{}` has no rules, so it does not run", base.name);
        out.push(Diagnostic::warning("empty-base", base.span, message));
    }
    if bases.iter().any(has_rules) { bases.retain(has_rules) } else { bases.truncate(1) }
}
