//! The shapes that random rule bases are put together from.
//!
//! `{X}`, `{Y}` and `{Z}` stand for three event types, `{t}` for some seconds, `{v}` for a threshold, `{n}` for the
//! motif's number and `{p}` for its package. `D{n}` and `Box{n}` are derived types of the motif's own. Each `{c}` is
//! another random test of fields against constants.

use crate::stateful::STATEFUL;

pub struct Motif {
    pub name: &'static str,
    /// Each from its attributes to its consequence. One that begins with `extends` extends the first.
    pub rules: &'static [&'static str],
    pub items: Option<&'static str>,
    pub by_hand: bool,
    pub ties_all: bool,
}

pub const fn motif(name: &'static str, rules: &'static [&'static str]) -> Motif {
    Motif { name, rules, items: None, by_hand: false, ties_all: false }
}

pub fn named(name: &str) -> &'static Motif {
    PURE.iter()
        .chain(&KEYED)
        .chain(&SIDE_EFFECTS)
        .chain(&DRIVEN)
        .chain(&STATEFUL)
        .find(|motif| motif.name == name)
        .unwrap()
}

/// These need a tie only under a driver's settings.
#[rustfmt::skip]
static DRIVEN: [Motif; 2] = [
    motif("one output twice", &[
        "when $a : {X}() then insert(new D{n}($a.getK(), 0));",
        "when $b : {Y}() then insert(new D{n}($b.getK(), 0));",
    ]),
    motif("for an earlier group", &[
        "agenda-group \"second\" when $a : {X}() then insert(new D{n}($a.getId(), 0));",
        "agenda-group \"first\" when D{n}() then",
    ]),
];

#[rustfmt::skip]
pub static PURE: [Motif; 36] = [
    motif("constants", &["when {X}({c}) then", "when {X}({c}, {c}) then"]),
    motif("constants in a join", &["when $a : {X}({c}) {Y}({c} || k == $a.k, this after[0s,{t}s] $a) then"]),
    motif("constants before a length window", &["when accumulate({X}({c}, $v : v) over window:length(2); $s : sum($v)) then"]),
    motif("constants after a length window", &[
        "when $a : {Y}() over window:time(1s) {X}({c} || k == $a.k) over window:length(2) then",
        "when $a : {Y}() over window:time(1s) {Z}(({c} && k == $a.k)) over window:length(2) then",
    ]),
    motif("constants in an eval", &["when {X}($v : v) over window:length(1) eval($v > {v}) {Y}({c}) then"]),
    motif("constants on a named window", &["when accumulate({W}({c}) from window Last{p}; $n : count(1)) then"]),
    motif("constants in a forall", &["when {Y}({c}) over window:time(1s) forall({X}(v > 0) over window:time(1s)) then"]),
    motif("constants on a latest fact", &["when $a : {X}({c}) over window:time(1s) Latest(k == $a.k, v > {v}) then"]),
    motif("filter", &["when {X}(v > {v}) then"]),
    motif("function", &["when {X}(big(v)) then"]),
    motif("function in a join", &["when $a : A() B(big(v - $a.k), this after[0s,2s] $a) then"]),
    motif("variables in another order", &[
        "when $a : {X}() $b : {X}(k == 1) {Y}(v > $a.v + 3, k == 0) over window:time(1s) then",
        "when $b : {X}() $a : {X}(k == 1) {Y}(v > $a.v + 3, k == 0) over window:time(1s) then",
    ]),
    motif("enough equalities for an index", &[
        "when {X}(x == 0) then", "when {X}(x == 0.1) then", "when {X}(x == 3) then",
        "when {X}(v == {v}) then", "when {X}(v == {v}.5) then", "when {X}(getV() == {v}) then", "when {X}(v == 9) then",
    ]),
    motif("enough ranges for an index", &[
        "when {X}(price >= 1.99) then", "when {X}(price >= 2.99) then", "when {X}(price >= 3.99) then", "when {X}(price > 4.99) then",
        "when {X}(price > 5.99) then", "when {X}(price <= 6.99) then", "when {X}(price <= 7.99) then", "when {X}(price < 8.99) then",
        "when {X}(price >= 9.99) then",
    ]),
    motif("join", &["when $a : {X}() {Y}(this after[0s,{t}s] $a) then"]),
    motif("keyed join", &["when $a : {X}(v > {v}) {Y}(k == $a.k, this before[0s,{t}s] $a) then"]),
    motif("windowless join", &["when $a : {X}(v > 6) {Y}(k == $a.k, v > 6) then"]),
    motif("chain", &["when $a : {X}() $b : {Y}(this after[0s,{t}s] $a) {Z}(this after[0s,2s] $b) then"]),
    motif("absence", &["when $a : {X}() not {Y}(this after[0s,{t}s] $a) then"]),
    motif("absence before", &["when $a : {X}() not {Y}(this before[0s,{t}s] $a) then"]),
    motif("absence and keeper", &["when $a : {X}() not {Y}(this after[0s,{t}s] $a) then", "when {Y}(v > 8) then"]),
    motif("exists", &["when $a : {X}() exists {Y}(k == $a.k, this after[0s,{t}s] $a) then"]),
    motif("time window", &["when accumulate({X}($v : v) over window:time({t}s); $n : count(1), $s : sum($v)) then"]),
    motif("length window", &["when {Y}() over window:time(1s) accumulate({X}($v : v) over window:length(2); $m : max($v)) then"]),
    motif("named window", &["when {W}(v > {v}) from window Last{p} then"]),
    motif("quiet", &["when not {X}() over window:time({t}s) then"]),
    motif("timer", &["timer(int: {t}s 3s) when {X}(v > {v}) over window:time(6s) then"]),
    motif("query", &["when {X}($v : v) over window:time(1s) ?louder{p}($v;) then"]),
    motif("extends", &["when $a : {X}(v > {v}) then", "extends when {Y}(this after[0s,{t}s] $a) then"]),
    motif("or", &["when ({X}(v > 7) or {Y}(v < 2)) then"]),
    motif("supertype", &["when $a : A() {X}(this != $a, this after[0s,{t}s] $a) then"]),
    motif("entry point", &["when $c : C() from entry-point \"side\" {X}(this after[0s,{t}s] $c) then"]),
    motif("latest", &["when $a : {X}() over window:time(2s) Latest(k == $a.k, v > {v}) then"]),
    motif("forall", &["when {X}() over window:time(1s) forall($l : Latest() {Y}(k == $l.k)) then"]),
    motif("nested absence", &["when $a : {X}() not ($b : {Y}(this after[0s,{t}s] $a) and Latest(k == $b.k)) then"]),
    motif("locked", &["lock-on-active when $a : {X}() not {Y}(this after[1s,{t}s] $a) then"]),
];

