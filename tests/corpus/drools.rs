//! The parser against Drools' own, on its public rule files.

use std::fs;

use cep_planner::analyse::Analysis;
use cep_planner::project::{Files, Project};
use serde_json::Value;

use crate::common::{list, shared};

fn check(text: &[u8]) -> (Project, Analysis) {
    let project = Project::read(&Files::from([("rules.drl".to_owned(), text.to_vec())]));
    let analysis = Analysis::of(&project);
    (project, analysis)
}

#[test]
#[ignore = "needs the folder that CEP_SHARED names"]
fn shared_corpus_is_read_as_drools_reads_it() {
    let (mut accepted, mut rejected) = (0, 0);
    for line in fs::read_to_string(shared("corpus").join("expected.jsonl")).unwrap().lines() {
        let expected: Value = serde_json::from_str(line).unwrap();
        let name = expected["file"].as_str().unwrap();
        let (_, analysis) = check(&fs::read(shared("corpus").join(name)).unwrap());
        let errors =
            |code: &str| analysis.diagnostics.iter().filter(|found| found.code == code && found.span.is_some()).count();
        if expected["accepted"] == false {
            // Drools rejects these two only for want of a plug-in.
            assert!(errors("syntax") + errors("unsupported") > 0 || name.contains("traits-"), "{name} was accepted");
            rejected += 1;
            continue;
        }
        accepted += 1;
        assert_eq!(errors("syntax"), 0, "{name}: {:?}", analysis.diagnostics);
        assert_eq!(analysis.rules.len(), list(&expected["rules"]).len(), "{name}");
        let is_query = |class: &Value| list(&expected["queries"]).iter().any(|query| query["name"] == *class);
        for (rule, drools) in analysis.rules.iter().zip(list(&expected["rules"])) {
            assert_eq!(drools["name"], rule.name, "{name}");
            let patterns = list(&drools["patterns"]).iter();
            let reading =
                patterns.filter(|pattern| pattern["source"] == "memory" || pattern["source"] == "entry-point");
            let types = reading.map(|pattern| &pattern["type"]).filter(|class| !is_query(class));
            // Drools gives an OOPath no type.
            if let Some(types) = types.map(Value::as_str).collect::<Option<Vec<_>>>() {
                assert_eq!(rule.own_types, types, "{name}, rule {}", rule.name);
            }
        }
    }
    assert_eq!((accepted, rejected), (350, 21));
}
