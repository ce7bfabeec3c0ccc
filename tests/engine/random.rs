//! Random projects: event types with inheritance and expiry, rules over several files and packages, and events.

use std::collections::BTreeMap;
use std::fmt::Write;

use cep_planner::project::Files;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::json;

use crate::motifs::{KEYED, Motif, PURE, SIDE_EFFECTS};

/// `Sub` extends `A`.
const EVENT_TYPES: [&str; 7] = ["A", "Sub", "B", "C", "F", "G", "H"];

const SHARED_ITEMS: &str = "
function boolean big(int v) { return v > {big}; }
query louder{p}(int floor) {Q}(v > floor) end
declare window Last{p} {W}() over window:length(3) end
";

pub struct Chance(Pcg64);

impl Chance {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit as u32) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}

/// `required` is among the motifs that the rules are drawn from.
pub fn project(chance: &mut Chance, required: &'static Motif) -> Files {
    let mut motifs = vec![required];
    for _ in 0..chance.below(3) {
        let motif = &SIDE_EFFECTS[chance.below(SIDE_EFFECTS.len())];
        // Such a motif leaves one handler, and so nothing to compare.
        motifs.extend((!motif.ties_all || chance.below(4) == 0).then_some(motif));
    }
    motifs.extend((0..2 + chance.below(4)).map(|_| &PURE[chance.below(PURE.len())]));
    motifs.extend((0..1 + chance.below(3)).map(|_| &KEYED[chance.below(KEYED.len())]));

    let mut types = declarations(chance);
    let (mut rules, mut handlers) = (Vec::new(), Vec::new());
    for (number, motif) in motifs.iter().enumerate() {
        let package = chance.pick(&["p", "p", "q"]);
        let mut inputs = EVENT_TYPES;
        chance.shuffle(&mut inputs);
        let values = [
            ("{X}", inputs[0].to_owned()),
            ("{Y}", inputs[1].to_owned()),
            ("{Z}", inputs[2].to_owned()),
            ("{W}", "B".to_owned()),
            ("{t}", (1 + chance.below(4)).to_string()),
            ("{v}", (2 + chance.below(6)).to_string()),
            ("{n}", number.to_string()),
            ("{p}", package.to_owned()),
        ];
        let fill = |text: &str| values.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value));
        let role = chance.pick(&["", " @role(event) @expires(3s)", " @role(event)"]);
        let _ = writeln!(
            types,
            "declare D{number}{role} id : int @key  k : int end\ndeclare Box{number} held : {} end",
            inputs[0]
        );
        for (index, rule) in motif.rules.iter().enumerate() {
            let salience = if rule.contains("salience") {
                ""
            } else {
                chance.pick(&["", "", "", "", " salience 5", " salience -5"])
            };
            let (parent, rule) = rule
                .strip_prefix("extends ")
                .map_or((String::new(), *rule), |rule| (format!(" extends \"r{number}-0\""), rule));
            let rule = (0..rule.matches("{c}").count())
                .fold(fill(rule), |rule, _| rule.replacen("{c}", &constants(chance), 1));
            rules.push((package, format!("rule \"r{number}-{index}\"{parent}{salience}\n{rule}\nend\n\n")));
        }
        rules.extend(motif.items.map(|items| (package, fill(items) + "\n\n")));
        handlers.extend(
            motif.by_hand.then(|| json!({"name": format!("by hand {number}"), "rules": [format!("r{number}-*")]})),
        );
    }

    let mut files = rule_files(chance, rules, motifs.len());
    files.insert("types.drl".to_owned(), types);
    files.insert("data.json".to_owned(), data().to_string());
    files.insert("cluster.json".to_owned(), json!({"handlers": handlers}).to_string());
    files.extend(events(chance));
    files.into_iter().map(|(path, text)| (path, text.into_bytes())).collect()
}

/// Mostly tests that make filters, and some that look like them.
pub fn constants(chance: &mut Chance) -> String {
    #[rustfmt::skip]
    const TESTS: [&str; 48] = [
        "v > {v}", "v >= {v}", "v < {v}", "v <= {v}", "v != {v}", "v in (1, {v}, 8)", "v not in (2, {v})", "!(v > {v})",
        "v > 1 && < {v}", "v < 2 || > {v}", "k == 1 && v > {v} || < 2", "v ((> 1 && < {v}) || > 7)", "v == \"{v}\"", "v > 2.5",
        "x > 0", "x == 0", "x != 0", "x <= 0.1", "!(x < 0.1)", "x >= -1.5 && x < {v}",
        "s == \"a\"", "s != \"a\"", "s in (\"a\", \"b\")", "s not in (\"b\", \"c\")", "!(s == \"c\")", "s == null", "getS() == \"b\"",
        "s == \"a\" || v > {v}", "!(s == \"a\" && v > {v})", "on", "!on", "on == false", "mode == Mode.HIGH", "mode != Mode.LOW",
        "v / 4 > 0.{v}", "v / (k + 1) == 2", "v * 1000000000 > 0", "v % 3 == k", "x / v < 0.1", "x < 1", "!(x >= 0)", "v == {v}.5",
        "getV() == {v}", "this.v > {v}", "big(v)", "price >= {v}.99", "price == {v}.99", "price * 1.1 < {v}.489",
    ];
    chance.pick(&TESTS).replace("{v}", &(2 + chance.below(6)).to_string())
}