/// Each can run as shards.
#[rustfmt::skip]
pub static KEYED: [Motif; 17] = [
    motif("keyed sum", &["when $a : {X}() over window:time(2s) accumulate({Y}(k == $a.k, $v : v) over window:time({t}s); $s : sum($v), $m : average($v); $s > {v}) then"]),
    motif("one fact", &["when {X}({c}) then"]),
    motif("join on the key", &["when $a : {X}({c}) {Y}(k == $a.k, this after[0s,{t}s] $a) then"]),
    motif("join on a text", &["when $a : {X}($s : s) {Y}(s == $s, {c}, this before[0s,{t}s] $a) then"]),
    motif("join on an enum", &["when $a : {X}({c}) {Y}(mode == $a.getMode(), this after[0s,{t}s] $a) then"]),
    motif("join of other fields", &["when $a : B() C(v == $a.k, this after[0s,{t}s] $a) then"]),
    motif("keyed chain", &["when $a : {X}($k := k) $b : {Y}($k := k, this after[0s,{t}s] $a) {Z}(k == $b.k, this after[0s,2s] $b) then"]),
    motif("keyed self join", &["when $a : {X}({c}) {X}(this != $a, k == $a.k, this after[0s,{t}s] $a) then"]),
    motif("keyed absence", &["when $a : {X}({c}) not {Y}(k == $a.k, {c}, this after[0s,{t}s] $a) then"]),
    motif("keyed nested absence", &["when $a : {X}() not ($b : {Y}(k == $a.k, this after[0s,{t}s] $a) and Latest(k == $b.k)) then"]),
    motif("keyed window", &["when $a : {X}({c}) over window:time(2s) accumulate({Y}(k == $a.k, {c}, $v : v) over window:time({t}s); $n : count(1), $m : max($v)) then"]),
    motif("keyed collect", &["when $a : {X}() over window:time(1s) List(size > 1) from collect({Y}(k == $a.k) over window:time({t}s)) then"]),
    motif("keyed or", &["when $a : {X}({c}) ({Y}(k == $a.k, this after[0s,2s] $a) or {Z}(k == $a.k, this before[0s,2s] $a)) then"]),
    motif("reference facts", &["when Limit($k : k, $v : v) {X}(v > $v) then", "when $a : {Y}({c}) not Limit(v == $a.v) then"]),
    motif("derived and joined", &[
        "when $a : {X}({c}) then insert(new D{n}($a.getId(), $a.getK()));",
        "when $d : D{n}() {Y}(k == $d.k) over window:time(1s) then",
    ]),
    motif("derived by setters", &[
        "when $a : {X}($k : k) {Y}(k == $k, this after[0s,{t}s] $a) then D{n} d = new D{n}(); d.setId($a.getId()); d.setK($k); insert(d);",
        "when $d : D{n}() {Z}(k == $d.k) over window:time(1s) then",
    ]),
    motif("derived at one time", &[
        "when $a : {X}() not {Y}(k == $a.k, this after[0s,2s] $a) then insert(new D{n}(0, 0));",
        "when D{n}() then",
    ]),
];

