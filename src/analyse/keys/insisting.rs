//! `shard_by` in `cluster.json`: the keys that the user insists on, and what may then differ from one engine.

use super::{Assignment, Obstacle};
use crate::analyse::streams::Stream;
use crate::analyse::ties::{Handler, Tied};
use crate::analyse::types::properties;
use crate::diagnostic::Diagnostic;
use crate::project::data::StreamKind;
use crate::source::Span;

/// `None` if the user does not insist, or in a way that makes no sense.
pub fn keys(tied: &Tied, handler: &Handler, out: &mut Vec<Diagnostic>) -> Option<(Span, Assignment)> {
    let mut insisted =
        handler.specs.iter().filter_map(|&spec| tied.project.cluster.handlers[spec].shard_by.as_ref()).peekable();
    let (span, errors) = (insisted.peek()?.span, out.len());
    let types = &tied.base.types;
    let streams: Vec<&Stream> = keyed_streams(tied, handler).collect();
    let mut given = Assignment::new();
    for (name, field) in insisted.flat_map(|insisted| &insisted.fields) {
        let meant: Vec<_> =
            streams.iter().filter(|stream| name.as_ref().is_none_or(|name| name.text == stream.name())).collect();
        if let (Some(name), []) = (name, &meant[..]) {
            let message = format!("handler `{}` reads no events of a stream `{}`", handler.name, name.text);
            let error = Diagnostic::error("shard-by", name.span, message);
            out.push(error.suggest(&name.text, streams.iter().map(|stream| stream.name())));
            continue;
        }
        let fitting: Vec<_> = meant.iter().filter(|stream| tied.base.may_be_key(stream, &field.text)).collect();
        if fitting.is_empty() {
            let message = format!(
                "no stream of handler `{}` has a field `{}` that is text, a whole number or an enum",
                handler.name, field.text
            );
            let known = meant.iter().flat_map(|stream| types[stream.facts.class].fields.keys()).map(String::as_str);
            let error = Diagnostic::error("shard-by", field.span, message);
            out.push(error.suggest(&field.text, known.filter(|&name| name != field.text)));
        }
        for stream in fitting {
            if *given.entry(stream.facts.clone()).or_insert(field.text.clone()) != field.text {
                let message =
                    format!("handler `{}` is to be sharded by two fields of `{}`", handler.name, stream.name());
                out.push(Diagnostic::error("shard-by", field.span, message).help("tied rules share one key"));
            }
        }
    }
    if given.is_empty() && out.len() == errors {
        out.push(Diagnostic::error("shard-by", span, "`shard_by` names no field"));
    }
    (out.len() == errors).then_some((span, given))
}

fn keyed_streams<'a>(tied: &'a Tied, handler: &Handler) -> impl Iterator<Item = &'a Stream> + use<'a> {
    let base = &tied.base;
    let streams = tied.streams(handler).into_keys().map(|stream| &base.streams.list[stream.0]);
    streams.filter(|stream| stream.spec.kind != StreamKind::Reference)
}

/// Warns unless the planner would have found these shards safe, and adds the keys of derived facts.
pub fn check(
    tied: &Tied,
    handler: &Handler,
    (span, mut given): (Span, Assignment),
    safe: Result<Vec<Assignment>, Vec<Obstacle>>,
    out: &mut Vec<Diagnostic>,
) -> Assignment {
    let copied = keyed_streams(tied, handler).find(|stream| !given.contains_key(&stream.facts));
    let doubt = match (safe, copied) {
        (Ok(mut ways), None) => return ways.swap_remove(0),
        (Err(obstacles), _) => obstacles[0].reason(&tied.base.rules, &tied.project.sources),
        (Ok(_), Some(stream)) => format!("`{}` has no such key, so every shard gets all of it", stream.name()),
    };
    let message = format!("as shards, handler `{}` may miss, repeat or change detections: {doubt}", handler.name);
    out.push(
        Diagnostic::warning("shard-by", span, message).help("`./run verify` shows whether it does on your events"),
    );
    // An inserted fact with a field of the same name is taken to have its key there, for the runtime to check.
    let names: Vec<String> = given.values().cloned().collect();
    for facts in tied.inserted(handler) {
        if let Some(field) =
            names.iter().find(|field| properties::key_kind(&tied.base.types, facts.class, field).is_some())
        {
            given.entry(facts.clone()).or_insert(field.clone());
        }
    }
    given
}
