//! The shapes of rules that keep state for each key, as real applications do.
//!
//! Beside the marks of [`crate::motifs`], `{=a}` joins a pattern to `$a` on the key. `{D a}`, `{E a}` and `{L a}` make
//! a plain fact, an event that expires, and a fact that equals those of its key, each with the key of `$a`.

use crate::motifs::{Motif, motif};

#[rustfmt::skip]
pub static STATEFUL: [Motif; 26] = [
    motif("silence marks its key", &[
        "when $a : {X}() not {Y}({=a}, this after[0s,{t}s] $a) not D{n}({=a}) then insert({D a}); delete($a);",
        "when $d : D{n}() $b : {Y}({=d}, id > $d.id) then delete($d);",
    ]),
    motif("groups that take the focus", &[
        "when $a : {X}() not {Y}({=a}, this after[0s,2s] $a) then insert({D a});",
        "agenda-group \"page{n}\" auto-focus when $d : D{n}() $a : {X}({=d}, v > {v}) not E{n}({=d}) then insert({E d});",
        "agenda-group \"tidy{n}\" auto-focus when $b : {Y}() $d : D{n}({=b}) then delete($d); delete($b);",
        "salience -5 when $d : D{n}() not {X}({=d}, id == $d.id) then delete($d);",
    ]),
    motif("mean of fractions", &[
        "when $a : {X}() not D{n}({=a}) then insert({D a});",
        "when $d : D{n}() accumulate(Signal({=d}, $x : x) over window:time({t}s); $m : average($x), $s : sum($x); $m != null) then",
    ]),
    motif("first of a list", &[
        "when $b : {Y}() not D{n}({=b}) then insert({D b});",
        "when $d : D{n}() accumulate($a : {X}({=d}); $all : collectList($a); $all.size() > 1) then delete($all.get(0));",
    ]),
    motif("list of plain facts", &[
        "when $a : {X}(v > {v}) then insert({D a});",
        "when $b : {Y}() $all : List(size > 0) from collect(D{n}({=b})) then delete($all.get(0)); delete($b);",
    ]),
    motif("counter", &[
        "when $a : {X}() not D{n}({=a}) then insert({D a});",
        "when $a : {X}() $d : D{n}({=a}) then modify($d) { setN($d.getN() + 1) } delete($a);",
        "salience 10 when $d : D{n}(n > 2) then modify($d) { setN(0) }",
        "when $b : {Y}() $d : D{n}({=b}) then delete($d); delete($b);",
    ]),
    motif("repeats are dropped", &[
        "salience 10 when $a : {X}() $b : {X}({=a}, this != $a, v >= $a.v - 2, this after[0s,{t}s] $a) then delete($b);",
        "when {X}({c}) then",
    ]),
    motif("after a delay", &[
        "timer(int: {t}s) when {X}(v > {v}) then",
        "timer(int: 2s) when $a : {X}() not E{n}({=a}) then insert({E a});",
        "when $b : {Y}() $a : {X}({=b}) then delete($a); delete($b);",
    ]),
    motif("highest bid", &["salience($b.getV() / 3) when $a : {X}() $b : {Y}({=a}) then delete($a); delete($b);"]),
    motif("flush at a deadline", &[
        "when $a : {X}() not E{n}({=a}) not {Y}({=a}, this after[0s,{t}s] $a) then insert({E a});",
        "when $e : E{n}() $a : {X}({=e}) then delete($a);",
        "when $a : {X}() $c : {Z}({=a}) not D{n}({=a}) then insert({D c});",
        "when $d : D{n}() $b : {Y}({=d}) then delete($d); delete($b);",
    ]),
    motif("alarm once", &[
        "when $a : {X}({c}) not E{n}({=a}) then insert({E a});",
        "when $e : E{n}() {Y}({=e}) over window:time(1s) then",
    ]),
    motif("first of a join", &[
        "when $a : {X}() $b : {Y}({=a}) $c : {Z}({=a}, v > 6) not D{n}({=a}) then D{n} d = {D a}; d.setN(1000 * $b.getId() + $c.getId()); insert(d);",
        "when $d : D{n}() $c : {Z}({=d}, v > {v}) then delete($d); delete($c);",
    ]),
    motif("reminders", &[
        "when $a : {X}(v > {v}) not D{n}({=a}) then insert({D a});",
        "when $d : D{n}() $a : {X}({=d}, id > $d.id) then modify($d) { setId($a.getId()) }",
        "timer(int: 2s 3s) when $d : D{n}(id > 0) then modify($d) { setN($d.getN() + 1) }",
        "when $d : D{n}() $b : {Y}({=d}) then delete($d); delete($b);",
    ]),
    motif("newest value", &[
        "salience 10 when $a : {X}() {X}({=a}, id > $a.id) then delete($a);",
        "when $b : {Y}() $a : {X}({=b}, v <= $b.v) then delete($b);",
    ]),
    motif("layers of logical facts", &[
        "when $a : {X}(v > {v}) not {Y}({=a}) over window:time(2s) then insertLogical({L a});",
        "when $l : L{n}() accumulate({X}({=l}) over window:time(4s); $c : count(1); $c > 1) then insertLogical({D l});",
        "when $d : D{n}() $a : {Z}({=d}) not E{n}({=d}) then insert({E a});",
    ]),
    motif("logical silence", &[
        "when $a : {X}() not {Y}({=a}, this after[0s,{t}s] $a) then insertLogical({L a});",
        "when $l : L{n}() $c : {Z}({=l}) then delete($c);",
    ]),
    motif("score", &[
        "salience 10 when $a : {X}() not D{n}({=a}) then insert({D a});",
        "no-loop when $d : D{n}($old : n) $a : {X}({=d}) over window:time({t}s) then modify($d) { setN($old / 2 + $a.getV()) }",
    ]),
    motif("locked bonus", &[
        "when $a : {X}() not D{n}({=a}) then insert({D a});",
        "lock-on-active when $b : {Y}() $d : D{n}({=b}, $old : n) then modify($d) { setN($old / 2 + $b.getV()) }",
    ]),
    motif("pairs", &["when $a : {X}() $b : {Y}({=a}) then delete($a); delete($b);"]),
    motif("budget", &[
        "salience 30 when $b : {Y}() not D{n}({=b}) then insert({D b});",
        "salience 20 when $b : {Y}() $d : D{n}({=b}) then modify($d) { setN($d.getN() + $b.getV()) } delete($b);",
        "salience 10 when $d : D{n}() $a : {X}({=d}, v > {v}, v <= $d.n) then modify($d) { setN($d.getN() - $a.getV()) } delete($a);",
        "when $a : {X}(v <= {v}) $d : D{n}({=a}, n >= $a.v) then modify($d) { setN($d.getN() - $a.getV()) } delete($a);",
    ]),
    motif("states", &[
        "when $a : {X}() not D{n}({=a}) then insert({D a});",
        "when $d : D{n}(n == 0) $a : {X}({=d}) then modify($d) { setN(1), setId($a.getId()) } delete($a);",
        "when $d : D{n}(n == 1) $b : {Y}({=d}) then modify($d) { setN(2), setId($b.getId()) } delete($b);",
        "when $d : D{n}(n == 2) $c : {Z}({=d}) then modify($d) { setN(0), setId($c.getId()) } delete($c);",
    ]),
    motif("handled", &["when $a : {X}(v > {v}, !on) then $a.setOn(true); update($a);", "when {X}(on, {c}) then"]),
    motif("state in a reference fact", &[
        "when $u : Unit(n == 0) $a : {X}({=u}, v > {v}) then modify($u) { setN($a.getId()) } delete($a);",
        "when $u : Unit(n > 0) $b : {Y}({=u}) then modify($u) { setN(0) } delete($b);",
    ]),
    motif("count for each reference fact", &[
        "when $u : Unit() accumulate({X}({=u}, $x : x) over window:time({t}s); $c : count(1), $s : sum($x); $c != 1) then",
        "when $u : Unit() not {Y}({=u}) over window:time(3s) not D{n}({=u}) then insert({D u});",
    ]),
    motif("limits that all keys read", &[
        "when Limit($v : v) $a : {X}(v > $v) not D{n}({=a}) then D{n} d = {D a}; d.setN($v); insert(d);",
        "when $b : {Y}() Unit({=b}) $d : D{n}({=b}) then delete($d); delete($b);",
    ]),
    motif("kinds of one type", &[
        "when $a : {X}() not D{n}({=a}, n == 1) then D{n} d = {D a}; d.setN(1); insert(d);",
        "when $b : {Y}() not D{n}({=b}, n == 2) then D{n} d = {D b}; d.setN(2); insert(d);",
        "when $d : D{n}(n == 1) $c : {Z}({=d}) then delete($d); delete($c);",
    ]),
];

/// These differ as shards, unless each key has a session of its own.
#[rustfmt::skip]
pub static ACROSS_KEYS: [Motif; 5] = [
    motif("one verdict", &[
        "activation-group \"g{n}\" salience 2 when $a : {X}(v > 3) {Y}({=a}) then",
        "activation-group \"g{n}\" salience 1 when $a : {X}() not {Y}({=a}, this after[0s,2s] $a) then",
    ]),
    motif("released by any key", &["when {Y}() then drools.setFocus(\"g{n}\");", "agenda-group \"g{n}\" when $a : {X}() then delete($a);"]),
    motif("the event just come", &["when $a : {X}() over window:length(1) accumulate({Y}({=a}); $c : count(1); $c > 0) then"]),
    motif("logical under a timer", &[
        "timer(int: 1s) when $a : {X}(v > {v}) then insertLogical({L a});",
        "when $l : L{n}() $b : {Y}({=l}) then delete($b);",
    ]),
    motif("a key that changes", &["when $a : {X}(k == 1) then modify($a) { setK(2) }", "when $a : {X}() {Y}({=a}) over window:time(1s) then"]),
];
