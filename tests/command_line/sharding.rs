//! Filters and shards in plans: as made, stored, refused and replanned.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Project, list, read_json};

const RULES: &str = r#"rule fast when Reading(signal == "speed", value > 100) then end
rule hot when $a : Reading(signal == "oil") Reading(car == $a.car, signal == "<rpm>", this after[0s, 1s] $a) then end
rule last when accumulate(Reading(signal == "door", $v : value) over window:length(5); $s : sum($v)) then end
"#;

fn project(cars: &Value) -> Project {
    let data = json!({"streams": [{
        "name": "Reading", "rate": 1000, "key": "car", "expires": "2s",
        "fields": {"time": "long", "car": "String", "signal": "String", "value": "double"},
        "shares": {"signal": {"speed": 0.4, "oil": 0.2, "<rpm>": 0.2, "door": 0.01, "idle": 0.19}, "car": cars},
        "quantiles": {"value": [0, 200]},
    }]});
    Project::of(&[("rules.drl", RULES), ("data.json", &data.to_string()), ("cluster.json", r#"{"machines": 4}"#)])
}

fn sessions(plan: &Value) -> Vec<&Value> {
    list(&plan["machines"]).iter().flat_map(|machine| list(&machine["sessions"])).collect()
}

fn shards(plan: &Value) -> Vec<&Value> {
    sessions(plan).into_iter().filter(|session| session["shard"].is_object()).collect()
}

fn sent(plan: &Value) -> f64 {
    list(&plan["edges"]).iter().map(|edge| edge["rate"].as_f64().unwrap()).sum::<f64>().round()
}

#[test]
fn a_plan_sends_each_session_only_its_slices_and_keys() {
    let project = project(&json!({}));
    let plan = project.plan(&["--svg", "plan.svg"]);
    assert_eq!((shards(&plan).len(), sent(&plan)), (4, 200.0 + 400.0 + 10.0));
    assert_eq!(shards(&plan)[0]["shard"]["keys"], json!({"Reading": "car"}));
    let picture = fs::read_to_string(project.beside("plan.svg")).unwrap();
    let picture = roxmltree::Document::parse(&picture).unwrap();
    let texts: Vec<&str> = picture.descendants().filter_map(|node| node.text()).collect();
    assert!(texts.contains(&"shard 1/4 by car"), "{texts:?}");
    assert!(
        texts
            .iter()
            .any(|text| text.contains(r#"where signal in ("<rpm>", "oil") || signal == "speed" && value > 100"#)),
        "{texts:?}"
    );

    let whole = project.plan(&["--no-shards"]);
    assert_eq!((shards(&whole).len(), sent(&whole)), (0, 610.0));
    assert!(whole["figures"]["peak"].as_f64().unwrap() > 2.0 * plan["figures"]["peak"].as_f64().unwrap());
    let paper = project.plan(&["--model", "paper"]);
    assert_eq!((shards(&paper).len(), sent(&paper)), (0, 3000.0));
    assert!(list(&paper["edges"]).iter().all(|edge| edge.get("filter").is_none()));
    project
        .run("check", &[])
        .succeeds()
        .says(r#""last" has a length window, which counts the events of all keys (rules.drl:3)"#);
}

#[test]
fn a_hot_key_is_shown_as_the_limit() {
    let project = project(&json!({"bus 7": 0.6}));
    project.run("plan", &[]).succeeds().says(r#"Hot key: 60% of the events have the `car` "bus 7""#);
    project.run("size", &[]).succeeds().says(r#"60% of the events have the one value "bus 7" of `car`"#);
}

#[test]
fn a_stored_plan_keeps_its_shards_until_they_are_unsafe_and_is_refused_if_one_is_missing() {
    let project = project(&json!({}));
    let plan = project.plan(&["--out", "plan.json"]);
    let adopt = || project.run("bundle", &["--plan", "plan.json", "--out", "bundle"]);
    adopt().succeeds();
    let adopted = read_json(project.beside("bundle/plan.json"));
    assert_eq!((&adopted["machines"], &adopted["edges"]), (&plan["machines"], &plan["edges"]));

    project.write("rules.drl", RULES.replace("car == $a.car, ", ""));
    let why = r#"the stored plan shards the rule "hot", but "hot" reads `Reading` across keys"#;
    adopt().succeeds().says(why).says("moving `hot` from 4 shards to `m");
    let repaired = read_json(project.beside("bundle/plan.json"));
    let replanned =
        project.run("plan", &["--from", "plan.json", "--max-moves", "0", "--json"]).succeeds().says(why).json();
    for plan in [repaired, replanned] {
        let with_hot = sessions(&plan).into_iter().filter(|session| list(&session["rules"]).contains(&json!("hot")));
        assert_eq!(with_hot.map(|session| &session["shard"]).collect::<Vec<_>>(), [&Value::Null]);
    }
    project.write("rules.drl", RULES);
    fs::write(project.beside("plan.json"), plan.to_string().replace(r#""index":3"#, r#""index":2"#)).unwrap();
    adopt().exits(1).says("must have each of its shards once");
}

#[test]
fn a_shard_keeps_its_id_until_the_keys_are_cut_anew() {
    let project = project(&json!({}));
    let ids = |plan: &Value| {
        let mut ids: Vec<_> =
            shards(plan).iter().map(|one| (one["shard"]["index"].as_u64(), one["id"].to_string())).collect();
        ids.sort();
        ids
    };
    let before = project.plan(&["--out", "plan.json"]);
    let fewer = project.plan(&["--from", "plan.json", "--machines", "3", "--max-moves", "0"]);
    assert_eq!(ids(&fewer), ids(&before));
    assert!(
        list(&fewer["moves"])
            .iter()
            .any(|one| one["handler"].as_str().unwrap().contains("shard") && one["forced"] == true)
    );
    let more = project.plan(&["--from", "plan.json", "--machines", "8"]);
    let count = &shards(&more)[0]["shard"]["count"];
    assert!(count.as_u64() > Some(4));
    assert_eq!(more["resharded"][0], json!({"handler": "fast", "from": 4, "to": count}));
    assert!(ids(&more).iter().all(|(_, id)| ids(&before).iter().all(|(_, old)| old != id)));
}
