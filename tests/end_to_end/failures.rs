//! What a bundle says when rules, services or records are wrong.

use serde_json::{Value, json};

use crate::common::{Bundle, Output, Project};

const RULES: &str = r#"package shop;

global Pricing pricing;

declare Counter
    count : int
end

rule "Reprice" when $order : Order(item == "sale") then pricing.discount($order); end
rule "Cheap order" when Order(price < 10) then end
rule "Start counting" when Order(item == "loop") then insert(new Counter(0)); end
rule "Count for ever" when $counter : Counter(count >= 0) then modify($counter) { setCount($counter.getCount() + 1) } end
rule "Divide by the price" when $order : Order(item == "free") then System.out.println(100 / $order.price); end
"#;

const ORDER: &str = "package shop;
import org.kie.api.definition.type.*;
@Role(Role.Type.EVENT) @Timestamp(\"time\") @Expires(\"1m\")
public class Order { public long time; public String item; public int price; }";

/// It does change the order, whatever data.json says.
const PRICING: &str = "package shop; public class Pricing { public void discount(Order order) { order.price /= 2; } }";

const SERVICES: &str = "package cepplanner.app;
public final class Services implements cepplanner.runtime.ServiceProvider {
  @Override public Object global(String name) { return new shop.Pricing(); }
}";

const DATA: &str = r#"{
  "streams": [{"name": "Order", "type": "shop.Order", "rate": 1}],
  "globals": {"pricing": {"role": "output"}}
}"#;

fn order(time: u32, item: &str, price: impl Into<Value>) -> Value {
    json!({"time": time, "item": item, "price": price.into()})
}

fn run(project: &Project, bundle: &Bundle, mode: &str, orders: &[Value]) -> Output {
    project.write("events/Order.jsonl", orders.iter().map(|order| format!("{order}\n")).collect::<String>());
    bundle.run(mode, &project.path("events"), &["--max-firings", "50"])
}

#[test]
fn a_run_names_what_went_wrong() {
    let project = Project::of(&[
        ("rules.drl", RULES),
        ("data.json", DATA),
        ("cluster.json", r#"{"machines": 2}"#),
        ("java/shop/Order.java", ORDER),
        ("java/shop/Pricing.java", PRICING),
    ]);
    let bundle = project.bundle(&["--strategy", "round-robin"]);
    run(&project, &bundle, "single", &[order(1000, "tea", 5)]).exits(1).says("pricing").says("Services.java");
    assert_eq!(bundle.results("single").detections(), [], "the run must stop before the first event");

    project.write("java/cepplanner/app/Services.java", SERVICES);
    let bundle = project.bundle(&["--strategy", "round-robin"]);
    let orders = [order(1000, "tea", "five"), order(2000, "sale", 18), order(3000, "tea", 5)];
    (run(&project, &bundle, "verify", &orders).exits(1))
        .says(r#"error[missing-tie]: rule "Reprice" changed a shop.Order, which rule "Cheap order""#)
        .says("add to cluster.json");
    let results = bundle.results("verify/local");
    let [rejected] = &results.rejected()[..] else { panic!("expected one record in rejected.jsonl") };
    assert_eq!((&rejected["source"], &rejected["line"]), (&json!("Order.jsonl"), &json!(1)));
    assert!(rejected["reason"].as_str().unwrap().contains("price"), "{rejected}");
    let cheap = results.detections().into_iter().filter(|found| found.rule == "Cheap order");
    assert_eq!(cheap.map(|found| found.time).collect::<Vec<_>>(), [3000], "a bad price must not count as 0");

    run(&project, &bundle, "single", &[order(1000, "loop", 20)]).exits(1).says("Count for ever").says("rules.drl:12");
    (run(&project, &bundle, "local", &[order(1000, "tea", 20), order(2000, "free", 0)]).exits(1))
        .says("Divide by the price")
        .says("ArithmeticException")
        .says("Order.jsonl:2");
}

#[test]
fn drl_that_drools_rejects_fails_the_build_at_the_users_line() {
    let rules = r#"package p;

Rule "Spans lines"
  when Heat > 1
    && Heat < 9
  then Say so

rule "Misspelt field"
when
    Heat(valeu > 1)
then
end
"#;
    let data = r#"{"Names": [{"I": "Heat"}], "InputRates": [{"Heat": "1"}]}"#;
    let project = Project::of(&[("my rules/heat.drl", rules), ("data.json", data)]);
    project.bundle(&[]).maven(&["package"]).exits(1).says("valeu").says("my rules/heat.drl:10");
}