#[rustfmt::skip]
pub static SIDE_EFFECTS: [Motif; 32] = [
    motif("named consequence", &["when $a : {X}() $b : {Y}(this after[0s,1s] $a) do[pair] {Z}(k == $a.k, k == $b.k, this after[0s,1s] $a) then then[pair]"]),
    motif("change into a filter", &["when $a : {X}(s == \"a\") then modify($a) { setS(\"b\") }", "when {X}(s == \"b\", {c}) then"]),
    motif("derived with another key", &[
        "when $a : {X}({c}) then insert(new D{n}($a.getId(), $a.getV() % 3));",
        "when $d : D{n}() {Y}(k == $d.k) over window:time(1s) then",
    ]),
    motif("insert", &[
        "when $a : {X}(v > {v}) then insert(new D{n}($a.getId(), $a.getK()));",
        "when $d : D{n}() {Y}(k == $d.k) over window:time(1s) then",
    ]),
    motif("insert by variable", &[
        "when $a : {X}() then D{n} d = new D{n}(); d.setId($a.getId()); kcontext.getKieRuntime().insert(d);",
        "when accumulate(D{n}(); $n : count(1)) then",
    ]),
    motif("insert at an entry point", &[
        "when $a : {X}(v > {v}) then drools.getEntryPoint(\"side\").insert(new D{n}($a.getId(), 0));",
        "when C(v > {v}) from entry-point \"side\" then",
    ]),
    motif("logical insert", &[
        "when $a : {X}(v > {v}) over window:time({t}s) then insertLogical(new D{n}($a.getK(), 0));",
        "when $b : {Y}() over window:time(1s) not D{n}(id == $b.k) then",
    ]),
    motif("shared join", &[
        "when $a : {X}() {Y}(this after[0s,5s] $a) not D{n}() then insert(new D{n}($a.getId(), 0));",
        "when $a : {X}() {Y}(this after[0s,5s] $a) then",
        "when $d : D{n}() $z : {Z}() then delete($d); delete($z);",
    ]),
    motif("shared first pattern", &[
        "when $a : {X}() {Y}(this after[0s,5s] $a) not D{n}(k == $a.k) then insert(new D{n}($a.getId(), $a.getK()));",
        "when $a : {X}() {Z}(this after[0s,2s] $a) then",
        "when {X}() then",
    ]),
    motif("shared second pattern", &[
        "when $a : {X}(v > 1) $b : {Y}(this before[0s,5s] $a) not D{n}() then insert(new D{n}($b.getId(), 0));",
        "when $a : {X}(v > 2) {Y}(this before[0s,5s] $a) then",
        "when $d : D{n}() $z : {Z}() then delete($d); delete($z);",
    ]),
    motif("shared absence", &[
        "when $a : {X}() not Latest(v > 5) not D{n}() then insert(new D{n}($a.getId(), 0));",
        "when $a : {X}() not Latest(v > 5) then",
        "when $d : D{n}() $z : {Z}() then delete($d); delete($z);",
    ]),
    motif("shared named window", &[
        "when $b : B() from window Last{p} {X}() not D{n}() then insert(new D{n}($b.getId(), 0));",
        "when $b : B() from window Last{p} {Y}(k == $b.k) then",
        "when $d : D{n}() $z : {Z}() then delete($d); delete($z);",
    ]),
    motif("self join", &[
        "when $a : {X}(v < 9) $b : {X}(v > 1, this after[-5s,5s] $a) not D{n}() then insert(new D{n}($a.getId(), $b.getId()));",
        "when {X}(v > 1) then",
        "when {X}(k != 1) then",
        "when $d : D{n}() $z : {Z}() then delete($d); delete($z);",
    ]),
    motif("self join with one test", &[
        "when $a : {X}(v > 1) $b : {X}(v > 1, this after[-5s,5s] $a) not D{n}() then insert(new D{n}($a.getId(), $b.getId()));",
        "when {Y}(v > 7) {X}(v > 1, k == 1) then",
        "when {X}() then",
        "when $d : D{n}() $z : {Z}() then delete($d); delete($z);",
    ]),
    motif("join with a subtype", &[
        "when $a : A() $b : Sub(this after[-5s,5s] $a) not D{n}() then insert(new D{n}($a.getId(), $b.getId()));",
        "when Sub(v > {v}) then",
        "when $d : D{n}() $z : C() then delete($d); delete($z);",
    ]),
    motif("racing absences", &[
        "when $a : {X}() not {Y}(v > 8, this after[0s,3s] $a) not D{n}() then insert(new D{n}($a.getId(), 0));",
        "when $d : D{n}() $z : {Z}() then delete($d); delete($z);",
        "when $a : {Y}() not {X}(v > 8, this after[0s,3s] $a) then",
        "when accumulate({X}() over window:time(3s); $n : count(1)) then",
    ]),
    motif("racing deletes", &[
        "salience 0 when $a : {X}(v > 2) then delete($a);",
        "salience 0 when {X}(v < 8) then",
        "salience 0 when $a : {X}(k == 1) then delete($a);",
    ]),
    motif("modify", &["when $a : {X}(v > {v}) then modify($a) { setV(0) }", "when {X}(v == 0) then"]),
    motif("modify in MVEL", &["dialect \"mvel\" when $a : {X}(v > {v}) then modify($a) { v = 1 }", "when {X}(v == 1) then"]),
    motif("delete in a join", &[
        "when $a : {X}() {Y}(k == $a.k, this after[0s,{t}s] $a) then retract($a);",
        "when $a : {X}() {Z}(this after[0s,3s] $a) then",
    ]),
    motif("setter", &["when $a : {X}() then Object o = $a; (({X}) o).setK(7);", "when $b : {Y}() {X}(k > $b.v, this before[0s,2s] $b) then"]),
    Motif { items: Some("function void reset{n}(List events) { for (Object e : events) (({X}) e).setV(0); }"), ..motif("setter in a function", &[
        "when {Y}() over window:time(500ms) $all : List() from collect({X}() over window:time(2s)) then reset{n}($all);",
        "when $b : {Z}() {X}(this before[0s,2s] $b) then",
    ]) },
    motif("change through a holder", &[
        "when $a : {X}(v > {v}) then insert(new Box{n}($a));",
        "when $box : Box{n}() then $box.getHeld().setK(9);",
        "when $b : {Y}() {X}(this before[0s,2s] $b) then",
    ]),
    motif("global", &["when $a : {X}() then seen.add($a.getV());", "when $b : {Y}() eval(seen.contains($b.getV())) then"]),
    Motif { by_hand: true, ..motif("by hand", &[
        "when $a : {X}() then notes.add($a.getV());",
        "when $b : {Y}() eval(notes.contains($b.getV())) then",
    ]) },
    motif("activation group", &["activation-group \"g{n}\" when {X}(v > 3) then", "activation-group \"g{n}\" when {X}(v < 8) then"]),
    motif("focus", &["when {X}(v > {v}) then drools.setFocus(\"g{n}\");", "agenda-group \"g{n}\" when {Y}() then"]),
    motif("auto-focus", &["agenda-group \"g{n}\" auto-focus when {X}(v > {v}) then", "agenda-group \"g{n}\" when {Y}() then"]),
    motif("focus and a change", &[
        "when {X}() then kcontext.getKieRuntime().getAgenda().getAgendaGroup(\"g{n}\").setFocus();",
        "agenda-group \"g{n}\" lock-on-active when $b : {Y}() then modify($b) { setV($b.getV() + 1) }",
    ]),
    motif("no-loop", &["no-loop when $l : Latest(v < 8) then modify($l) { setV($l.getV() + 1) }", "when Latest(v > {v}) then"]),
    motif("derived chain", &[
        "when $a : {X}() {Y}(this after[0s,{t}s] $a) then insert(new D{n}($a.getId(), $a.getK()));",
        "salience -1 when $d : D{n}() not Box{n}() then insert(new Box{n}()); delete($d);",
        "when $box : Box{n}() $z : {Z}() then delete($box); delete($z);",
        "when $a : {X}() {Y}(this after[0s,{t}s] $a) then",
    ]),
    Motif { ties_all: true, ..motif("halt", &["salience 10 when {X}(v > {v}) then drools.halt();", "when {X}() then"]) },
];
