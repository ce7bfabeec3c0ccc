//! What `kmodule.xml` and Drools' other files of settings say is honoured, or refused by name.

use std::fs;

use crate::case::Case;

const MACHINES: [&str; 2] = ["--machines", "3"];

/// Five charges are audited, and the three that are scored once more, since any change is then a new version.
#[test]
fn a_property_of_the_compiler_is_honoured() {
    let expected = [("Audit each version", 8), ("Score large charge", 3)];
    Case::named("kmodule-property").built(&MACHINES).verifies(&expected);
}

/// The tickets come from a Thursday to a Monday.
#[test]
fn a_calendar_is_honoured() {
    Case::named("kmodule-calendar").built(&MACHINES).verifies(&[("Any severe ticket", 5), ("Page the day team", 3)]);
}

/// The 40 sales are six at each of five tills and five at each of two: 5 * 6 * 5 + 2 * 5 * 4 ordered pairs.
#[test]
fn the_session_of_data_json_comes_before_that_of_the_kmodule() {
    Case::named("session-with-kmodule").built(&MACHINES).verifies(&[("Pair", 190)]);
}

const LOT: &str = "package p\ndeclare Lot @role(event) @timestamp(ts) @expires(1h) ts : long n : int end\n";
const LOTS: (&str, &str) = ("events/Lot.csv", "ts,n\n1000,2\n2000,3\n3000,4\n");

#[test]
fn a_dialect_a_function_and_a_channel_are_honoured() {
    let kmodule = r#"<kmodule><configuration>
        <property key="drools.accumulate.function.total" value="org.drools.core.base.accumulators.IntegerSumAccumulateFunction"/>
        </configuration><kbase name="b" eventProcessingMode="stream"><ksession name="s">
        <channels><channel name="desk" type="p.Desk"/></channels></ksession></kbase></kmodule>"#;
    let desk = r#"package p; public class Desk implements org.kie.api.runtime.Channel {
        public void send(Object text) {
          try { java.nio.file.Files.writeString(java.nio.file.Path.of("FILE"), "" + text); }
          catch (java.io.IOException e) { throw new java.io.UncheckedIOException(e); } } }"#;
    // Java would need a getter and a semicolon.
    let rules = format!(
        "{LOT}rule Nine when accumulate(Lot($n : n); $all : total($n); $all == 9) then end\n\
         rule Four when $l : Lot(n == 4) then drools.getChannels().get(\"desk\").send($l.n + 1)\nend"
    );
    let dialect = ("META-INF/kie.properties.conf", "# Ours\ndrools.dialect.default = mvel\n");
    let case = Case::of(&[("rules.drl", &rules), ("META-INF/kmodule.xml", kmodule), dialect, LOTS]);
    let sent = case.project.beside("sent.txt");
    case.project.write("java/p/Desk.java", desk.replace("FILE", sent.to_str().unwrap()));
    let case = case.built(&MACHINES);
    case.run("local", &[]).succeeds();
    case.detects("local", &[("Four", 1), ("Nine", 1)]);
    assert_eq!(fs::read_to_string(sent).unwrap(), "5");
}

/// It does so at once, though no event matches the rule.
#[test]
fn a_calendar_that_the_services_leave_out_fails_the_run() {
    let rules = format!("{LOT}rule Late calendars \"open\", \"staffed\" when Lot(n > 9) then end");
    let services = r#"package cepplanner.app; public class Services implements cepplanner.runtime.ServiceProvider {
        public Object global(String name) { return null; }
        public void opened(org.kie.api.runtime.KieSession session) { session.getCalendars().set("open", time -> true); } }"#;
    let case = Case::of(&[("rules.drl", &rules), ("java/cepplanner/app/Services.java", services), LOTS]).built(&[]);
    case.run("single", &[]).exits(1).says("error[unknown-calendar]").says("\"staffed\"");
}
