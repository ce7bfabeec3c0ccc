//! Whether the comparisons of shorthand rules make sense on the streams that they name.

use super::coverage;
use crate::analyse::streams::{Streams, streams_named};
use crate::analyse::types::{TypeId, Types};
use crate::diagnostic::Diagnostic;
use crate::drl::syntax::{Comparison, Operand};
use crate::project::data::StreamKind;
use crate::source::Word;

pub fn check(rule: &str, comparisons: &[Comparison], streams: &Streams, types: &Types, out: &mut Vec<Diagnostic>) {
    for word in
        comparisons.iter().flat_map(Comparison::streams).filter(|word| !streams.by_name.contains_key(&word.text))
    {
        out.push(coverage::unknown_stream(rule, word, streams, out.len()));
    }
    let named = streams_named(comparisons, streams);
    for &(id, word) in &named {
        let stream = &streams.list[id.0];
        if !stream.is_given {
            let message = format!("rule \"{rule}\" reads `{}`, which its base does not get", word.text);
            out.push(Diagnostic::error("unknown-stream", word.span, message).help("add it to the base's `streams`"));
            continue;
        }
        let complaint = if !types[stream.facts.class].is_unseen() && holds(stream.facts.class, types).is_none() {
            "has no field `value` that holds a number, a text or a truth value"
        } else if named.len() > 1 && (stream.spec.kind != StreamKind::Latest || !stream.spec.key.is_empty()) {
            "has no single latest value to compare with another stream's"
        } else {
            continue;
        };
        let message = format!("rule \"{rule}\" reads `{}`, which {complaint}", word.text);
        let help = "write the rule in DRL, or give the stream `\"kind\": \"latest\"`, no key and a field `value`";
        out.push(Diagnostic::error("shorthand", word.span, message).help(help));
    }
    let held = |word: &Word| holds(streams.list[streams.by_name.get(&word.text)?.0].facts.class, types);
    for Comparison { stream, operator, operand } in comparisons {
        let right = match operand {
            Operand::Number(_) => Some("a number"),
            Operand::Text(_) => Some("a text"),
            Operand::Boolean(_) => Some("a truth value"),
            Operand::Stream(other) => held(other),
        };
        let message = match (held(stream), right) {
            (Some(left), Some(right)) if left != right => {
                format!("`{}` is {left}, but is compared with {right}", stream.text)
            }
            (Some("a truth value"), _) if !matches!(*operator, "==" | "!=") => {
                format!("`{}` is a truth value, which `{operator}` cannot compare", stream.text)
            }
            _ => continue,
        };
        out.push(Diagnostic::error("shorthand", stream.span, message));
    }
}

/// What kind of thing the field `value` of a class is.
fn holds(class: TypeId, types: &Types) -> Option<&'static str> {
    let value = types.field(class, "value")?.class;
    match types.simple_name(value).to_lowercase().as_str() {
        "boolean" => Some("a truth value"),
        "double" | "float" | "long" | "int" | "integer" | "short" | "byte" | "bigdecimal" | "biginteger" => {
            Some("a number")
        }
        _ => types.is_value(value).then_some("a text"),
    }
}
