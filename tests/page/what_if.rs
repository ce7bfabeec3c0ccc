//! Trying things out, seeing what they change, and taking them back.

use cep_planner::plan::percent;
use fantoccini::key::Key;
use serde_json::Value;

use crate::common::{Project, named};
use crate::drive::{LIGHT, Page};
use crate::{FILES, FINISHED, machine, machine_of, page_with};

const RULE: &str = "Bus speeding";

fn peak(plan: &Value) -> String {
    percent(plan["figures"]["peak"].as_f64().unwrap())
}

#[test]
fn a_handler_moves_by_keyboard_and_by_mouse_at_the_cost_that_was_shown() {
    let page = Page::example("vehicles");
    let first = page.plan();
    let home = machine_of(&first, RULE);
    page.search(RULE);
    let (others, foretold) = (page.attributes("#costs li", "data-to"), page.text("#costs .peak"));
    page.focus("#costs .move");
    page.chord(&[Key::Enter.into()]);
    let moved = page.plan();
    assert_eq!(machine_of(&moved, RULE), others[0]);
    assert!(foretold.starts_with(&format!("{},", peak(&moved))), "{foretold}");
    page.show("changes");
    assert_eq!(page.texts("#moves tbody :is(th, td)"), [RULE, &home, &others[0]]);
    assert!(page.text("#changes .tiles").contains(&format!("was {}", peak(&first))));

    page.show("graph");
    page.click(&machine(&others[0]));
    let dragged = page.text("#handlers .rule");
    page.drag("#handlers .rule", &machine(&others[1]));
    page.until("the drop", || page.attributes(".undo", "title").concat().contains(&others[1]).then_some(()));
    let last = page.plan();
    assert_eq!(machine_of(&last, &dragged), others[1]);

    page.undo();
    assert_eq!(page.plan(), moved);
    page.click(".undo");
    assert_eq!(page.plan(), first);
    page.chord(&[Key::Control.into(), Key::Shift.into(), 'z']);
    page.click(".redo");
    assert_eq!(page.plan(), last);
    page.click("#footing button");
    assert_eq!(page.plan(), first);
}

#[test]
fn a_pin_a_removed_machine_and_a_doubled_rate_are_edits_of_the_files() {
    let page = Page::example("vehicles");
    let (first, cluster) = (page.plan(), page.file("cluster.json"));
    page.search(RULE);
    let others = page.attributes("#costs li", "data-to");
    page.click("#costs .pin");
    page.reaches("planned");
    page.click("#footing button");
    assert_eq!(machine_of(&page.plan(), RULE), others[0]);
    assert!(page.has("#unpin") && page.file("cluster.json").contains(RULE));

    page.search(&others[1]);
    page.click("#remove-machine");
    let fewer = page.plan();
    assert!(fewer["machines"].as_array().unwrap().iter().all(|machine| machine["name"] != others[1].as_str()));
    assert_eq!(machine_of(&fewer, RULE), others[0]);
    page.show("changes");
    assert_eq!(page.texts("#before-after tbody tr:last-child :is(th, strong)"), [others[1].as_str(), "removed"]);

    page.search("bus_speed");
    page.click("#double");
    let rate = |plan: &Value| named(&plan["streams"], "bus_speed")["rate"].as_f64().unwrap();
    assert_eq!(rate(&page.plan()), 2.0 * rate(&first));

    (0..4).for_each(|_| page.undo());
    assert_eq!((page.plan(), page.file("cluster.json")), (first, cluster));
    assert!(page.has(".undo:disabled"));
}

#[test]
fn a_proposal_starts_from_the_runs_machines_and_warns_of_a_plan_that_cannot_be_read() {
    let (project, run) = (Project::of(&FILES[..2]), Project::of(&[("detections.jsonl", "")]));
    let running = project.plan(&["--machines", "5", "--strategy", "round-robin"]).to_string();
    run.write("stats.json", r#"{"format": 1, "seconds": 10, "streams": [{"name": "Speed", "rate": 77}]}"#);
    run.write("status.json", FINISHED);
    let page = page_with(&project);
    let propose = |plan: &str| {
        run.write("plan.json", plan);
        page.drop_files(&[run.beside("project")]);
        page.click("#propose");
        page.plan()["machines"].as_array().unwrap().len()
    };
    assert_eq!(propose(&running.replace("Rule 2", "Rule 1")), 3);
    page.show("files");
    assert!(page.text("#problems .warning[data-code=bad-plan]").contains("twice"));
    page.show("status");
    page.click("#leave-run");
    assert_eq!(propose(&running), 5);

    page.search("m2");
    page.click("#remove-machine");
    let plan = page.plan();
    assert_eq!(plan["machines"].as_array().unwrap().len(), 4);
    page.show("changes");
    let to = format!("{} core 0", machine_of(&plan, "Rule 2"));
    assert_eq!(page.texts("#moves tbody :is(th, td)")[..3], ["Rule 2", "m2 core 0", &to]);
    assert_eq!(page.inspect(LIGHT, "proposal"), [""; 0]);
}
