//! Which consequences tie a rule to which readers, and which leave it free.

use super::{handlers, with_types};

const READERS: &str = "rule a when A() then end  rule b when B() then end  rule d when D() then end";

const JAVA: &str = "package com.acme;
import java.util.*;
public class Order implements Priced {
    private static int made;
    public static final int LIMIT = 5;
    private double amount;
    private final List<Item> items = new ArrayList<>();
    public Order() {}
    public Order(Order other) { this.amount = other.getAmount(); }
    public double getAmount() { return amount; }
    public double doubled() { double twice = amount; twice *= 2; return twice; }
    public double getDiscounted() { amount -= 1; return amount; }
    public void approve() { touch(); }
    private void touch() { this.amount++; }
    public List<Item> getItems() { return items; }
    public static boolean isLarge(Order order) { return order.amount > LIMIT; }
    public static void clear(Order order) { order.items.clear(); }
    public static void count() { made++; }
    public static int counted() { return made; }
}
interface Priced { double getAmount(); }
enum Step { FIRST; void apply(Order order) { order.approve(); } }
record Item(String name, int count) {}
";

/// The rules among the readers of `A`, `B` and `D` that a rule with this body is tied to.
fn tied_to(body: &str, items: &str, data: &str) -> String {
    let (_, analysis) = with_types(&format!("rule w {body}\nend\n{READERS}\n{items}"), &[("data.json", data)]);
    handlers(&analysis).split(" | ").next().unwrap().trim_start_matches('w').trim().to_owned()
}

