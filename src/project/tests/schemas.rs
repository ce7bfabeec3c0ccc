//! Keeps the published schemas in step with the readers.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{KEYS_ASKED, read};
use crate::schema::Schema;

fn validator(schema: Schema) -> impl Fn(&Value) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:schema", schema.json()).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    move |value| schemas.validate(value, index).map_err(|error| format!("{error:#}"))
}

/// Those of each object that the schema describes.
fn keys(schema: &Value) -> BTreeSet<BTreeSet<&str>> {
    let own = schema["properties"].as_object().map(|properties| properties.keys().map(String::as_str).collect());
    schema.as_object().into_iter().flatten().flat_map(|(_, part)| keys(part)).chain(own).collect()
}

#[test]
fn the_schemas_have_just_the_keys_that_the_settings_are_asked_for() {
    let every_object = json!({"streams": [{"name": "A", "deserializer": {}}], "columns": {}, "types": {"T": {}}, "globals": {"g": {}},
        "bases": [{"name": "b"}], "hooks": [{}], "encoding": {}, "machines": [{}], "handlers": [{"name": "h"}]});
    KEYS_ASKED.take();
    read(&[("data.json", every_object.to_string().as_bytes())]);
    assert_eq!(KEYS_ASKED.take(), &keys(&Schema::Data.json()) | &keys(&Schema::Cluster.json()));
}

#[test]
fn the_committed_schemas_are_those_of_the_types() {
    for schema in [Schema::Data, Schema::Cluster, Schema::Plan, Schema::Stats] {
        let name = format!("{schema:?}").to_lowercase();
        let path = format!("schemas/{name}.schema.json");
        let committed = std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(committed == schema.text(), "{path} is stale: run `cargo run -- schema {name} > {path}`");
    }
}

#[test]
fn the_examples_fit_the_schemas() {
    let [data, cluster] = [Schema::Data, Schema::Cluster].map(validator);
    let parsed = |bytes: &[u8]| {
        let text = str::from_utf8(bytes).unwrap().lines().filter(|line| !line.trim_start().starts_with("//"));
        serde_json::from_str::<Value>(&text.collect::<String>()).unwrap()
    };
    for name in crate::examples::names() {
        let files = crate::examples::project(name).unwrap();
        assert_eq!((data(&parsed(&files["data.json"])), cluster(&parsed(&files["cluster.json"]))), (Ok(()), Ok(())));
    }
}

#[test]
fn a_schema_and_its_reader_agree_on_what_is_wrong() {
    let data = [
        (json!({"$schema": "s", "format": "1", "streams": ["A", {"name": "B", "rate": "0.5", "key": "id"}]}), true),
        (json!({"format": 2}), false),
        (json!({"streams": [{"rate": 1}]}), false),
        (json!({"streams": [{"name": "A", "rate": "1,234"}]}), false),
        (json!({"streams": [{"name": "A", "rate": -1}]}), false),
        (json!({"streams": [{"name": "A", "kind": "last"}]}), false),
        (json!({"globals": {"g": {"readonly": true}}}), false),
        (json!({"dependencies": ["a:b"]}), false),
    ];
    let cluster = [
        (json!({"machines": ["a", {"cores": "2"}], "handlers": [{"name": "h", "rules": "*", "shard_by": "id"}]}), true),
        (json!({"machines": 10_001}), false),
        (json!({"machines": [{"cores": 1.5}]}), false),
        (json!({"handlers": [{"name": "h"}]}), false),
    ];
    let stats = [
        (json!({"failure": null, "seconds": "2", "streams": [{"name": "A", "rate": null}]}), true),
        (json!({"seconds": 1, "streams": [{"name": "A", "shares": {"f": {"x": 2}}}]}), false),
        (json!({"seconds": 1, "rule": []}), false),
    ];
    for (schema, cases) in [(Schema::Data, &data[..]), (Schema::Cluster, &cluster), (Schema::Stats, &stats)] {
        let validate = validator(schema);
        for (file, is_right) in cases {
            let project = read(&[(&schema.file_name(), file.to_string().as_bytes())]);
            assert_eq!([validate(file).is_ok(), project.diagnostics.is_empty()], [*is_right; 2], "{file}");
        }
    }
}
