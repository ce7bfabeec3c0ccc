use super::{Entry, Fault, compile};
use crate::source::Cell;

/// Cells are parted by `|`, and one that ends in `~` is merged with the one before it.
fn entries(sheet: &str) -> Vec<Entry> {
    let rows = sheet.lines().enumerate();
    let cells = rows.flat_map(|(row, line)| line.split('|').enumerate().map(move |(column, text)| (row, column, text)));
    let entry = |(row, column, text): (usize, usize, &str)| Entry {
        at: Cell { row, column },
        text: text.trim_end_matches('~').to_owned(),
        merged_from: text.ends_with('~').then(|| column - 1),
        ..Entry::default()
    };
    cells.filter(|cell| !cell.2.is_empty()).map(entry).collect()
}

#[test]
fn each_line_of_a_rule_knows_its_cell() {
    let sheet = "RuleSet|cold store\nRuleTable Limits\nCONDITION|CONDITION|ACTION|PRIORITY\n$p : Probe|$p : Probe~|$p\n\
        room|celsius > $1 && < $2|mark($param)\nRoom|Range|Mark\n\"dairy\"|4, 9|3|7\n||1";
    let drl = compile(&entries(sheet), 1000).unwrap();
    let lines: Vec<String> =
        drl.text.lines().zip(drl.cells).map(|(line, at)| format!("{at} {}", line.trim())).collect();
    let expected = [
        "B1 package cold_store;",
        "A7 rule \"Limits_7\"",
        "D7 salience 7",
        "A7 when",
        "A4 $p : Probe(",
        "A7 room == \"dairy\",",
        "B7 celsius > 4 && < 9)",
        "A7 then",
        "C7 $p.mark(3);",
        "A7 end",
        "A8 rule \"Limits_8\"",
        "A8 when",
        "A8 then",
        "C8 $p.mark(1);",
        "A8 end",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_fault_names_its_cell() {
    let cases = [
        ("RuleSet|p", "A1", "no `RuleTable`"),
        ("RuleTable t\nCONDITION|WHEN", "B2", "`WHEN` is neither"),
        ("RuleTable t\nNAME|NAME", "B2", "only one column"),
        ("RuleTable t\nCONDITION\nA(v > $param)", "A3", "row below"),
        ("RuleTable t\nCONDITION\nA\nv\nV\n1|2", "B6", "no title"),
        ("RuleTable t\nNAME\n\nv", "A4", "leave this cell blank"),
        ("RuleTable t\nACTION\n\n\nDo\n1", "A6", "no code"),
        ("RuleTable t\nPRIORITY\n\n\nP\nhigh", "A6", "whole number"),
        ("Variables|java.util.List\nRuleTable t", "B1", "each global"),
        ("NO-LOOP|true\nNO-LOOP|false\nRuleTable t", "B2", "B1 gives"),
        ("RuleTable t\nCONDITION\nA\nv\nV\n1\n2\n3\n4", "A8", "come to more"),
    ];
    for (sheet, cell, says) in cases {
        let Fault { at, message } = compile(&entries(sheet), 100).unwrap_err();
        assert!(at.to_string() == cell && message.contains(says), "{sheet}: {at} {message}");
    }
    assert_eq!([25, 26, 701, 702].map(|column| Cell { row: 0, column }.to_string()), ["Z1", "AA1", "ZZ1", "AAA1"]);
}
