//! Reads each base on its own, with the streams that they all share.

use std::collections::{BTreeMap, BTreeSet};

use super::{Draft, RuleBase};
use crate::analyse::driver::Driver;
use crate::analyse::findings::Findings;
use crate::analyse::globals::{Globals, Statics, links};
use crate::analyse::items::Items;
use crate::analyse::rules::{Lifetimes, infer_streams, read_index, read_rules};
use crate::analyse::streams::{self, Streams, subtypes};
use crate::analyse::types::{Classes, Declarations};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::data::StreamSpec;
use crate::source::{Span, Word};

/// The streams that a base lists, each with its first place.
type Listed<'p> = BTreeMap<&'p str, Span>;

pub fn read_each<'p>(project: &'p Project, findings: &mut Findings) -> Vec<Draft<'p>> {
    if !project.data.streams.is_empty() {
        return read_with(project, &project.data.streams, false, findings);
    }
    let implied = streams::implied_by_shorthand(project);
    if project.bases.len() == 1 {
        return read_with(project, &implied, true, findings);
    }
    // Each base may imply streams that the others get too, so all are read again with the whole list.
    let drafts = read_with(project, &implied, true, &mut Findings::default());
    let (mut specs, mut classes) = (implied.clone(), BTreeMap::new());
    for RuleBase { streams, types, .. } in drafts.iter().map(|draft| &draft.base) {
        for stream in &streams.list[implied.len()..] {
            let is_unseen = types[stream.facts.class].is_unseen() && !types[stream.facts.class].is_outlined;
            let class = if is_unseen { types.simple_name(stream.facts.class) } else { &stream.class_name };
            let mut spec = stream.spec.clone();
            spec.class = Some(Word { text: class.to_owned(), span: spec.name.span });
            if classes.get(&spec.name.text).is_some_and(|other| *other != class) {
                spec.name.text = spec.name.text.replacen(types.simple_name(stream.facts.class), class, 1);
            }
            specs.extend(classes.insert(spec.name.text.clone(), class).is_none().then_some(spec));
        }
    }
    read_with(project, &specs, false, findings)
}

fn read_with<'p>(project: &'p Project, specs: &[StreamSpec], infers: bool, findings: &mut Findings) -> Vec<Draft<'p>> {
    let mut classes: Vec<Classes> = project.bases.iter().map(|base| Classes::read(project, base)).collect();
    let listed: Vec<Listed> = (project.bases.iter())
        .map(|base| base.streams.iter().flatten().rev().map(|name| (name.text.as_str(), name.span)).collect())
        .collect();
    let owners: Vec<_> = specs.iter().map(|spec| owner(&classes, &listed, spec, &mut findings.sure)).collect();
    let declared: BTreeSet<String> = classes.iter().flat_map(Classes::declared_names).collect();
    classes.iter_mut().for_each(|classes| classes.declared_anywhere.clone_from(&declared));
    classes.into_iter().map(|classes| read_base(classes, specs, &owners, infers, findings)).collect()
}

/// The name of the stream's class, if some base declares it in DRL. Only the bases that do can get the stream.
fn owner(classes: &[Classes], listed: &[Listed], spec: &StreamSpec, out: &mut Vec<Diagnostic>) -> Option<String> {
    let (name, written) = (&spec.name.text, spec.class.as_ref().unwrap_or(&spec.name));
    let bases = || classes.iter().map(|classes| (classes.settings, classes.declared(&written.text)));
    let declaring = || bases().filter_map(|(base, class)| Some((base, class?)));
    let (first, class) = declaring().find(|(base, _)| base.may_get(name)).or_else(|| declaring().next())?;
    for ((base, own), listed) in
        bases().zip(listed).filter(|((base, own), _)| base.may_get(name) && *own != Some(class))
    {
        if let Some(own) = own {
            let message =
                format!("`{}` is `{class}` in base `{}`, but `{own}` in `{}`", written.text, first.name, base.name);
            let error = Diagnostic::error("ambiguous-type", written.span, message);
            out.push(error.help("give the class with its package, as `type`"));
        } else if let Some(&span) = listed.get(name.as_str()) {
            let message = format!("base `{}` cannot get `{name}`: none of its files declares `{class}`", base.name);
            let error = Diagnostic::error("unknown-type", span, message);
            out.push(error.help("add the file that declares it to this base too"));
        }
    }
    Some(class.to_owned())
}

/// With `infers`, what the rules read and nothing supplies is added to the streams.
fn read_base<'p>(
    mut classes: Classes<'p>,
    specs: &[StreamSpec],
    owners: &[Option<String>],
    infers: bool,
    findings: &mut Findings,
) -> Draft<'p> {
    let Classes { project, settings, .. } = classes;
    let mut streams = Streams::read(&mut classes, specs, owners, &mut findings.sure);
    classes.limit_supertypes(&mut findings.sure);
    let items = Items::index(&mut classes);
    let mut driver = Driver::read(&items, &mut classes, findings);
    let mut rules = read_rules(&items, &mut classes.types, &streams, &mut findings.sure);
    let links = links::find(project, &items, &Statics::new(&classes.types, &rules), &rules);
    driver.add_inserts(project, &classes.types, &links, &mut rules);
    if infers {
        infer_streams(&mut streams, &mut classes, &rules, &mut findings.sure);
    }
    let declarations = Declarations::new(&mut classes);
    subtypes::assign(&declarations, &mut classes, &mut streams, &mut findings.sure);
    let lifetimes = Lifetimes::infer(&items, &mut classes.types, &rules, &project.sources, settings.cloud);
    let globals = Globals::gather(&items, &classes, &rules, &links, findings);
    let Classes { types, packages, .. } = classes;
    let index = read_index(&types, &rules);
    let (settings, fed_by) = (settings.clone(), streams.by_read(&types, &index));
    let (first_rule, unfed, hooked, constants, session_keys) = Default::default();
    let base = RuleBase {
        settings,
        first_rule,
        types,
        packages,
        streams,
        rules,
        globals,
        lifetimes,
        driver,
        index,
        fed_by,
        unfed,
        hooked,
        constants,
        session_keys,
    };
    Draft { project, base, items, declarations }
}
