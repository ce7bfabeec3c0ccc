//! Drools' configuration properties, from `kmodule.xml` and `kie.properties.conf`: which are honoured, which cannot
//! change a result, and which are refused.

use std::collections::BTreeMap;

use super::java_names::class_name;
use super::limits;
use super::paths::{PROPERTIES, file_name};
use crate::diagnostic::Diagnostic;
use crate::drl::is_identifier;
use crate::source::{FileId, Span, Word};

pub const ACCUMULATE: &str = "drools.accumulate.function.";
pub const BY_FOLDER: &str = "drools.groupDRLsInKieBasesByFolder";

/// Those that are honoured, each with its value in Drools' spelling.
pub type Properties = BTreeMap<String, Word>;

/// Where a property stands. Drools hands those of `kmodule.xml` to its compiler alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    KModule,
    File,
}

#[derive(Clone, Copy)]
enum Treatment {
    /// The first value is the default.
    Honoured(&'static [&'static str]),
    /// It tunes speed or messages.
    Harmless,
    /// Any other value than this is refused, with this advice.
    Fixed(&'static str, &'static str),
}

use Treatment::{Fixed, Harmless, Honoured};

pub const REMOVE: &str = "remove it, and compare the results with your application's by `verify --expect`";

#[rustfmt::skip]
const OF_COMPILER: &[(&str, Treatment)] = &[
    ("drools.propertySpecific", Honoured(&["ALWAYS", "ALLOWED", "DISABLED"])),
    ("drools.dialect.default", Honoured(&["java", "mvel"])),
    (BY_FOLDER, Honoured(&["false", "true"])),
    ("drools.defaultPackageName", Fixed("defaultpkg", "remove it, and give each rule file a `package` line")),
    ("drools.parser.processStringEscapes", Fixed("true", "remove it, and double the backslashes in the rules' texts")),
    ("drools.lang.level", Fixed("DRL6", "remove it, and write the rules in Drools' default grammar")),
    ("drools.prototypes", Fixed("disabled", "remove it, and `declare` the types")),
    ("drools.dump.dir", Harmless), ("drools.trimCellsInDTable", Harmless), ("drools.alphaNetworkCompiler", Harmless),
    ("drools.parallelRulesBuildThreshold", Harmless), ("drools.parallelLambdaExternalization", Harmless),
    ("drools.externaliseCanonicalModelLambda", Harmless), ("drools.reproducibleExecutableModelGeneration", Harmless),
];

