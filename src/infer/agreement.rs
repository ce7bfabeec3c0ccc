//! The event files that the runtime's reader is held to as well. The file of cases has their format.

use serde_json::{Value, json};

use super::Sampler;
use super::stream::Event;
use crate::project::Files;

const CASES: &str = "assets/runtime/tests/src/test/resources/event-files.jsonc";

fn bytes(case: &Value) -> Vec<u8> {
    let mut text = case["text"].as_str().unwrap().to_owned();
    if let (Some(part), Some(count)) = (case["fill"][0].as_str(), case["fill"][1].as_u64()) {
        text = text.replace('#', &part.repeat(count as usize));
    }
    if case["gzip"] == true {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut packer, text.as_bytes()).unwrap();
        return packer.finish().unwrap();
    }
    match case["saved_as"].as_str().unwrap_or("UTF-8") {
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "ISO-8859-1" => text.chars().map(|character| character as u8).collect(),
        label => encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(&text).0.into(),
    }
}

fn show(stream: &str, event: &Event) -> String {
    let mut fields: Vec<String> =
        event.fields.iter().filter_map(|(path, cell)| Some(format!(" {path}={}", cell.clone().into_text()?))).collect();
    fields.sort();
    format!("{stream} {}{}", event.time.unwrap_or_default(), fields.concat())
}

/// What is wrong, if anything is.
fn check(cases: &Value, group: &Value, case: &Value) -> Option<String> {
    let rules = format!("{}rule r when Trip() then end", cases["types"].as_str().unwrap());
    let data = json!({"streams": cases["streams"], "zone": case["zone"], "columns": case["columns"]});
    let project = Files::from([("r.drl".to_owned(), rules.into()), ("data.json".to_owned(), data.to_string().into())]);
    let mut sampler = Sampler::new(&project, serde_json::from_value(case.clone()).unwrap());
    let (mut events, mut rejected) = (Vec::new(), Vec::new());
    let file = case["file"].as_str().or(group["file"].as_str()).unwrap();
    let read = sampler.observe(file, &mut &bytes(case)[..], &mut |line, event| match event {
        Some((stream, event)) => events.push((line, show(stream, event))),
        None => rejected.push(line),
    });
    events.sort();
    let (said, found) = match read.and_then(|()| sampler.finish()) {
        Ok(inferred) => {
            (format!("{:?}", inferred.remarks), json!([Vec::from_iter(events.iter().map(|event| &event.1)), rejected]))
        }
        Err(stop) => (stop.to_string(), json!(stop.line.unwrap_or(0))),
    };
    let expected = case
        .get("stops")
        .cloned()
        .unwrap_or_else(|| json!([group["events"], case.get("rejected").unwrap_or(&json!([]))]));
    (found != expected || !said.contains(case["says"].as_str().unwrap_or_default())).then(|| format!("{found} {said}"))
}

#[test]
fn each_file_gives_what_its_group_expects() {
    let text = std::fs::read_to_string(format!("{}/{CASES}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let cases: Value = serde_json::from_str(&text[text.find("\n{").unwrap()..]).unwrap();
    let mut faults = Vec::new();
    for group in cases["groups"].as_array().unwrap() {
        for (name, case) in group["cases"].as_object().unwrap() {
            faults.extend(check(&cases, group, case).map(|fault| format!("{name}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
