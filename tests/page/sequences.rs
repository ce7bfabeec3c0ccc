//! Seeded random sequences of edits, what-ifs, undo, reloads, exports and imports, against a model of the project.
//! `SEED` and `STEPS` choose another.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};

use crate::common::{Project, list};
use crate::drive::Page;
use crate::{export, machine_of, move_by_hand, page_with};

const STREAMS: [&str; 3] = ["Speed", "Rpm", "Heat"];

/// What the user has asked for so far.
#[derive(Clone, Debug, PartialEq)]
struct Model {
    rules: usize,
    rates: [f64; 3],
    machines: Vec<String>,
    moves: BTreeMap<String, String>,
    strategy: &'static str,
    engine: &'static str,
}

fn rules(count: usize) -> String {
    (0..count).map(|number| format!("Rule {number} when {} > {number} then Warn\n", STREAMS[number % 3])).collect()
}

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().unwrap())
}

impl Model {
    #[track_caller]
    fn assert_is_that_of(&self, plan: &Value, page: &Page) {
        let machines: Vec<_> = list(&plan["machines"]).iter().map(|one| one["name"].as_str().unwrap()).collect();
        let rates = STREAMS.map(|name| crate::common::named(&plan["streams"], name)["rate"].as_f64().unwrap());
        let rules: usize = list(&plan["machines"]).iter().map(|one| list(&one["rules"]).len()).sum();
        assert_eq!(
            json!([machines, rates, rules, plan["strategy"]]),
            json!([self.machines, self.rates, self.rules, self.strategy])
        );
        self.moves.iter().for_each(|(rule, machine)| assert_eq!(machine_of(plan, rule), *machine, "{rule}"));
        assert!(
            page.attributes("#download-bundle", "title")[0].ends_with(&format!("-{}.zip", self.engine.to_lowercase()))
        );
    }

    /// Makes one change in the page, and the same here.
    fn change(&mut self, page: &Page, chance: &mut Pcg64, step: u64) {
        let (stream, machine) = (chance.random_range(0..3_usize), chance.random_range(0..self.machines.len()));
        let row = format!("#machines [data-name={}]", self.machines[machine]);
        page.show("machines");
        match chance.random_range(0..11) {
            0 => {
                self.rules += 1;
                page.paste("rules.drl", &rules(self.rules));
            }
            1 => {
                self.rates[stream] += 100.0;
                page.show("streams");
                page.fill(&format!("[aria-label='rate of {}']", STREAMS[stream]), &self.rates[stream].to_string());
            }
            2 => {
                self.rates[stream] *= 2.0;
                page.search(STREAMS[stream]);
                page.click("#double");
            }
            3 if self.machines.len() > 2 => {
                let gone = self.machines.remove(machine);
                self.moves.retain(|_, machine| *machine != gone);
                page.click(&format!("{row} .remove"));
            }
            3 | 4 => {
                let mut names = (self.machines.len() + 1..).map(|number| format!("m{number}"));
                self.machines.extend(names.find(|name| !self.machines.contains(name)));
                page.click("#add-machine");
            }
            5 => {
                let old = std::mem::replace(&mut self.machines[machine], format!("host{step}"));
                self.moves.values_mut().filter(|own| **own == old).for_each(|own| *own = format!("host{step}"));
                page.fill(&format!("{row} .name"), &self.machines[machine]);
            }
            6 => {
                self.strategy = if self.strategy == "search" { "round-robin" } else { "search" };
                page.set("strategy", self.strategy);
            }
            7 => {
                self.engine = if self.engine == "Storm" { "Flink" } else { "Storm" };
                page.show("bundle");
                page.click(&format!("[data-target={}]", self.engine));
            }
            _ => {
                let rule = format!("Rule {}", chance.random_range(0..self.rules));
                self.moves.insert(rule.clone(), move_by_hand(page, &rule));
            }
        }
    }
}

#[test]
fn any_sequence_ends_in_the_project_and_the_plan_that_it_should() {
    let machines = ["m1", "m2", "m3"].map(String::from).to_vec();
    let mut model =
        Model { rules: 6, rates: [100.0; 3], machines, moves: BTreeMap::new(), strategy: "search", engine: "Storm" };
    let data = json!({"streams": STREAMS.map(|name| json!({"name": name, "rate": 100}))}).to_string();
    let project =
        Project::of(&[("rules.drl", &*rules(6)), ("data.json", &data), ("cluster.json", r#"{"machines": 3}"#)]);
    let (page, mut chance) = (page_with(&project), Pcg64::seed_from_u64(setting("SEED", 1)));
    let (mut plan, mut past, mut future) = (page.plan(), Vec::new(), Vec::new());
    for step in 0..setting("STEPS", 30) {
        let kind = chance.random_range(0..10);
        println!("step {step} is of kind {kind}, from {model:?}");
        match kind {
            0..=2 if !(if kind == 2 { &future } else { &past }).is_empty() => {
                let (button, from, to) =
                    if kind == 2 { (".redo", &mut future, &mut past) } else { (".undo", &mut past, &mut future) };
                page.click(button);
                to.push((model, plan));
                (model, plan) = from.pop().unwrap();
            }
            3 => {
                page.wait_until_saved();
                page.reload();
                (past, future) = Default::default();
            }
            4 => {
                export(&page, &project.beside("export.zip"));
                assert_eq!(project.run_beside(&["plan", "export.zip", "--json"]).succeeds().json(), plan);
                page.drop_files(&[project.beside("export.zip")]);
                page.click("#as-new");
                (past, future) = Default::default();
            }
            _ => {
                past.push((model.clone(), plan));
                future.clear();
                model.change(&page, &mut chance, step);
                plan = page.plan();
            }
        }
        assert_eq!(page.plan(), plan);
        model.assert_is_that_of(&plan, &page);
        page.script("document.querySelectorAll('#notices .close').forEach(button => button.click())", &[]);
    }
}
