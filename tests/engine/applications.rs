//! Random projects that keep state for each key, with keys written in all the ways that people write them.

use std::fmt::Write;

use cep_planner::project::Files;
use serde_json::{Value, json};

use crate::motifs::Motif;
use crate::random::{self, Chance};
use crate::stateful::{ACROSS_KEYS, STATEFUL};

const EVENT_TYPES: [&str; 4] = ["A", "B", "C", "F"];
const KEY_FIELDS: &str = "k : int  site : String  u : java.util.UUID  place : Place";

/// A join to `$a`, and the paths in an event that it compares.
const KEYS: [(&str, &[&str]); 9] = [
    ("k == $a.k", &["/k"]),
    ("getK() == $a.getK()", &["/k"]),
    ("site == $a.site, k == $a.k", &["/site", "/k"]),
    ("site == $a.site", &["/site"]),
    ("Objects.equals(site, $a.site)", &["/site"]),
    ("u == $a.u", &["/u"]),
    ("u.equals($a.getU())", &["/u"]),
    ("place.gate == $a.place.gate", &["/place/gate"]),
    ("place == $a.place", &["/place"]),
];

pub struct Application {
    pub files: Files,
    /// Where its facts have their key.
    pub key: &'static [&'static str],
}

/// Every motif has its turn, even in a short run.
pub fn motif_of(seed: u64) -> &'static Motif {
    &STATEFUL[seed as usize % STATEFUL.len()]
}

pub fn draw(chance: &mut Chance, required: &'static Motif) -> Application {
    let ((join, key), owned) =
        (chance.pick(&KEYS), |motif: &Motif| motif.rules.iter().map(|&rule| rule.to_owned()).collect());
    let mut motifs: Vec<Vec<String>> = vec![owned(required)];
    for _ in 0..chance.below(3) {
        let across = ACROSS_KEYS.get(chance.below(8 * ACROSS_KEYS.len()));
        let motif = across.unwrap_or(&STATEFUL[chance.below(STATEFUL.len())]);
        motifs.push(if chance.below(2) == 0 { free_rules(chance) } else { owned(motif) });
    }
    let (mut types, mut rules) = (declarations(chance), Vec::new());
    for (number, motif) in motifs.iter().enumerate() {
        let mut inputs = EVENT_TYPES;
        chance.shuffle(&mut inputs);
        let (seconds, limit) = (1 + chance.below(4), 2 + chance.below(6));
        let equal = KEY_FIELDS.replace("  ", " @key ") + " @key";
        let _ = writeln!(
            types,
            "declare D{number} id : int  {KEY_FIELDS}  n : int end\ndeclare L{number} {equal} id : int end\n\
             declare E{number} @role(event) @expires({seconds}s) id : int  {KEY_FIELDS}  n : int end"
        );
        for (index, rule) in motif.iter().enumerate() {
            let mut rule = expand(chance, rule, join);
            for (mark, value) in ["{X}", "{Y}", "{Z}"].into_iter().zip(inputs) {
                rule = rule.replace(mark, value);
            }
            for (mark, value) in [("{t}", seconds), ("{v}", limit), ("{n}", number)] {
                rule = rule.replace(mark, &value.to_string());
            }
            rules.push(format!("rule \"r{number}-{index}\"\n{}\nend\n\n", rule.trim()));
        }
    }
    chance.shuffle(&mut rules);
    let head = "package p;\nimport java.util.*;\nfunction boolean big(int v) { return v > 5; }\n\n";
    let keys: Vec<Value> = (0..3 + chance.below(6)).map(|_| draw_key(chance)).collect();
    let units = keys.iter().skip(1).zip(1..).map(|(key, id)| format!("{}\n", with(key, json!({"id": id, "n": 0}))));
    let mut streams: Vec<Value> = EVENT_TYPES.iter().map(|name| json!({"name": name, "rate": 1})).collect();
    streams.extend(["Limit", "Unit"].map(|name| json!({"name": name, "kind": "reference"})));
    let files = [
        ("types.drl", types),
        ("rules.drl", head.to_owned() + &rules.concat()),
        ("data.json", json!({"streams": streams}).to_string()),
        ("events/Unit.jsonl", units.collect()),
        ("events/Limit.jsonl", "{\"k\": 0, \"v\": 4}\n{\"k\": 1, \"v\": 6}\n".to_owned()),
        ("events/source0.jsonl", events(chance, &keys)),
    ];
    Application { files: files.into_iter().map(|(path, text)| (path.to_owned(), text.into_bytes())).collect(), key }
}

fn expand(chance: &mut Chance, rule: &str, join: &str) -> String {
    let mut rule = (0..rule.matches("{c}").count())
        .fold(rule.to_owned(), |rule, _| rule.replacen("{c}", &random::constants(chance), 1));
    for name in ["a", "b", "c", "d", "e", "l", "u"] {
        let key = "$a.getK(), $a.getSite(), $a.getU(), $a.getPlace()";
        for (mark, text) in [
            ("{=a}", join.to_owned()),
            ("{D a}", format!("new D{{n}}($a.getId(), {key}, 0)")),
            ("{E a}", format!("new E{{n}}($a.getId(), {key}, 0)")),
            ("{L a}", format!("new L{{n}}({key})")),
        ] {
            rule = rule.replace(&mark.replace('a', name), &text.replace("$a", &format!("${name}")));
        }
    }
    rule
}

