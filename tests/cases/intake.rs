//! Applications and events are taken as they are.

use std::io::Write;

use cep_planner::project::maven::RUNTIME_GROUPS;
use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use crate::case::Case;
use crate::common::{CLASS_PATH, list, read_json};

#[test]
fn events_as_systems_write_them() {
    for (name, expected) in [
        ("gzip-decoder", ("Request failed", 6)),
        ("rotated-gzip", ("Server error", 6)),
        ("json-files", ("Server error", 3)),
    ] {
        let case = Case::named(name).built(&[]);
        case.verifies(&[expected]);
        assert_eq!(case.results("verify/local").rejected(), [json!(null); 0], "{name}");
    }
}

#[test]
fn files_find_their_streams_by_their_columns() {
    let rules =
        "declare Order time : long  amount : int  shop : String end  declare Click time : long  page : String end
        declare View time : long  page : String end
        rule o when Order(amount > 5) then end  rule c when Click() then end  rule v when View() then end";
    let case = Case::of(&[
        ("rules.drl", rules),
        ("events/export.csv", "time,shop,amount\n1,a,5\n2,a,6\n"),
        ("events/clicks-2024-03-01.jsonl", r#"{"time": 3, "page": "/"}"#),
    ]);
    let case = case.built(&[]);
    case.verifies(&[("o", 1), ("c", 1)]);

    case.project.write("events/seen.jsonl", r#"{"time": 4, "page": "/"}"#);
    case.run("single", &[]).exits(1).says("seen.jsonl").says("Click").says("View").says(r#""files""#);
    case.project.write("data.json", r#"{"streams": ["Order", "Click", {"name": "View", "files": "se*"}]}"#);
    case.built(&[]).verifies(&[("o", 1), ("c", 1), ("v", 1)]);
}

#[test]
fn a_type_that_the_driver_inserts_too_is_a_stream() {
    let case = Case::named("driver-also-inserts");
    let sales = [(1, "t3", 10), (2, "t4", 99), (3, "t4", 10), (4, "t5", 10)];
    let sale = |(after, till, amount)| {
        format!("{}\n", json!({"ts": 1_709_294_400_000_u64 + after, "till": till, "amount": amount}))
    };
    case.project.write("events/Sale.jsonl", sales.map(sale).concat());
    // The file holds t3, and the huge sale holds t4.
    case.built(&[]).verifies(&[("Huge sale", 1), ("Sale at a held till", 2)]);
}

#[test]
fn what_no_base_uses_stops_nothing() {
    for (name, said) in [
        ("same-class-twice", None),
        ("stray-drl", Some("docs/template.drl is in no base")),
        ("stray-kmodule", Some("rules/META-INF/kmodule.xml is not used")),
    ] {
        let case = Case::named(name);
        case.project.write("events/Scan.csv", "ts,till,amount\n1,a,90\n2,a,91\n");
        case.project.run("check", &[]).succeeds().says(said.unwrap_or("Scan: shop.Scan"));
        case.built(&[]).verifies(&[("Large", 1)]);
    }
}

#[test]
fn times_as_spreadsheets_save_them_give_one_rate() {
    let project = Case::named("spreadsheet-times").project;
    let infer = |folder| project.run_inside(&["infer", folder, "--project", "."]);
    // Eleven gaps in three days and eight hours.
    let is_right = |folder| assert_eq!(infer(folder).succeeds().json()["streams"][0]["rate"], 0.000_038_19, "{folder}");
    ["clean", "day-numbers", "short-year"].into_iter().for_each(is_right);
    for (folder, columns) in [
        ("date-column-ignored", r#""columns": {"date": "Datum", "time": "time"}"#),
        ("german-titles", r#""columns": {"date": "Datum", "time": "Uhrzeit"}"#),
    ] {
        project.write("data.json", "{}");
        infer(folder).exits(1).says(columns);
        project.write("data.json", format!("{{{columns}}}"));
        is_right(folder);
    }
}

#[test]
fn guided_rules_and_decision_tables_are_planned() {
    Case::named("guided-rule").built(&[]).verifies(&[("Swipe refused", 1), ("Vault opened", 2)]);
    Case::named("decision-table").built(&[]).verifies(&[("Probe broken", 1), ("Freezer warm", 2), ("Dairy warm", 1)]);
    // Merged cells, attributes, dates and lists of values, in a workbook of each format.
    let expected = [("New band", 1), ("New hot", 1), ("New warm", 2), ("Old band", 1), ("Old hot", 1), ("Old warm", 2)];
    Case::named("table-features").built(&[]).verifies(&expected);
}

const HEAD: &str = "RuleSet,cold\n\nRuleTable Limits\nCONDITION,CONDITION,ACTION\nProbe...,Probe...,\n\
    room,celsius > $param,$param;\nRoom,Above,Do\n";

fn probes() -> Case {
    let types = "package cold; declare Probe @role(event) @timestamp(ts) @expires(1h)
        ts : long  room : String  celsius : double end";
    Case::of(&[("types.drl", types)])
}

#[test]
fn a_table_of_two_thousand_rows_is_split_over_eight_machines() {
    let case = probes();
    let rows = String::from_iter((0..2000).map(|row| format!("r{},{},int unused\n", row / 4, row % 4)));
    case.project.write("limits.csv", format!("{HEAD}{rows}"));
    let probes = String::from_iter((0..496).map(|room| format!("{room},r{room},{}.5\n", room / 2 % 4)));
    case.project.write("events/Probe.csv", format!("ts,room,celsius\n{probes}"));
    let case = case.built(&["--machines", "8", "--effort", "quick"]);
    case.run("verify", &[]).succeeds();
    let detections = case.results("verify/local").detections();
    // The rooms pass one, two, three and four of their limits in turn.
    assert_eq!(detections.len(), 124 * (1 + 2 + 3 + 4));
    assert_eq!(std::collections::BTreeSet::from_iter(detections.iter().map(|found| &found.machine)).len(), 8);
}

#[test]
fn a_fault_in_a_table_is_placed_by_its_cell() {
    let case = probes();
    let table = |row: &str| format!("{HEAD}{row}\n");
    case.project.write("t.drl.csv", table("a,1 ),x"));
    case.project.run("check", &[]).exits(1).says("t.drl.csv").says("cell B8");
    case.project.write("t.drl.csv", table("a,1,nothing()"));
    case.project.bundle(&[]);
    case.command(&[]).exits(1).says("t.drl.csv:C8").says("nothing()");

    // The build holds the planned rules against those that Drools makes.
    case.project.write("t.drl.csv", table("a,1,int unused"));
    let case = case.built(&[]);
    let tables = read_json(case.project.beside("bundle/app/src/main/resources/cep/manifest.json"))["tables"].clone();
    let sheet = list(&tables).iter().find(|table| table["path"] == "t.drl.csv").unwrap()["sheet"].as_str().unwrap();
    let sheet = case.project.beside("bundle/app/src/main/resources/cep").join(sheet);
    std::fs::write(sheet, table("a,2,int unused")).unwrap();
    case.command(&[])
        .exits(1)
        .says("Drools makes `2` of this cell, where the planner has read `1`")
        .says("t.drl.csv:B8");
}

#[test]
fn a_small_file_that_unpacks_to_too_much_is_refused() {
    let case = Case::named("rotated-gzip").built(&[]);
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&[b'x'; 1 << 20]).unwrap();
    // Four gigabytes, in members that follow each other.
    case.project.write("events/Hit.jsonl.2.gz", packer.finish().unwrap().repeat(4096));
    case.project.run_inside(&["infer", "events", "--project", "."]).exits(1).says("longer than 4 MB");
    case.run("single", &[]).exits(1).says("Hit.jsonl.2.gz:1").says("longer than 4 MB");

    let sheet = vec![b' '; 200 << 20];
    case.project.write(
        "t.drl.xlsx",
        cep_planner::project::pack([("xl/worksheets/sheet1.xml".to_owned(), &sheet[..], 0o644)].into_iter()),
    );
    case.project.run("check", &[]).exits(1).says("t.drl.xlsx").says("it unpacks to more than");
}

#[test]
fn one_check_lists_all_that_is_missing() {
    let rules = r#"package p; import org.acme.Siren; global Integer limit; global Siren siren;
        declare Reading @role(event) @expires(1m) time : long  temp : int end
        rule a agenda-group "night" when Reading(tmp > limit) then siren.sound(); end"#;
    let said = Case::of(&[("rules.drl", rules)]).project.run("check", &[]);
    (said.says("`tmp`").says("`temp`").says("nothing supplies `org.acme.Siren`").says(r#""dependencies": ["#))
        .says(r#""globals": {"limit": {"value""#)
        .says(r#""focus": ["night"]"#);
}

#[test]
fn a_checkouts_managed_versions_cannot_change_the_runtimes_libraries() {
    let of_tests = "org.junit org.opentest4j org.apiguardian com.tngtech org.apache.avro org.jspecify";
    // Only the build has these, for decision tables.
    let of_tables = "org.apache.poi org.apache.xmlbeans com.github.virtuald com.zaxxer";
    let known = [RUNTIME_GROUPS, of_tests, of_tables].join(" ").replace('.', "/");
    let jars = CLASS_PATH.split(':').filter_map(|path| Some(path.split_once("/repository/")?.1));
    let others = Vec::from_iter(jars.filter(|jar| !known.split(' ').any(|group| jar.starts_with(group))));
    assert_eq!(others, [""; 0], "add their groups to RUNTIME_GROUPS");
}