fn assert_consequences(expected: &str, consequences: &[&'static str]) {
    let tied =
        |code: &&'static str| (*code, tied_to(&format!("when $a : A($v : v, $tags : tags) then {code}"), "", "{}"));
    let wrong: Vec<_> = consequences.iter().map(tied).filter(|(_, found)| found != expected).collect();
    assert!(wrong.is_empty(), "not tied to `{expected}`: {wrong:#?}");
}

#[test]
fn reading_logging_and_printing_tie_nothing() {
    assert_consequences(
        "",
        &[
            "",
            "System.out.println(\"end of \" + $a + $a.getV()); System.err.printf(\"%s\", $a);",
            "log.info(\"{}\", $a); if (log.isDebugEnabled()) log.debug($a.toString());",
            "org.slf4j.LoggerFactory.getLogger(\"x\").warn(\"{}\", $a);",
            "long now = drools.getKieRuntime().getSessionClock().getCurrentTime(); String name = drools.getRule().getName();",
            "service.send($a.getV(), $v + 1, String.format(\"%s\", $a), Math.max($v, 1));",
            "service.send(new D($a.getV()));",
            "results.add($a);",
            "channels[\"out\"].send($a);",
            "int sum = 0; for (int i = 0; i < $tags.size(); i++) { sum += i; } String end = \"insert(x)\"; // delete($a);",
            "List copy = new ArrayList($tags); copy.add(\"x\"); Collections.sort(copy);",
            "Box box = new Box(); box.setHeld($a); StringBuilder text = new StringBuilder().append($a);",
            "$tags.stream().filter(tag -> tag.equals(\"x\")).forEach(System.out::println);",
            "insert(new Box($a));",
        ],
    );
}

#[test]
fn every_spelling_of_insert_ties_the_readers_of_that_type_only() {
    assert_consequences(
        "d",
        &[
            "insert(new D(1));",
            "insertLogical(new p.D($v));",
            "D made = new D(); made.setV($v); drools.insert(made);",
            "Object made = new D(); Object alias = made; kcontext.getKieRuntime().insert(alias);",
            "var session = drools.getWorkingMemory(); session.insert(new D());",
            "drools.getEntryPoint(\"DEFAULT\").insert(new D());",
            "D made = service.make(); insert(made);",
            "insert(new D)",
            "insert((D) service.make());",
            "List<D> all = new ArrayList<>(); all.add(new D()); for (D each : all) { insert(each); }",
            "try { if ($v > 1) { switch ($v) { case 2: insert($v > 2 ? new D(1) : new D(2)); break; default: } } } catch (Exception e) {}",
        ],
    );
    assert_consequences("a", &["insert(new Sub());"]);
    assert_consequences("", &["drools.getEntryPoint(\"other\").insert(new D());"]);
    assert_consequences("a b d", &["insert(service.make());"]);
}

#[test]
fn every_way_of_changing_a_matched_fact_ties_its_readers() {
    assert_consequences(
        "a",
        &[
            "modify($a) { setV(1), setTags(null) };",
            "update($a);",
            "delete($a);",
            "retract($a);",
            "kcontext.getKieRuntime().delete(kcontext.getKieRuntime().getFactHandle($a));",
            "$a.setV(1);",
            "$a.v = 1",
            "$a.v++;",
            "with ($a) { v = 2 }",
            "Object alias = null; Object other = alias; alias = $a; ((A) other).setV(1);",
            "$tags.add(1);",
            "$a.getTags().clear();",
            "Iterator each = $tags.iterator(); each.next(); each.remove();",
            "Collections.sort($tags);",
            "List all = new ArrayList(); all.add($a); ((A) all.get(0)).setV(1);",
            "Map<String, A> all = new HashMap<>(); all.put(\"k\", $a); all.values().forEach(each -> each.setV(1));",
            "A[] all = { $a }; all[0].setV(1);",
            "List.of($a).forEach(drools::delete);",
            "Optional.of($a).ifPresent(A::reset);",
            "java.util.function.Consumer<A> reset = each -> each.setV(0); reset.accept($a);",
            "new Runnable() { public void run() { $a.setV(1); } }.run();",
            "new Box($a).getHeld().setV(1);",
            "for (Object fact : drools.getMatch().getObjects()) { delete(fact); }",
            "$a.recompute();",
            "$a.getOrInit();",
            "service.send($a);",
            "service.send(new Box($a));",
            "service.send($tags);",
            "Unseen.fix($a);",
            "new Unseen($a);",
        ],
    );
}

#[test]
fn code_that_may_do_anything_ties_all_rules() {
    assert_consequences(
        "a b d",
        &[
            "drools.halt();",
            "service.run(drools);",
            "service.run(kcontext.getKieRuntime());",
            "drools.getKieRuntime().getObjects();",
            "drools.getKieRuntime().getAgenda().getAgendaGroup(\"g\").clear();",
            "drools.getKieRuntime().getSessionClock().advanceTime(1, null);",
            "this is ? not code (",
        ],
    );
}

#[test]
fn writes_are_followed_through_functions_queries_and_gathered_facts() {
    let functions = "function void reset(A a) { again(a); }  function void again(A a) { a.setV(0); reset(a); }
        function D make(int v) { return new D(v); }  function int read(A a) { return a.getV(); }
        function void put(KieSession session, Object fact) { session.insert(fact); }
        query find(A found) found := A() end";
    for (body, expected) in [
        ("when $a : A() then reset($a);", "a"),
        ("when $a : A() then insert(make(read($a)));", "d"),
        ("when $a : A() eval(read($a) > 1) then", ""),
        ("when A() then put(drools.getKieRuntime(), new B());", "b"),
        ("when B() find($x;) then $x.setV(1);", "a"),
        ("when $all : List() from collect(A()) then for (Object each : $all) { delete(each); }", "a"),
        ("when accumulate($b : B(); $all : collectList($b)) then ((B) $all.get(0)).setV(1);", "b"),
        ("when accumulate(B($v : v); $all : collectList($v), $n : count(1)) then service.send($all, $n);", ""),
        ("when $a : A() $tag : Object() from $a.tags then service.send($tag);", "a"),
        ("when $b : B() if (v > 1) do[more] then then[more] delete($b);", "b"),
        ("when $s : Sub() then delete($s);", "a"),
        ("when $a : A() from entry-point \"other\" then delete($a);", ""),
        ("when $x : Object() then delete($x);", "a b d"),
    ] {
        assert_eq!(tied_to(body, functions, "{}"), expected, "{body}");
    }
}

#[test]
fn an_output_may_be_handed_facts_and_the_session() {
    let data = r#"{"globals": {"service": {"role": "output"}}}"#;
    assert_eq!(tied_to("when $a : A() then service.send($a, drools);", "", data), "");
    assert_eq!(tied_to("when $a : A() then service.send($a); $a.setV(1);", "", data), "a");
}

#[test]
fn a_change_reaches_the_facts_that_another_rule_put_inside() {
    let wrap = "rule wrap when $a : A() then insert(new Box($a)); end";
    assert_eq!(tied_to("when $box : Box() then $box.getHeld().setV(1);", wrap, "{}"), "a wrap");
    assert_eq!(tied_to("when $box : Box() then delete($box);", wrap, "{}"), "wrap");
}

#[test]
fn the_users_own_methods_are_judged_by_their_code() {
    let tied = |body: &str| {
        let rules = format!("rule w {body} end  rule o when Order() then end  rule i when Item() then end");
        handlers(&with_types(&rules, &[("java/Order.java", JAVA)]).1)
    };
    for harmless in [
        "$o.doubled();",
        "Order.isLarge($o);",
        "new Order($o).approve();",
        "service.send($o.getAmount(), Order.LIMIT);",
    ] {
        assert_eq!(tied(&format!("when $o : Order() then {harmless}")), "w | o | i", "{harmless}");
    }
    for writing in [
        "$o.approve();",
        "$o.getDiscounted();",
        "Order.clear($o);",
        "Step.FIRST.apply($o);",
        "$o.getItems().remove(0);",
    ] {
        assert_eq!(tied(&format!("when $o : Order() then {writing}")), "w o | i", "{writing}");
    }
    assert_eq!(tied("when Order(discounted > 1) then"), "w o | i");
    assert_eq!(tied("when $p : Priced() then delete($p);"), "w o | i");
    assert_eq!(tied("when $i : Item() then service.send($i);"), "w | o | i", "a record of values cannot change");
}

#[test]
fn shared_state_ties_only_when_it_is_both_read_and_changed() {
    let tied = |first: &str, second: &str, data: &str| {
        let rules = format!("rule x when A($v : v) then {first} end  rule y when B($v : v) {second} end");
        handlers(&with_types(&rules, &[("java/Order.java", JAVA), ("data.json", data)]).1)
    };
    for (first, second, expected) in [
        ("service.send($v);", "then service.send($v);", "x | y"),
        ("Service alias = service; alias.send($v);", "then service.getMailer().send($v);", "x | y"),
        ("log.info(\"\" + service.getLimit());", "eval(service.isOpen($v)) then", "x | y"),
        ("service.send($v);", "eval(service.isOpen($v)) then", "x y"),
        ("int id = service.next();", "then int id = service.next();", "x y"),
        ("results.add($v);", "B(v memberOf results) then", "x y"),
        ("results.add($v);", "Integer() from results then", "x y"),
        ("drools.getKieRuntime().setGlobal(\"results\", null);", "then if (results.isEmpty()) {}", "x y"),
        ("Order.count();", "eval(Order.counted() > 1) then", "x y"),
        ("Unseen.CACHE.put($v, 1);", "eval(Unseen.CACHE.containsKey($v)) then", "x y"),
        ("Counter counter = Unseen.getCounter(); counter.count++;", "eval(Unseen.getCounter().count > $v) then", "x y"),
        ("service.send(Level.HIGH);", "eval(Level.HIGH.ordinal() > $v) then", "x | y"),
        ("System.setProperty(\"k\", \"v\");", "eval(System.getProperty(\"k\") != null) then", "x y"),
    ] {
        assert_eq!(tied(first, second, "{}"), expected, "{first} / {second}");
    }
    let read_only = r#"{"globals": {"service": {"read_only": true}}}"#;
    assert_eq!(tied("int id = service.lookUp($v);", "eval(service.lookUp($v) > 1) then", read_only), "x | y");
}

#[test]
fn groups_tie_their_members_and_whoever_gives_them_the_focus() {
    let tied = |rules: &str| handlers(&with_types(rules, &[]).1);
    let groups = r#"rule g1 agenda-group "g" when A() then end  rule g2 ruleflow-group "g" when B() then end
        rule h agenda-group "h" when A() then end  rule main agenda-group "MAIN" when A() then end"#;
    assert_eq!(tied(&format!(r#"{groups} rule f when A() then drools.setFocus("h"); end"#)), "g1 g2 | h f | main");
    assert_eq!(
        tied(&format!(r#"{groups} rule f when A($v : v) then drools.setFocus("g" + $v); end"#)),
        "g1 g2 h f | main"
    );
    assert_eq!(tied("activation-group \"one\"\nrule x when A() then end  rule y when B() then end"), "x y");
}

#[test]
fn only_a_rule_that_shares_both_first_patterns_joins_an_order_sensitive_one() {
    let tied = |other: &str, guard: &str| {
        let rules = format!(
            "rule once when $a : A(v > 1) B(this after $a) {guard} then insert(new D()); end  rule other when {other} then end"
        );
        handlers(&with_types(&rules, &[]).1)
    };
    assert_eq!(tied("$x : A(v > 1.0) B(this after $x) Box()", "not D()"), "once other");
    assert_eq!(tied("(Box() or $x : A(v > 1)) B(this after $x)", "not D()"), "once other");
    assert_eq!(tied("$x : A(v > 1) not (B(this after $x) and Box())", "not D()"), "once other");
    assert_eq!(tied("$x : A(v > 2) B(this after $x)", "not D()"), "once | other");
    assert_eq!(tied("A(v > 1) Box()", "not D()"), "once | other");
    assert_eq!(tied("$x : A(v > 1) B(this after $x)", ""), "once | other");
}

#[test]
fn a_rule_that_can_match_one_fact_twice_is_tied_to_those_that_reorder_its_inputs() {
    let tied = |patterns: &str| {
        let others =
            "rule any when A() then end  rule v when A(v < 9) then end  rule tags when A(tags != null) then end";
        let rules = format!("rule once when {patterns} not D() then insert(new D()); end  {others}");
        handlers(&with_types(&rules, &[]).1)
    };
    assert_eq!(tied("$a : A() Sub(this after $a)"), "once any v tags");
    assert_eq!(tied("$a : A() A(v > 2, this after $a)"), "once v | any | tags");
    assert_eq!(tied("$a : A(v > 2) A(v > 2, tags == $a.tags, this after $a)"), "once | any | v | tags");
    assert_eq!(tied("$a : A(v == 1) A(v == 2, this after $a)"), "once | any | v | tags");
}

#[test]
fn ties_by_hand_take_patterns_and_name_their_handler() {
    let rules = r#"rule "card one" when A() then end  rule other when A() then end  rule "card two" when B() then end"#;
    let (_, analysis) =
        with_types(rules, &[("cluster.json", r#"{"handlers": [{"name": "cards", "rules": ["c*d *"]}]}"#)]);
    assert_eq!(handlers(&analysis), "card one card two | other");
    assert_eq!(analysis.handlers[0].name, "cards");
}
