//! Pictures of plans whose structure is known.

use std::collections::BTreeSet;
use std::fmt::Write;

use roxmltree::{Document, Node};

use super::{View, order, rows, svg, svg_as, svg_with_gauges};
use crate::allocate::{Core, MachineId, Options};
use crate::analyse::Analysis;
use crate::plan::{self, Plan};
use crate::project::{Files, Project};

/// Stream `s{n}` has the rate n + 1, and is read on the machines that `readers` gives for it.
fn plan(streams: usize, machines: usize, readers: impl Fn(usize) -> Vec<usize>) -> Plan {
    let (mut rules, mut cores) = (String::new(), Vec::new());
    for (stream, machine) in (0..streams).flat_map(|stream| readers(stream).into_iter().map(move |at| (stream, at))) {
        writeln!(rules, "Rule {} when s{stream} > 1 then Go", cores.len()).unwrap();
        cores.push(Core { machine: MachineId(machine), index: 0 });
    }
    let stream = |n| serde_json::json!({"name": format!("s{n}"), "rate": n + 1, "fields": {"value": "double"}});
    let data = serde_json::json!({"streams": (0..streams).map(stream).collect::<Vec<_>>()}).to_string();
    let project = Project::read(&Files::from([("r.drl".into(), rules.into()), ("data.json".into(), data.into())]));
    let analysis = Analysis::of(&project);
    let problem = plan::problem(&project, &analysis, Some(machines), &mut Vec::new()).unwrap();
    Plan::with_shards(&analysis, &problem, &cores, &[], None)
}

fn of_class<'a>(picture: &'a Document, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    picture.descendants().filter(move |node| node.attribute("class") == Some(class))
}

fn members(row: Node) -> Vec<String> {
    let single = || vec![row.attribute("data-stream").unwrap().to_owned()];
    row.attribute("data-members").map_or_else(single, |list| serde_json::from_str(list).unwrap())
}

#[test]
fn a_stored_plan_is_drawn_with_a_gauge_for_each_machine_that_has_rules() {
    for machines in [3, 20] {
        let plan = plan(6, machines, |stream| vec![stream % 2]);
        assert_eq!(Plan::read(&plan.to_json()).as_ref(), Ok(&plan));
        let text = svg_with_gauges(&plan);
        let picture = Document::parse(&text).unwrap();
        assert_eq!(["gauge", "reading"].map(|class| of_class(&picture, class).count()), [2, 2]);
        let broken = plan.to_json().replacen(r#""name": "s0""#, r#""name": "other""#, 1);
        assert!(Plan::read(&broken).unwrap_err().contains("lacks a stream"));
    }
}

#[test]
fn a_chain_is_drawn_without_crossings_however_it_is_numbered() {
    let chain = [3, 0, 5, 1, 4, 2, 6];
    let plan = plan(6, 7, |stream| chain[stream * 5 % 6..][..2].to_vec());
    let mut rows = rows::single(&plan);
    assert!(order::crossings(&rows, &[0, 1, 2, 3, 4, 5, 6]) > 10);
    let places = order::places(&order::arrange(&mut rows, 7));
    assert_eq!(order::crossings(&rows, &places), 0);
}

#[test]
fn edges_name_their_ends_and_are_as_wide_as_their_rates() {
    let mut plan = plan(3, 2, |stream| [vec![0], vec![0, 1], vec![]][stream].clone());
    let name = "<a b=\"&\">\n";
    plan.machines[1].name = name.to_owned();
    plan.machines[1].load = 1.5;
    plan.edges.iter_mut().filter(|edge| edge.machine == "m2").for_each(|edge| edge.machine = name.to_owned());
    let text = svg(&plan);
    let picture = Document::parse(&text).unwrap();
    let keys = ["data-stream", "data-machine", "stroke-width"];
    let edges: BTreeSet<_> =
        of_class(&picture, "edge").map(|edge| keys.map(|key| edge.attribute(key).unwrap())).collect();
    assert_eq!(edges, [["s0", "m1", "4.50"], ["s1", "m1", "8.00"], ["s1", name, "8.00"]].into());
    assert!(text.contains(">unread<") && text.contains("▲ 150%") && text.contains("overloaded"));
}

#[test]
fn filters_show_on_edges_and_shards_on_machines() {
    let rules = "declare R @role(event) @expires(1s) car : String v : double end\n\
        rule r when $a : R(v < 5) R(car == $a.car, v < 5, this after[1ms, 1s] $a) then end";
    let data = r#"{"streams": [{"name": "R", "rate": 100000, "key": "car", "distinct": {"car": 1000}}]}"#;
    let project = Project::read(&Files::from([("r.drl".into(), rules.into()), ("data.json".into(), data.into())]));
    let analysis = Analysis::of(&project);
    let problem = plan::problem(&project, &analysis, Some(2), &mut Vec::new()).unwrap();
    let text = svg(&Plan::make(&analysis, &problem, &Options::default()).unwrap());
    let picture = Document::parse(&text).unwrap();
    let details: Vec<&str> = of_class(&picture, "detail").filter_map(|node| node.text()).collect();
    assert!(["shard 1/2 by car", "shard 2/2 by car", "v < 5"].iter().all(|line| details.contains(line)), "{details:?}");
    let edge = of_class(&picture, "edge").next().unwrap();
    assert!(
        edge.has_attribute("stroke-dasharray") && edge.first_child().unwrap().text().unwrap().ends_with("where v < 5")
    );
}

#[test]
fn past_what_can_be_read_streams_are_grouped_and_none_is_lost() {
    let few_sets = plan(120, 4, |stream| vec![stream % 4]);
    // Units of ten streams: each has two machines of its own, and each stream one stray reader.
    let units = plan(300, 60, |stream| vec![stream / 10 * 2, stream / 10 * 2 + 1, stream * 7 % 60]);
    for (plan, view, most) in [(&few_sets, View::Groups, 4), (&units, View::Matrix, 50)] {
        assert_eq!(View::Auto.resolve(plan), view);
        let text = svg_as(plan, View::Auto);
        let picture = Document::parse(&text).unwrap();
        let groups: Vec<Vec<String>> = of_class(&picture, "stream").map(members).collect();
        let (mut drawn, mut all) = (groups.concat(), plan.streams.iter().map(|s| s.name.clone()).collect::<Vec<_>>());
        drawn.sort();
        all.sort();
        assert!(drawn == all && groups.len() <= most, "{groups:?}");
        assert_eq!(of_class(&picture, "machine").count(), plan.machines.len());
        let unit = |name: &String| name[1..].parse::<usize>().unwrap() / 10;
        let strays =
            |group: &Vec<String>| group.iter().filter(|name| unit(name) != unit(&group[group.len() / 2])).count();
        assert!(view != View::Matrix || groups.iter().map(strays).sum::<usize>() <= 15, "{groups:?}");
    }
}
