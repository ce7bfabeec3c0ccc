//! Describing an application's driver in forms and in `kmodule.xml`, with no JSON typed.

use serde_json::{Value, json};

use crate::common::{Project, named, unzip};
use crate::drive::{DARK, LIGHT, NARROW, Page};
use crate::{machine_of, page_with};

const CHECKS: &str = r#"package checks;
global java.util.List notes;
global Integer limit;
declare Order @role(event) @timestamp(time) @expires(1m) time : long shop : String till : int price : int end
declare Refusal price : int end
rule "Too dear" agenda-group "score" when Order($price : price > limit) then insert(new Refusal($price)); end
rule "Note it" agenda-group "tell, at last" when Refusal() then notes.add("refused"); end
"#;
const STOCK: &str = r#"package stock;
declare Shelf item : String left : int end
rule "Sold out" when Shelf(left == 0) then end
"#;
const KMODULE: &str = r#"<kmodule><kbase name="checks" packages="checks" eventProcessingMode="stream"/></kmodule>"#;

fn field(form: &str, key: &str) -> String {
    format!("{form} [data-key={key}] :is(input, select)")
}

/// Waits for the edit, so that the next one finds its field where it will stay.
fn fill(page: &Page, field: &str, text: &str) {
    page.fill(field, text);
    page.until("the edit", || (!page.has("#status[data-state=reading]")).then_some(()));
}

#[test]
fn forms_and_a_kmodule_describe_a_driver_that_the_command_line_reads() {
    let project = Project::of(&[("checks.drl", CHECKS), ("stock.drl", STOCK)]);
    let page = page_with(&project);
    page.show("driver");
    assert_eq!(page.text("#session .hint"), r#"The rules have the agenda groups score, "tell, at last"."#);
    fill(&page, "#hooks .adder", "app.Sweep");
    page.choose(&field("#hooks", "at"), "tick");
    assert_eq!(page.value(&field("#hooks", "every")), "1m");
    page.choose(&field("#session", "session"), "per_event");
    assert!(page.text("#notices .bad").contains("no tick reaches it"));
    page.until("the choice to go back", || page.value(&field("#session", "session")).is_empty().then_some(()));
    page.click("#notices .close");
    page.click("#hooks .remove");
    page.until("the hook to go", || (!page.has("#hooks .remove")).then_some(()));
    fill(&page, &field("#session", "zone"), "Asia/Tokio");
    let refusal = page.text("#notices .bad");
    assert!(refusal.contains("no time zone") && refusal.contains("Asia/Tokio"), "{refusal}");
    page.click("#notices .close");
    fill(&page, &field("#session", "zone"), "Asia/Tokyo");

    std::fs::write(project.beside("kmodule.xml"), KMODULE).unwrap();
    page.drop_files(&[project.beside("kmodule.xml")]);
    page.shows("[data-base=checks] .top small", &["2 rules, from kmodule.xml"]);
    page.paste("kmodule.xml", &KMODULE.replace("/>", r#"><ksession name="once" type="stateless"/></kbase>"#));
    page.show("driver");
    let (checks, stock) = ("[data-base=checks]", "[data-base=stock]");
    page.shows(&format!("{checks} [data-key=session] option:first-child"), &["default: per_event"]);
    fill(&page, &field(checks, "focus"), r#"score, "tell, at last""#);
    fill(&page, &field(checks, "outputs"), "Refusal");
    fill(&page, &field(checks, "streams"), "Order");
    fill(&page, "#bases > .adder", "stock");
    assert_eq!(page.value(&field(stock, "files")), "stock.drl");
    page.choose(&field(stock, "mode"), "cloud");
    fill(&page, &format!("{stock} .adder"), "app.Load");
    fill(&page, &field(stock, "writes"), "Shelf");
    fill(&page, &field("[data-global=limit]", "value"), "100");
    page.click(&field("[data-global=notes]", "drain"));
    page.reaches("planned");

    page.show("streams");
    fill(&page, "[data-name=Order] .rate", "50000");
    page.choose("[data-name=Shelf] select", "reference");
    page.click("[data-name=Shelf] .live");
    for (cell, text) in [
        ("Shelf] .key", "item"),
        ("Order] .key", "shop, till"),
        ("Order] .retain", "14h"),
        ("Order] .decoder", "app.Lines"),
    ] {
        fill(&page, &format!("[data-name={cell}"), text);
    }
    page.reaches("planned");
    let mut findings = page.inspect(LIGHT, "keys");
    page.show("driver");
    page.search("Too dear");
    assert_eq!(page.text("#base"), "checks");
    for (look, part) in [(NARROW, "globals"), (DARK, "bases"), (LIGHT, "session")] {
        page.wear(look);
        page.script("document.getElementById(arguments[0]).scrollIntoView()", &[part.into()]);
        findings.extend(page.inspect(look, "driver"));
    }
    assert!(findings.is_empty(), "{}", findings.join("\n"));

    let plan = page.plan();
    page.search(&machine_of(&plan, "Too dear"));
    assert!(page.text("#own-bases").contains("checks") && page.text("#own-shards").contains("no key"));
    page.show("rules");
    page.shows("#rules th > small", &["base checks", "base checks", "base stock"]);
    page.click("#projects");
    let exported = Project::of(&[]);
    unzip(&page.download("#export", "project.zip"), &exported.beside(""));
    assert_eq!(exported.plan(&[]), plan);
    let data: Value = serde_json::from_str(&exported.read("data.json")).unwrap();
    let hook = json!({"class": "app.Load", "at": "start", "writes": ["Shelf"]});
    assert_eq!(
        data["bases"],
        json!([
            {"name": "checks", "focus": ["score", "tell, at last"], "outputs": ["Refusal"], "streams": ["Order"]},
            {"name": "stock", "files": ["stock.drl"], "mode": "cloud", "hooks": [hook]},
        ])
    );
    assert_eq!(data["zone"], "Asia/Tokyo");
    assert_eq!(data["globals"], json!({"limit": {"value": 100}, "notes": {"drain": true}}));
    let (order, shelf) = (named(&data["streams"], "Order"), named(&data["streams"], "Shelf"));
    assert_eq!(json!([order["key"], order["retain"], order["decoder"]]), json!([["shop", "till"], "14h", "app.Lines"]));
    assert_eq!(json!([shelf["key"], shelf["live"], data["hooks"]]), json!(["item", true, null]));
}