/// Rules that follow no pattern. They end, since a fact is inserted only for want of one, and deleted only with an event.
fn free_rules(chance: &mut Chance) -> Vec<String> {
    #[rustfmt::skip]
    const TESTS: [&str; 12] = [
        "", "", "{Z}({=a})", "{Y}({=a}, this after[0s,{t}s] $a)", "not {Y}({=a}, this after[0s,{t}s] $a)", "not {Z}({=a}, {c})",
        "exists E{n}({=a})", "exists {Z}({=a}) over window:time({t}s)", "not ({Y}({=a}) and D{n}({=a}, n > 0))",
        "({Y}({=a}, v > {v}) or {Z}({=a}, v < {v}))", "L{n}({=a})",
        "Number(doubleValue > 0.2) from accumulate({Y}({=a}, $x : x) over window:time({t}s), sum($x))",
    ];
    const DEEDS: [&str; 9] = [
        "then",
        "then delete($a);",
        "not D{n}({=a}) then insert({D a});",
        "not E{n}({=a}) then insert({E a});",
        "then insertLogical({L a});",
        "$d : D{n}({=a}) then delete($d); delete($a);",
        "$d : D{n}({=a}, n < 3) then modify($d) { setN($d.getN() + 1), setId($a.getId()) }",
        "$e : E{n}({=a}, n == 0) then modify($e) { setN($a.getId()) }",
        "$b : {Y}({=a}, this != $a) then delete($b);",
    ];
    const ATTRIBUTES: [&str; 9] = [
        "",
        "",
        "",
        "",
        "salience 5",
        "salience($a.getV())",
        "no-loop",
        "timer(int: 1s)",
        "agenda-group \"free{n}\" auto-focus",
    ];
    let rule = |_| {
        let (attribute, test, deed) = (chance.pick(&ATTRIBUTES), chance.pick(&TESTS), chance.pick(&DEEDS));
        format!(
            "{attribute} when $a : {}({}) {test} {deed}",
            chance.pick(&["{X}", "{X}", "{Z}"]),
            chance.pick(&["", "{c}"])
        )
    };
    // The first three supply what the others read.
    let supplying = DEEDS[2..5].iter().map(|deed| format!("when $a : {{Y}}(v > {{v}}) {deed}"));
    supplying.chain((0..4).map(rule)).collect()
}

fn declarations(chance: &mut Chance) -> String {
    let mut text = String::from("package p;\n\ndeclare Place hall : String @key  gate : long @key end\n");
    text += "declare Limit k : int  v : int end\ndeclare enum Mode LOW, HIGH, OFF; end\n";
    let _ = writeln!(text, "declare Unit id : int  {KEY_FIELDS}  n : int end");
    let _ = writeln!(
        text,
        "declare Signal @role(event) @timestamp(ts) id : int  ts : long  {KEY_FIELDS}  v : int  \
         s : String  x : double  on : boolean  mode : Mode  price : java.math.BigDecimal end"
    );
    for name in EVENT_TYPES {
        let seconds = chance.pick(&[3, 6, 6, 12]);
        let _ = writeln!(text, "declare {name} extends Signal @role(event) @timestamp(ts) @expires({seconds}s) end");
    }
    text
}

/// Its fields are independent, so that shards by the wrong one part some matches.
fn draw_key(chance: &mut Chance) -> Value {
    json!({
        "k": chance.below(5),
        "site": chance.pick(&[Some("north"), Some("south"), Some("east"), Some("west"), None]),
        "u": format!("00000000-0000-0000-0000-00000000000{}", chance.below(6)),
        "place": {"hall": chance.pick(&["x", "y"]), "gate": chance.below(4)},
    })
}

fn with(key: &Value, mut record: Value) -> Value {
    record.as_object_mut().unwrap().extend(key.as_object().unwrap().clone());
    record
}

/// A third of them have one key. Times are coarse, so that events and timers of several keys coincide.
fn events(chance: &mut Chance, keys: &[Value]) -> String {
    let (mut text, mut now, burst) = (String::new(), 3000, chance.pick(&[3, 3, 12]));
    for id in 1..=100 + chance.below(60) {
        now += if chance.below(burst) == 0 { chance.pick(&[500, 1000]) } else { 0 };
        let ts = if chance.below(12) == 0 { now - 500 * (1 + chance.below(4)) } else { now };
        let key = &keys[if chance.below(3) == 0 { 0 } else { chance.below(keys.len()) }];
        let event = json!({
            "@stream": chance.pick(&EVENT_TYPES), "id": id, "ts": ts, "v": chance.below(10),
            "s": chance.pick(&[Some("a"), Some("b"), Some("c"), None]), "x": chance.below(1000) as f64 / chance.pick(&[170.0, 1700.0, 17.0]),
            "price": format!("{}.99", chance.below(10)), "on": chance.below(2) == 0, "mode": chance.pick(&["LOW", "HIGH", "OFF"]),
        });
        let _ = writeln!(text, "{}", with(key, event));
    }
    text + &format!("{}\n", json!({"@clock": now + 15_000}))
}
