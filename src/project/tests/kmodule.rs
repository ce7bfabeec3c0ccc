//! Tests that nothing in `kmodule.xml`, or in a file of properties, is dropped in silence.

use crate::analyse::Analysis;
use crate::project::{Files, Project, open};

const EVENT: &str = "package p declare E @role(event) @expires(1s) time : long end\n";

fn project(rules: &str, more: &[(&str, &str)]) -> Project {
    let files = more.iter().map(|&(path, text)| (path.to_owned(), text.into()));
    let files: Files = files.chain([("a.drl".to_owned(), format!("{EVENT}{rules}").into())]).collect();
    Project::read(&open(files).unwrap().files)
}

/// The line, severity and code of all that is said of the given files, and of any error.
fn said(rules: &str, more: &[(&str, &str)]) -> Vec<String> {
    let project = project(rules, more);
    let analysis = Analysis::of(&project);
    let mut all: Vec<_> = analysis.diagnostics.iter().map(|one| one.locate(&project.sources)).collect();
    all.retain(|one| one.file.as_ref().is_some_and(|file| file != "a.drl") || one.code == "unknown-calendar");
    all.sort_by_key(|one| one.line);
    all.iter().map(|one| format!("{} {:?} {}", one.line.unwrap(), one.severity, one.code)).collect()
}

const PLAIN: &str = "rule r when E() then end";

#[test]
fn what_cannot_change_a_result_is_accepted_and_leaves_no_trace() {
    let kmodule = r#"<kmodule xmlns="http://www.drools.org/xsd/kmodule" xmlns:xsi="x" xsi:schemaLocation="y">
        <configuration><property key="drools.propertySpecific" value="always"/>
        <property key="drools.accumulate.function.unused" value="p.Unused"/>
        <property key="drools.lang.level" value="DRL6"/><property key="drools.dump.dir" value="x"/></configuration>
        <kbase name="b" default="true" scope="s" mutability="disabled" sessionsPool="3" betaRangeIndex="enabled"
            sequential="false" declarativeAgenda="disabled" prototypes="disabled">
        <ksession name="s" default="true" scope="s" clockType="pseudo" beliefSystem="simple" threadSafe="false"/>
        <ksession name="other" beliefSystem="jtms"/></kbase></kmodule>"#;
    assert_eq!(said(PLAIN, &[("kmodule.xml", kmodule)]), [""; 0]);
    assert!(project(PLAIN, &[("kmodule.xml", kmodule)]).bases[0].kmodule.properties.is_empty());
}

