//! Editing in the page: mistakes, awkward text, files and tables.

use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::common::Project;
use crate::{DATA, FILES, RULES, page_with, sorted};

#[test]
fn each_mistake_gives_a_message_that_leads_to_it_and_a_plan_that_cannot_be_downloaded() {
    let page = page_with(&Project::of(&FILES));
    assert!(page.texts(".cm-line .code-keyword").contains(&"when".to_owned()));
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
        assert_eq!(page.text("#problems .error .place"), format!("{file}:{line}:{}", error["column"]));
        assert!(page.text("#problems .error").contains(&error["message"].as_str().unwrap().replace('`', "")));
        assert!(page.has(".cm-lint-marker-error") && page.has(".cm-lintRange-error, .cm-lintPoint-error"));
        assert_eq!(page.text("#plan .badge"), "stale");
        assert_eq!(page.attributes(".download:enabled", "id"), [""; 0]);

        page.open_file(if file == "rules.drl" { "data.json" } else { "rules.drl" });
        page.click("#problems .error .place");
        at_caret.chars().for_each(|_| page.chord(&[Key::Shift.into(), Key::Right.into()]));
        assert_eq!(page.clipboard("copy", ""), at_caret);

        page.paste(file, &good);
        page.reaches("planned");
        assert!(!page.has(".stale, #problems .error, .cm-lint-marker-error, .download:disabled"));
    }
}

/// A browser's stack is far smaller than a native one.
#[test]
fn conditions_and_actions_of_any_depth_leave_the_worker_running() {
    let page = page_with(&Project::of(&FILES));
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
    const MARKUP: &str = "main :is(script, img, b, i)";
    let (first, second) = (r#"say "hi" \ */ </script><img src=x onerror=alert(1)>"#, "Скорость 속도 &amp; <b>'🚨'</b>");
    let rule = |name: &str, stream: &str| {
        format!("rule {} when {stream}(value > 1) then System.out.println({}); end\n", json!(name), json!(name))
    };
    let action = r#"*/ </script><i>"경보"</i> \u000a"#;
    let rules = format!("{}{}Rule 3 when Speed > 2 then {action}\n", rule(first, "Speed"), rule(second, "Rpm"));
    let cluster = json!({"machines": [{"name": "</text><script>\"é\""}]}).to_string();
    let project = Project::of(&[("rules.drl", rules.as_str()), ("data.json", DATA), ("cluster.json", &cluster)]);
    let page = page_with(&project);

    page.click("#graph .machine");
    page.shows("#inspector h2", &["</text><script>\"é\""]);
    assert_eq!(sorted(page.texts("#handlers .rule")), ["Rule 3", first, second]);
    for view in ["rules", "machines", "load", "bundle"] {
        page.show(view);
        assert!(!page.has(MARKUP), "{view}");
    }

    let bundle = project.bundle(&[]);
    page.wait_for("#generated button");
    assert!(!page.has("#generated [data-path^='runtime/'], #runtime[open]"));
    let mut has_action = false;
    for path in page.attributes("#generated button", "data-path") {
        page.click(&format!("[data-path='{path}']"));
        let text = page.copy_all(&format!("#preview .cm-content[aria-label='{path}']"));
        assert_eq!(text, bundle.read(&path));
        has_action |= text.contains("</script><i>");
        assert!(!page.has(MARKUP), "{path}");
    }
    assert!(has_action);

    page.paste("rules.drl", &rule(first, "Sped"));
    page.reaches("refused");
    assert!(page.text("#problems .error").contains(first));
    assert!(!page.has(MARKUP));
}

#[test]
fn tables_write_the_json_files_and_files_can_be_added_renamed_and_removed() {
    let page = page_with(&Project::of(&[("rules.drl", RULES)]));
    page.show("streams");
    page.shows("#streams .badge", &["assumed"; 2]);
    page.fill("[aria-label='rate of Speed']", "250");
    page.reaches("planned");
    page.fill("[aria-label='rate of Speed']", "fast");
    assert!(page.text("#notices .bad").contains("fast"));
    assert_eq!(page.value("[aria-label='rate of Speed']"), "250");
    page.show("machines");
    page.fill("#machine-count input", "2");
    page.reaches("planned");
    page.fill("[aria-label='cores of m2']", "4");
    let plan = page.plan();
    let cluster: Value = serde_json::from_str(&page.file("cluster.json")).unwrap();
    assert_eq!((cluster["machines"].as_array().unwrap().len(), &cluster["machines"][1]["cores"]), (2, &json!(4)));
    assert!(plan["streams"].as_array().unwrap().iter().any(|one| one["name"] == "Speed" && one["rate"] == 250.0));

    page.click("#project .add");
    page.fill("#path", "rules.drl");
    assert!(page.text("#fault").contains("already"));
    page.fill("#path", "more.drl");
    page.append("more.drl", "Rule 3 when Rpm > 1 then Warn");
    page.click("#project .rename");
    page.fill("#path", "extra/last.drl");
    page.shows("#tab-rules small", &["3"]);
    page.click("#project .remove");
    page.shows("#tab-rules small", &["2"]);
    page.undo();
    assert_eq!(page.file("extra/last.drl"), "Rule 3 when Rpm > 1 then Warn");
}
