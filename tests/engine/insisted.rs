//! Shards that the user insists on: what `verify` and the guard make of them.

use cep_planner::allocate::{Core, HandlerId, MachineId, Shards};
use cep_planner::analyse::Analysis;
use cep_planner::project::{Files, Project};

use crate::runner::{Case, Runner};

/// `key` is what the first rule gives the fact that the second joins on.
fn case(key: &str) -> Case {
    let rules = format!(
        "declare A @role(event) @timestamp(ts) @expires(1s) ts : long  k : int end
         declare Mark k : int end
         rule mark when A($k : k) then insert(new Mark({key})); end
         rule marked when $m : Mark() A(k == $m.k) then end"
    );
    let events: String = (0..20).map(|at| format!("{{\"ts\": {at}, \"k\": {}}}\n", at % 10)).collect();
    let cluster = r#"{"handlers": [{"name": "h", "rules": ["mark*"], "shard_by": "k"}]}"#;
    let files = [("rules.drl", &*rules), ("cluster.json", cluster), ("events/A.jsonl", &events)];
    let files = Files::from(files.map(|(path, text)| (path.to_owned(), text.into())));
    let project = Project::read(&files);
    let analysis = Analysis::of(&project);
    assert!(analysis.diagnostics.iter().any(|diagnostic| diagnostic.code == "shard-by"));
    let cores = (0..3).map(|machine| Core { machine: MachineId(machine), index: 0 }).collect();
    let plan = Case::plan(&project, &analysis, &[0], &[Shards { handlers: vec![HandlerId(0)], cores }]);
    Case::of(&files, &project, &analysis, plan)
}

#[test]
fn a_derived_fact_of_another_shard_is_reported_and_one_of_its_own_is_not() {
    let mut runner = Runner::start();
    let own = runner.run(&case("$k + 0"), &[]);
    assert!(own.equal && own.detections > 20 && own.violations.is_empty(), "{own:?}");
    let foreign = runner.run(&case("$k + 1"), &[]);
    assert!(!foreign.equal && foreign.error.is_none(), "{foreign:?}");
    let said = r#"error[foreign-key]: rule "mark" inserted a defaultpkg.Mark whose `k` belongs to another shard"#;
    assert!(foreign.violations[0].starts_with(said), "{foreign:?}");
}