#[rustfmt::skip]
const OF_ENGINE: &[(&str, Treatment)] = &[
    ("drools.eventProcessingMode", Fixed("stream", r#"remove it, and say `"mode": "cloud"` in data.json"#)),
    ("drools.equalityBehavior", Fixed("identity", r#"remove it, and say `"equals": "equality"` in data.json"#)),
    ("drools.dialect.mvel.strict", Fixed("true", "remove it, and give such types `@typesafe(false)`")),
    ("drools.sequential", Fixed("false", REMOVE)), ("drools.removeIdentities", Fixed("false", REMOVE)),
    ("drools.declarativeAgendaEnabled", Fixed("false", REMOVE)), ("drools.beliefSystem", Fixed("simple", REMOVE)),
    ("drools.directFiring", Fixed("false", REMOVE)), ("drools.accumulateNullPropagation", Fixed("false", REMOVE)),
    ("drools.forceEagerActivation", Fixed("false", REMOVE)), ("drools.parallelExecution", Fixed("sequential", REMOVE)),
    ("drools.consequenceExceptionHandler", Fixed(
        "org.drools.core.runtime.rule.impl.DefaultConsequenceExceptionHandler", "remove it, and catch in the consequences",
    )),
    ("drools.clockType", Harmless), ("drools.timedRuleExecution", Harmless), ("drools.timerJobFactory", Harmless),
    ("drools.sequential.agenda", Harmless), ("drools.threadSafe", Harmless), ("drools.maxThreads", Harmless),
    ("drools.keepReference", Harmless), ("drools.queryListener", Harmless), ("drools.sessionPool", Harmless),
    ("drools.kieBaseMutability", Harmless), ("drools.jittingThreshold", Harmless), ("drools.workItemHandlers", Harmless),
    ("drools.shareAlphaNodes", Harmless), ("drools.shareBetaNodes", Harmless), ("drools.compositeKeyDepth", Harmless),
    ("drools.alphaNodeHashingThreshold", Harmless), ("drools.alphaNodeRangeIndexThreshold", Harmless),
    ("drools.betaNodeRangeIndexEnabled", Harmless), ("drools.indexPrecedence", Harmless), ("kie.mbeans", Harmless),
    ("drools.indexLeftBetaMemory", Harmless), ("drools.indexRightBetaMemory", Harmless),
    ("drools.dialect.java.compiler", Harmless), ("drools.dialect.java.compiler.lnglevel", Harmless),
    ("drools.dialect.mvel.langLevel", Harmless),
];

/// Drools takes these from the JVM's own properties only.
const OF_JVM: [&str; 3] = ["drools.dateformat", "drools.defaultlanguage", "drools.defaultcountry"];

/// The analysis knows what each of them does.
#[rustfmt::skip]
const OWN_FUNCTIONS: [&str; 24] = [
    "count", "collectList", "collectSet", "average", "averageBD", "variance", "standardDeviation",
    "sum", "sumI", "sumL", "sumBI", "sumBD", "max", "maxN", "maxI", "maxL", "maxBI", "maxBD",
    "min", "minN", "minI", "minL", "minBI", "minBD",
];

pub fn is_default(key: &str, value: &str) -> bool {
    matches!(find(OF_COMPILER, key), Some(Honoured(values)) if values[0] == value)
}

fn find(table: &[(&str, Treatment)], key: &str) -> Option<Treatment> {
    table.iter().find(|(known, _)| *known == key).map(|&(_, treatment)| treatment)
}

pub fn refusal(span: Span, what: &str, help: &str) -> Diagnostic {
    Diagnostic::error("unsupported", span, format!("{what} is not supported")).help(help)
}

/// The value, if it is one to honour. The error may be a mere warning.
pub fn judge(key: &str, value: &Word, origin: Origin) -> Result<Option<Word>, Diagnostic> {
    let (text, span) = (value.text.as_str(), value.span);
    let ignored = |help| {
        let message = format!("Drools does not take `{key}` from this file, so it has no effect here either");
        Err(Diagnostic::warning("ignored-setting", span, message).help(help))
    };
    if let Some(name) = key.strip_prefix(ACCUMULATE) {
        if OWN_FUNCTIONS.contains(&name) {
            return Err(refusal(span, &format!("replacing Drools' own `{name}`"), "give your function another name"));
        }
        if !is_identifier(name) || class_name(value).is_err() {
            return Err(Diagnostic::error("bad-value", span, format!("`{key}` must name a function and its class")));
        }
        return Ok(Some(value.clone()));
    }
    if key.starts_with("drools.evaluator.") {
        return Err(refusal(span, &format!("the custom operator `{key}`"), "remove it, and call a function instead"));
    }
    if OF_JVM.contains(&key) {
        return ignored(r#"remove it, and write the rules' dates as "27-Oct-2025""#);
    }
    let of_compiler = find(OF_COMPILER, key).or(key.starts_with("drools.kbuilder.severity.").then_some(Harmless));
    match of_compiler.or(find(OF_ENGINE, key)) {
        Some(Harmless) => Ok(None),
        Some(_) if of_compiler.is_none() && origin == Origin::KModule => {
            ignored("remove it; the mode and equality are attributes of a `kbase`")
        }
        Some(Fixed(only, _)) if only.eq_ignore_ascii_case(text) => Ok(None),
        Some(Fixed(_, help)) => Err(refusal(span, &format!("`{key}` = \"{text}\""), help)),
        Some(Honoured(values)) => match values.iter().find(|known| known.eq_ignore_ascii_case(text)) {
            Some(&known) => Ok(Some(Word { text: known.to_owned(), span })),
            None => {
                let message = format!("`{key}` is \"{text}\", but must be one of {}", values.join(", "));
                Err(Diagnostic::error("bad-value", span, message))
            }
        },
        None => {
            let warning = Diagnostic::warning("unknown-key", span, format!("Drools 10.1 has no property `{key}`"));
            Err(warning.suggest(key, OF_COMPILER.iter().chain(OF_ENGINE).map(|&(known, _)| known)))
        }
    }
}

pub fn read_file(file: FileId, path: &str, text: &str, out: &mut Vec<Diagnostic>) -> Properties {
    let (name, mut properties) = (file_name(path), Properties::new());
    for (key, value) in lines(file, text) {
        match judge(key, &value, Origin::File) {
            Ok(None) => {}
            Ok(Some(value)) if name != PROPERTIES && is_default(key, &value.text) => {}
            // Whether it has any effect depends on the version of the user's application.
            Ok(Some(value)) if name != PROPERTIES => {
                let help = format!("if your application relies on `{key}`, move it to {PROPERTIES}; if not, remove it");
                out.push(refusal(value.span, &format!("{name}, which Drools 10 no longer reads,"), &help));
            }
            Ok(Some(value)) => _ = properties.insert(key.to_owned(), value),
            Err(diagnostic) => out.push(diagnostic),
        }
    }
    properties
}

/// The keys and values of a file with one on each line. A value has the place of its line.
pub fn lines(file: FileId, text: &str) -> impl Iterator<Item = (&str, Word)> {
    limits::lines(text).filter(|(_, line)| !line.trim().is_empty() && !line.trim().starts_with(['#', '!'])).map(
        move |(at, line)| {
            let (key, rest) = line.trim().split_once(['=', ':', ' ', '\t']).unwrap_or((line.trim(), ""));
            let text = rest.trim_start().trim_start_matches(['=', ':']).trim().to_owned();
            (key, Word { text, span: Span::new(file, at, at + line.len()) })
        },
    )
}

/// Those of several files, which must agree.
pub fn merge<'a>(all: impl Iterator<Item = &'a Properties>, out: &mut Vec<Diagnostic>) -> Properties {
    let mut merged = Properties::new();
    for (key, value) in all.flatten() {
        let first = merged.entry(key.clone()).or_insert_with(|| value.clone());
        if first.text != value.text {
            let message = format!("`{key}` is \"{}\" here, but \"{}\" in another file", value.text, first.text);
            out.push(Diagnostic::error("duplicate-key", value.span, message).help("keep one of them"));
        }
    }
    merged
}
