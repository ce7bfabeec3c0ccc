//! What would give other results than the user means is an error, and not a warning.

use crate::case::Case;

const RULES: &str = r#"package p
global java.util.List alerts
declare Login @role(event) user : String end
rule Twice agenda-group "score" when $a : Login() Login(this after[0s,5s] $a, this != $a) then alerts.add(1); end
"#;

#[test]
fn a_setting_that_fits_nothing_stops_the_plan_and_a_comment_does_not() {
    let check = |file, text| Case::of(&[("rules.drl", RULES), (file, text)]).project.run("check", &[]);
    check("data.json", r#"{"timezone": "Asia/Tokyo"}"#).exits(1).says("error[unknown-key]").says("data.json:1:2");
    check("cluster.json", r#"{"handler": []}"#).exits(1).says("error[unknown-key]").says("`handlers`?");
    check("data.json", r#"{"globals": {"alert": {"drain": true}}}"#).exits(1).says("error[unknown-global]");
    check("data.json", r#"{"focus": ["scor"]}"#).exits(1).says("error[unknown-group]").says("`score`?");
    check("data.json", r#"{"streams": [{"name": "Login", "expires": "1h"}]}"#).exits(1).says("`@expires(1h)`");
    let comments = r#"{"_comment": 1, "//": 2, "Description": 3, "streams": [{"name": "Login", "note2": 4}]}"#;
    check("data.json", comments).succeeds();
}