fn declarations(chance: &mut Chance) -> String {
    let mut text = String::from("package t;\n\ndeclare Latest id : int  ts : long  k : int  v : int end\n");
    text += "declare Limit k : int  v : int end\ndeclare enum Mode LOW, HIGH, OFF; end\n";
    for name in EVENT_TYPES {
        let expires =
            chance.pick(&["", "", "", "", "@expires(2s)", "@expires(6s)", "@expires(value = 2s, policy = TIME_SOFT)"]);
        let _ = match name {
            "Sub" => writeln!(text, "declare Sub extends A @role(event) @timestamp(ts) {expires} end"),
            _ => writeln!(
                text,
                "declare {name} @role(event) @timestamp(ts) {expires} id : int  ts : long  k : int  v : int  \
                 s : String  x : double  on : boolean  mode : Mode  price : java.math.BigDecimal end"
            ),
        };
    }
    text
}

/// Spreads the rules over files of random names. A package's imports and functions are in a file of their own or not.
fn rule_files(chance: &mut Chance, mut rules: Vec<(&str, String)>, motifs: usize) -> BTreeMap<String, String> {
    chance.shuffle(&mut rules);
    let mut files: BTreeMap<String, String> = BTreeMap::new();
    for package in ["p", "q"] {
        let names: Vec<String> =
            (0..1 + chance.below(3)).map(|_| format!("{}{package}.drl", chance.below(1000))).collect();
        let mut file = |chance: &mut Chance, text: &str| {
            let name = names[chance.below(names.len())].clone();
            files.entry(name).or_insert_with(|| format!("package {package};\n\n")).push_str(text);
        };
        let derived = (0..motifs).flat_map(|number| [format!("D{number}"), format!("Box{number}")]);
        let classes = EVENT_TYPES.into_iter().chain(["Latest", "Limit", "Mode"]).map(str::to_owned).chain(derived);
        let mut head: String = classes.map(|class| format!("import t.{class};\n")).collect();
        head += "import java.util.*;\nglobal java.util.List seen;\nglobal java.util.List notes;\n";
        let items = SHARED_ITEMS.replace("{p}", package).replace("{big}", if package == "p" { "5" } else { "2" });
        head += &items.replace("{Q}", chance.pick(&EVENT_TYPES)).replace("{W}", "B");
        file(chance, &head);
        rules.iter().filter(|(own, _)| *own == package).for_each(|(_, rule)| file(chance, rule));
    }
    files
}

fn data() -> serde_json::Value {
    let mut streams: Vec<_> = EVENT_TYPES.iter().map(|name| json!({"name": name, "rate": 1, "key": "k"})).collect();
    streams.push(json!({"name": "Limit", "kind": "reference"}));
    streams.push(json!({"name": "Side", "type": "C", "entry_point": "side", "rate": 1}));
    streams.push(json!({"name": "Latest", "kind": "latest", "key": "k", "rate": 1}));
    // Not true of `notes`: that stands for shared state which only the user knows of, and ties by hand.
    json!({"streams": streams, "globals": {"notes": {"read_only": true}}})
}

/// Times are coarse, so that events and timers coincide; one event in eight is late.
fn events(chance: &mut Chance) -> BTreeMap<String, String> {
    let mut sources = vec![String::new(); 1 + chance.below(2)];
    let mut now = 3000;
    for id in 1..=60 + chance.below(40) {
        now += chance.pick(&[0, 0, 0, 0, 500, 1000, 1000]);
        let ts = if chance.below(8) == 0 { now - 500 * (1 + chance.below(6)) } else { now };
        let stream = if chance.below(7) == 0 { chance.pick(&["Side", "Latest"]) } else { chance.pick(&EVENT_TYPES) };
        let event = json!({
            "@stream": stream, "id": id, "ts": ts, "k": chance.below(4), "v": chance.below(10),
            "s": chance.pick(&[Some("a"), Some("a"), Some("b"), Some("c"), None]),
            "x": chance.pick(&[-1.5, -0.0, 0.0, 0.1, 3.0]),
            "price": format!("{}.99", chance.below(10)),
            "on": chance.below(2) == 0,
            "mode": chance.pick(&[Some("LOW"), Some("HIGH"), Some("OFF"), None]),
        });
        let source = chance.below(sources.len());
        let _ = writeln!(sources[source], "{event}");
    }
    let _ = writeln!(sources[0], "{}", json!({"@clock": now + 12_000}));
    let limits = (0..2).map(|k| format!("{}\n", json!({"k": k, "v": 4 + chance.below(5)}))).collect();
    let sources = sources.into_iter().enumerate().map(|(number, text)| (format!("events/source{number}.jsonl"), text));
    sources.chain([("events/Limit.jsonl".to_owned(), limits)]).collect()
}
