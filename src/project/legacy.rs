//! Imports of classes that Drools 5 had and today's Drools has not, with what took their place.

use std::collections::BTreeSet;

use super::Project;
use crate::diagnostic::Diagnostic;
use crate::drl::syntax::Import;

const DRIVER: &str = "";

/// Classes and packages below `org.drools`, with their successors. The first that fits decides.
const MOVED: [(&str, &str); 36] = [
    ("KnowledgeBase", "org.kie.api.KieBase"),
    ("KnowledgeBaseConfiguration", "org.kie.api.KieBaseConfiguration"),
    ("RuleBase", "org.kie.api.KieBase"),
    ("WorkingMemory", "org.kie.api.runtime.KieRuntime"),
    ("WorkingMemoryEntryPoint", "org.kie.api.runtime.rule.EntryPoint"),
    ("StatefulSession", "org.kie.api.runtime.KieSession"),
    ("FactHandle", "org.kie.api.runtime.rule.FactHandle"),
    ("QueryResults", "org.kie.api.runtime.rule.QueryResults"),
    ("spi.KnowledgeHelper", "org.kie.api.runtime.rule.RuleContext"),
    ("spi.Activation", "org.kie.api.runtime.rule.Match"),
    ("runtime.StatefulKnowledgeSession", "org.kie.api.runtime.KieSession"),
    ("runtime.StatelessKnowledgeSession", "org.kie.api.runtime.StatelessKieSession"),
    ("runtime.KnowledgeRuntime", "org.kie.api.runtime.KieRuntime"),
    ("runtime.KnowledgeContext", "org.kie.api.runtime.KieContext"),
    ("runtime.KnowledgeSessionConfiguration", "org.kie.api.runtime.KieSessionConfiguration"),
    ("runtime.rule.WorkingMemoryEntryPoint", "org.kie.api.runtime.rule.EntryPoint"),
    ("runtime.rule.WorkingMemory", "org.kie.api.runtime.rule.RuleRuntime"),
    ("runtime.rule.Activation", "org.kie.api.runtime.rule.Match"),
    ("runtime", "org.kie.api.runtime"),
    ("time.SessionClock", "org.kie.api.time.SessionClock"),
    ("time.SessionPseudoClock", "org.kie.api.time.SessionPseudoClock"),
    ("time.Calendar", "org.kie.api.time.Calendar"),
    ("definition.KnowledgePackage", "org.kie.api.definition.KiePackage"),
    ("definition", "org.kie.api.definition"),
    ("KnowledgeBaseFactory", DRIVER),
    ("RuleBaseFactory", DRIVER),
    ("StatelessSession", DRIVER),
    ("ClockType", DRIVER),
    ("compiler.PackageBuilder", DRIVER),
    ("io.ResourceFactory", DRIVER),
    ("builder", DRIVER),
    ("agent", DRIVER),
    ("conf", DRIVER),
    ("event", DRIVER),
    ("logger", DRIVER),
    ("time.impl", DRIVER),
];

pub(super) fn check(project: &Project) -> Vec<Diagnostic> {
    let in_rules = project.rule_files.iter().flat_map(|file| &file.imports);
    let imports = in_rules.chain(project.java_files.iter().flat_map(|file| &file.imports));
    let classes = project.java_files.iter().flat_map(|file| {
        file.types.iter().map(|class| format!("{}.{}", file.package, class.name.text)).chain([file.package.clone()])
    });
    let own: BTreeSet<String> = classes.collect();
    let found =
        imports.filter_map(|import| Some((import, advice(import)?))).filter(|(import, _)| !own.contains(&import.path));
    let warning = |(import, help): (&Import, String)| {
        let message = format!("`{}` is from Drools 5, so the bundle will not build", import.path);
        Diagnostic::warning("drools-5", import.span, message).help(help)
    };
    found.map(warning).collect()
}

fn advice(import: &Import) -> Option<String> {
    let below = import.path.strip_prefix("org.drools.")?;
    let rest_after = |old: &str| below.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with('.'));
    let (new, rest) = MOVED.iter().find_map(|&(old, new)| Some((new, rest_after(old)?)))?;
    Some(match new {
        DRIVER => {
            "the bundle builds and drives the sessions: leave this code out, and describe it in data.json".to_owned()
        }
        _ => format!("use `{new}{rest}{}` instead", if import.wildcard { ".*" } else { "" }),
    })
}
