//! Globals that nothing gives a value, on which a run would stop before its first event.

use crate::analyse::bases::RuleBase;
use crate::analyse::types::jdk;
use crate::diagnostic::Diagnostic;
use crate::drl::syntax::TypeForm;
use crate::drl::words;
use crate::escape::quoted;
use crate::project::Project;

pub fn check(project: &Project, RuleBase { globals, types, settings, .. }: &RuleBase, out: &mut Vec<Diagnostic>) {
    let services = project
        .java_files
        .iter()
        .find(|file| file.types.iter().any(|own| file.full_name(own) == "cepplanner.app.Services"));
    let services: Option<Vec<&str>> = services.map(|file| words(&project.sources.file(file.file).text).collect());
    // Only in a `Services` of the generated form is it plain what it leaves out.
    let may_be_given = |name: &str| {
        services.as_ref().is_some_and(|words| {
            let cases = words.windows(3).filter(|own| own[0] == name);
            let mut answers = cases.chain(words.windows(3).filter(|own| own[0] == "default"));
            answers.next().is_none_or(|own| own[1..] != ["->", "null"])
        })
    };
    for declared in settings.rule_files(project).flat_map(|file| &file.globals) {
        let (name, text) = (&declared.name.text, quoted(&declared.name.text));
        let Some((global, class)) = globals.by_name.get(name).and_then(|own| Some((own, own.class?))) else { continue };
        let may_be_interface = types[class].form == TypeForm::Abstract
            || !types[class].is_described() && !jdk::is_value(&types[class].name);
        let has_default = types.is_logger(class)
            || (global.is_collection && !global.changers.is_empty())
            || (may_be_interface && global.readers.is_empty());
        if global.users.is_empty()
            || has_default
            || global.spec.value.is_some()
            || global.spec.drain
            || may_be_given(&text)
        {
            continue;
        }
        let message = format!("nothing gives the global `{name}` a value, so a run will stop at once");
        out
            .push(Diagnostic::warning("missing-global", declared.name.span, message).help(match types[class].is_jdk() {
            true => format!(r#"add to data.json: `"globals": {{{text}: {{"value": …}}}}`"#),
            false => format!(
                "copy a bundle's Services.java to java/cepplanner/app/, and write there: `case {text} -> new {}(…);`",
                types[class].name
            ),
        }));
    }
}
