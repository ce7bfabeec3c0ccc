//! Editing in the page: mistakes, awkward text, and edits that must not be lost.

use fantoccini::key::Key;
use serde_json::json;

use crate::common::Project;
use crate::drive::Page;
use crate::{machine, sorted};

const RULES: &str = "// Two alarms, 🚨 and ü.\nRule 1 when Speed > 80 then Warn\nRule 2 when Rpm > 4000 then Warn\n";
const DATA: &str = r#"{
  "Names": [{"I": "Speed"}, {"I": "Rpm"}],
  "InputRates": [{"Speed": "2"}, {"Rpm": "1"}]
}"#;
const FILES: [(&str, &str); 3] = [("rules.drl", RULES), ("data.json", DATA), ("cluster.json", "{\n\"machines\": 2\n}")];

fn page_with(files: &[(&str, &str)]) -> Page {
    let page = Page::open();
    page.choose("#example", "empty project");
    page.reaches("refused");
    files.iter().for_each(|(file, text)| page.paste(file, text));
    page.reaches("planned");
    page
}

#[test]
fn each_mistake_gives_a_message_that_leads_to_it_and_a_plan_that_cannot_be_downloaded() {
    let page = page_with(&FILES);
    for (file, right, wrong, line, at_caret) in [
        ("rules.drl", "Rpm >", "Rmp >", 3, "Rmp"),
        ("data.json", r#""1""#, r#""-1""#, 3, r#""-1""#),
        ("cluster.json", "2", "0", 2, "0"),
        ("data.json", r#""InputRates":"#, r#""InputRates" ?"#, 3, "?"),
    ] {
        let project = Project::of(&FILES);
        let good = project.read(file);
        project.write(file, good.replace(right, wrong));
        page.paste(file, &project.read(file));
        page.reaches("refused");
        let report = project.run("check", &["--json"]).exits(1).json();
        let error = &report["diagnostics"][0];
        assert_eq!(page.text("#messages .error .place"), format!("{file}:{line}:{}", error["column"]));
        assert!(page.text("#messages .error").contains(&error["message"].as_str().unwrap().replace('`', "")));
        assert!(page.has("#result.stale") && page.has("#bundle.stale"));
        assert_eq!(page.attributes(".download:enabled", "id"), [""; 0]);

        page.open_file(if file == "rules.drl" { "data.json" } else { "rules.drl" });
        page.click("#messages .error .place");
        let caret = "const {id, value, selectionStart} = document.activeElement; return [id, value.substr(selectionStart, arguments[0])]";
        assert_eq!(page.script(caret, &[at_caret.len().into()]), json!(["editor", at_caret]));

        page.paste(file, &good);
        page.reaches("planned");
        assert!(!page.has(".stale, #messages .error, .download:disabled"));
    }
}

/// A browser's stack is far smaller than a native one.
#[test]
fn conditions_and_actions_of_any_depth_leave_the_worker_running() {
    let page = page_with(&FILES);
    for depth in [20, 45, 90, 180, 20_000] {
        let nest =
            |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(depth), close.repeat(depth));
        for (condition, action) in [
            (format!("Speed({})", nest("(", "value > 1", ")")), String::new()),
            (nest("not(", "Speed()", ")"), String::new()),
            (format!("Speed({})", nest("", "value > 1", " && value > 1")), String::new()),
            ("Speed()".to_owned(), format!("int x = {};", nest("Math.abs(", "1", ")"))),
        ] {
            let project = Project::of(&FILES);
            project.write("rules.drl", format!("rule deep when {condition} then {action} end"));
            page.paste("rules.drl", &project.read("rules.drl"));
            page.reaches(if project.run("check", &[]).code == Some(0) { "planned" } else { "refused" });
        }
    }
}

#[test]
fn awkward_names_and_actions_stay_text() {
    let (first, second) = (r#"say "hi" \ */ </script><img src=x onerror=alert(1)>"#, "Скорость 속도 &amp; <b>'🚨'</b>");
    let rule = |name: &str, stream: &str| {
        format!("rule {} when {stream}(value > 1) then System.out.println({}); end\n", json!(name), json!(name))
    };
    let action = r#"*/ </script><i>"경보"</i> \u000a"#;
    let rules = format!("{}{}Rule 3 when Speed > 2 then {action}\n", rule(first, "Speed"), rule(second, "Rpm"));
    let cluster = json!({"machines": [{"name": "</text><script>\"é\""}]}).to_string();
    let files = [("rules.drl", rules.as_str()), ("data.json", DATA), ("cluster.json", &cluster)];
    let page = page_with(&files);

    page.click(&machine(0));
    assert_eq!(sorted(page.texts("#rules .rule")), ["Rule 3", first, second]);
    assert!(page.text("#rules h3").starts_with("</text><script>\"é\""));
    let tooltip = page.text("#graph .machine title");
    assert!(tooltip.contains(first) && tooltip.contains(second), "{tooltip}");

    let project = Project::of(&files);
    let bundle = project.bundle(&[]);
    let mut has_action = false;
    for path in page.attributes("#generated button", "data-path") {
        page.click(&format!("[data-path='{path}']"));
        assert_eq!(page.text("#preview"), bundle.read(&path));
        has_action |= page.text("#preview").contains("</script><i>");
        assert!(!page.has("main :is(script, img, b, i)"), "{path}");
    }
    assert!(has_action);

    page.paste("rules.drl", &rule(first, "Sped"));
    page.reaches("refused");
    assert!(page.text("#messages .error").contains(first));
    assert!(!page.has("main :is(script, img, b, i)"));
}

#[test]
fn a_key_on_a_machine_lists_its_rules_and_why_they_are_tied() {
    let rules = "declare Alarm end\n\
        rule \"raise\" when Speed(value > 80) then insert(new Alarm()); end\n\
        rule \"sound\" when Alarm() Rpm(value > 10) then end\n";
    let files = [("rules.drl", rules), ("data.json", DATA), ("cluster.json", r#"{"machines": 1}"#)];
    let page = page_with(&files);
    page.script("document.querySelector(arguments[0]).focus()", &[machine(0).into()]);
    page.press_focused(Key::Enter);
    assert_eq!(page.texts("#rules .tied .rule"), ["raise", "sound"]);
    assert_eq!(page.attributes(&machine(0), "aria-pressed"), ["true"]);
    let report = Project::of(&files).check();
    assert_eq!(
        page.text("#rules .tied p"),
        report["handlers"][0]["ties"][0]["reason"].as_str().unwrap().replace('`', "")
    );
    // The machine has kept the focus.
    page.press_focused(' ');
    assert!(!page.has("#rules .rule"));
}

#[test]
fn another_example_replaces_edits_only_after_a_yes() {
    let page = page_with(&FILES);
    page.open_file("rules.drl");
    page.choose("#example", "synthetic");
    page.click("dialog[open] #keep");
    assert_eq!([page.value("#example"), page.value("#editor")], ["empty project", RULES]);

    page.choose("#example", "synthetic");
    page.click("dialog[open] #discard");
    page.reaches("planned");
    assert!(!page.has("dialog[open]"));
    assert_eq!(page.value("#example"), "synthetic");
    assert_eq!(page.value("#editor"), Project::example("synthetic").read("rules.drl"));
}