#[test]
fn each_other_setting_is_named_at_its_line() {
    let lines = [
        ("<kmodule><configuration>", ""),
        (r#"<property key="drools.propertySpecific" value="sometimes"/>"#, "Error bad-value"),
        (r#"<property key="drools.propertySpecfic" value="ALLOWED"/>"#, "Warning unknown-key"),
        (r#"<property key="drools.accumulate.function.sum" value="p.Sum"/>"#, "Error unsupported"),
        (r#"<property key="drools.evaluator.near" value="p.Near"/>"#, "Error unsupported"),
        (r#"<property key="drools.parser.processStringEscapes" value="false"/>"#, "Error unsupported"),
        (r#"<property key="drools.dateformat" value="yyyy-MM-dd"/>"#, "Warning ignored-setting"),
        (r#"<property key="drools.sequential" value="true"/>"#, "Warning ignored-setting"),
        (r#"</configuration><kbase name="b" sequential="true""#, "Error unsupported"),
        (r#"declarativeAgenda="enabled""#, "Error unsupported"),
        (r#"prototypes="allowed""#, "Error unsupported"),
        (r#"eventProcesingMode="stream">"#, "Error xml"),
        (r#"<ruleTemplate dtable="a.xls" template="a.drt" row="2" col="1"/>"#, "Error unsupported"),
        (r#"<ksession name="s" beliefSystem="jtms""#, "Error unsupported"),
        (r#"clockType="realtime""#, "Note ignored-setting"),
        (r#"accumulateNullPropagation="true">"#, "Warning ignored-setting"),
        (r#"<fileLogger file="audit"/>"#, "Warning ignored-setting"),
        (r#"<workItemHandlers><workItemHandler name="a" type="p.A"/></workItemHandlers>"#, "Warning ignored-setting"),
        (r#"<listeners><agendaEventListener type="p.L"/>"#, "Error unsupported"),
        (r#"<ruleRuntimeEventListener type="p.L"/></listeners>"#, "Error unsupported"),
        (r#"<calendar name="astray" type="p.C"/>"#, "Error xml"),
        (r#"<channels><channel name="c" type="new C()"/></channels></ksession></kbase></kmodule>"#, "Error bad-value"),
    ];
    let expected: Vec<_> = (1..).zip(lines).skip(1).map(|(line, (_, said))| format!("{line} {said}")).collect();
    assert_eq!(said(PLAIN, &[("kmodule.xml", &lines.map(|(line, _)| line).join("\n"))]), expected);
}

#[test]
fn properties_reach_a_base_that_the_kmodule_does_not_declare() {
    let start = r#"<kmodule><configuration><property key="drools.dialect.default" value="mvel"/></configuration>"#;
    let conf = ("META-INF/kie.properties.conf", "drools.dialect.default=java\ndrools.propertySpecific : allowed");
    let listed = r#"{"bases": [{"name": "x", "files": "a.drl"}]}"#;
    for (end, data, expected) in [
        ("</kmodule>", r#"{"mode": "cloud"}"#, &[][..]),
        ("<kbase name='b'/></kmodule>", listed, &["1 Warning ignored-setting"]),
    ] {
        let files = [("kmodule.xml", &*format!("{start}{end}")), ("data.json", data), conf];
        let project = project(PLAIN, &files);
        let values: Vec<_> = project.bases[0].kmodule.properties.values().map(|value| &value.text).collect();
        assert_eq!(values, ["mvel", "ALLOWED"]);
        assert_eq!(said(PLAIN, &files), expected);
        assert_eq!(project.files().count(), 4);
    }
}

#[test]
fn a_kmodule_without_a_base_asks_for_the_mode_where_that_can_matter() {
    let kmodule = [("kmodule.xml", "<kmodule/>")];
    assert_eq!(said(PLAIN, &kmodule), ["1 Error missing-key"]);
    assert_eq!(said("rule r when E() over window:length(2) then end", &kmodule), [""; 0]);
    assert_eq!(said("declare F end rule r when F() then end", &kmodule), [""; 0]);
}

#[test]
fn the_ksession_is_the_one_of_the_type_in_data_json_or_the_default() {
    let two = "<kmodule><kbase name='b'><ksession name='x' type='stateless'/>\n<ksession name='y'/></kbase></kmodule>";
    let chosen = |kmodule: &str, data: &str| {
        let files = [("kmodule.xml", kmodule), ("data.json", data)];
        (project(PLAIN, &files).bases[0].per_event, said(PLAIN, &files).join(", "))
    };
    assert_eq!(chosen(two, r#"{"session": "continuous"}"#), (false, String::new()));
    assert_eq!(chosen(&two.replace("'y'", "'y' default='true'"), "{}"), (false, String::new()));
    assert_eq!(chosen(two, "{}"), (true, "1 Warning ignored-setting".to_owned()));
    let one = two.replace("<ksession name='y'/>", "");
    assert_eq!(chosen(&one, r#"{"session": "continuous"}"#), (false, "1 Note ignored-setting".to_owned()));
}

#[test]
fn folders_decide_the_bases_if_the_property_says_so() {
    let kmodule = r#"<kmodule><configuration><property key="drools.groupDRLsInKieBasesByFolder" value="true"/>
        </configuration><kbase name="b" packages="p"/></kmodule>"#;
    let files = [("kmodule.xml", kmodule), ("p/b.drl", "package q rule s when then end")];
    let project = project(PLAIN, &files);
    assert_eq!(Vec::from_iter(project.bases[0].rule_files(&project).map(|file| &*file.package)), ["q"]);
}

#[test]
fn a_calendar_must_be_supplied_and_must_not_hang_on_what_rules_change() {
    let kmodule = "<kmodule><kbase name='b'><ksession name='s'><calendars><calendar name='open' type='p.Open'/>\
                   </calendars></ksession></kbase></kmodule>";
    let class = "package p; public class Open implements org.kie.api.time.Calendar {
        public static boolean is; public boolean isTimeIncluded(long time) { return is; } }";
    let files = [("kmodule.xml", kmodule), ("java/p/Open.java", class)];
    let rule = |names: &str, code: &str| format!("rule r calendars {names} when E() then {code} end");
    assert_eq!(said(&rule("'open'", ""), &files), [""; 0]);
    assert_eq!(said(&rule("'open'", ""), &[]), ["2 Error unknown-calendar"]);
    assert_eq!(said(&rule("'open', \"shut\"", ""), &files), ["2 Error unknown-calendar"]);
    assert_eq!(said(&rule("'open'", "Open.is = false;"), &files), ["1 Error unsupported"]);
}

#[test]
fn other_files_of_settings_are_judged_line_by_line() {
    let text = "# Tuning\ndrools.shareAlphaNodes = false\ndrools.sequential = true\ndrools.dialect.default = mvel";
    assert_eq!(said(PLAIN, &[("META-INF/kie.properties.conf", text)]), ["3 Error unsupported"]);
    assert_eq!(said(PLAIN, &[("META-INF/drools.rulebase.conf", text)]), ["3 Error unsupported", "4 Error unsupported"]);
    let config = ("lombok.config", "config.stopBubbling = true\nlombok.accessors.fluent = true");
    assert_eq!(said(PLAIN, &[config]), [""; 0]);
    assert_eq!(said(PLAIN, &[config, ("java/A.java", "@lombok.Data class A {}")]), ["2 Error unsupported"]);
}
