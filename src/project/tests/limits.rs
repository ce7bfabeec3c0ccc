//! Tests of the limits within files.

use super::complaints;
use crate::project::limits::{DEEPEST, LONGEST_LINE, MOST_ATTRIBUTES, MOST_MACHINES, MOST_RULES, MOST_STREAMS};

fn list(key: &str, count: usize) -> String {
    format!("{{\"{key}\": [\n{}]}}", "{},\n".repeat(count))
}

#[test]
fn the_first_entry_past_a_limit_is_pointed_at() {
    assert_eq!(complaints("cluster.json", &list("machines", MOST_MACHINES)), [""; 0]);
    assert_eq!(complaints("cluster.json", &list("machines", MOST_MACHINES + 1)), ["10002:1 too-large"]);
    assert_eq!(complaints("stats.json", &list("streams", MOST_STREAMS + 1)), ["100002:1 too-large"]);
    assert_eq!(complaints("a.drl", &"Rule 1\n".repeat(MOST_RULES + 1)), ["1000001:1 too-large"]);
    let attributes: String = (0..=MOST_ATTRIBUTES).map(|number| format!(" a{number}='1'")).collect();
    assert_eq!(complaints("kmodule.xml", &format!("<kmodule>\n<kbase{attributes}/></kmodule>")), ["2:1 too-large"]);
    let long_line = format!("\n//{}\n", "x".repeat(LONGEST_LINE as usize - 1));
    assert_eq!(complaints("java/A.java", &long_line), ["2:1 too-large"]);
}

#[test]
fn nesting_ends_at_its_limit() {
    let nested = |depth: usize| {
        format!(r#"{{"globals": {{"g": {{"value": {}{}}}}}}}"#, "[".repeat(depth - 3), "]".repeat(depth - 3))
    };
    assert_eq!(complaints("data.json", &nested(DEEPEST)), [""; 0]);
    assert_eq!(complaints("data.json", &nested(DEEPEST + 1)), ["1:126 too-deep"]);
    assert_eq!(complaints("stats.json", &"[".repeat(100_000)), ["1:101 too-deep"]);
}

#[test]
fn columns_count_characters_on_a_long_line() {
    let text = format!("// é\n{{/*{}*/\"x\": 1}}", "é€".repeat(1000));
    assert_eq!(complaints("data.json", &text), ["2:2006 unknown-key"]);
}
