//! Ties that only show in the user's Java: inheritance, initialisers, enums, static state and shadowed names.

use super::{analyse, sound};

const ORDER: &str = "public class Order { String id; int level; List<String> tags; Date at;
    public String getId() { return id; }  public void setLevel(int level) { this.level = level; } }
    class Other {}  class Item { int count; }  class Shared { static final Set<String> IDS = new HashSet<>(); }";

/// Whether the first two rules share a handler.
fn are_tied(java: &str, rules: &str) -> bool {
    let source =
        format!("package m; import java.util.*; import java.text.*; import java.util.regex.*;\n{ORDER}\n{java}");
    let rules = format!("import m.*; import java.util.*;\n{rules}");
    let (_, analysis) = sound(&[("java/Order.java", &source), ("r.drl", &rules), ("data.json", r#"{"zone": "UTC"}"#)]);
    analysis.rules[0].handler == analysis.rules[1].handler
}

/// Each case is the Java, the body of a first rule, and the conditions of a second, which other items may follow.
fn assert_ties(expected: bool, cases: &[[&str; 3]]) {
    let rules = |first: &str, second: &str| {
        let (second, more) = second.split_once(" | ").unwrap_or((second, ""));
        format!("rule a {first}\nend\nrule b when {second} then end\n{more}")
    };
    let wrong: Vec<_> =
        cases.iter().filter(|[java, first, second]| are_tied(java, &rules(first, second)) != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[rustfmt::skip]
fn a_write_is_found_wherever_java_hides_it() {
    assert_ties(true, &[
        ["class Q extends com.acme.Base { void setLevel(int l) { super.setLevel(l); } }", "when $q : Q() then $q.setLevel(1);", "Q()"],
        ["class B { int n; } class Q extends B { void setN(int n) {} }", "when $b : B() then $b.setN(1);", "B()"],
        ["class Q extends HashMap { void put(Item i, int n) {} }", "when $q : Q() then $q.put(\"a\", 1);", "Q()"],
        ["class Q { int n; void set(int x) { if (x < 0) { int n = 0; } n = x; } }", "when $q : Q() then $q.set(1);", "Q()"],
        ["class Q { int n; class S { void reset() { n = 0; } } S stats() { return new S(); } }", "when $q : Q() then $q.stats().reset();", "Q()"],
        ["enum Act { CLOSE { void on(Order o) { o.level = 1; } }; abstract void on(Order o); }", "when $o : Order() then Act.CLOSE.on($o);", "Order()"],
        ["record Q(Item before, Item after) {}", "when $q : Q() then $q.after().count = 1;", "Q()"],
        ["class U { static void f(Object x) { switch (x) { case Order o -> o.setLevel(1); default -> {} } } }", "when $o : Order() then U.f($o);", "Order()"],
        ["class Box<EV> { EV e; EV get() { return e; } }", "when $b : Box() then insert($b.get());", "Item()"],
        ["", "when $o : Order() then Order.class.cast($o).setLevel(1);", "Order()"],
        ["", "when $o : Order() then new ArrayDeque().drainTo($o.tags);", "Order()"],
        ["", "dialect \"mvel\" when $o : Order() then $o.tags.clear", "Order()"],
        ["", "dialect \"mvel\" when $o : Order(level : level) then with ($o) { level = 3 }", "Order()"],
        ["", "when $o : Order() then insert($o.level);", "Integer()"],
        ["", "when Order() then session.insert(new Item());", "Item() | global org.kie.api.runtime.KieSession session;"],
        ["", "when $o : Order() then delete($o);", "Order() | query \"Order\" Other() end"],
    ]);
}

#[test]
fn a_method_that_is_too_deep_to_read_may_change_another_class() {
    let java = |deed: &str, links: usize| {
        format!("class U {{ static void f() {{ {deed}; new StringBuilder(){}; }} }}", ".append(1)".repeat(links))
    };
    let rules = "rule a when Order() then U.f(); end rule b when eval(Shared.IDS.isEmpty()) then end";
    assert!(are_tied(&java("Shared.IDS.clear()", 150), rules));
    assert!(!are_tied(&java("int n = 0", 5), rules));
}

#[test]
#[rustfmt::skip]
fn shared_state_is_found_under_any_name() {
    assert_ties(true, &[
        ["enum Seen { ALL; final Set s = new HashSet(); void add(String x) { s.add(x); } boolean has(String x) { return s.contains(x); } }",
            "when $o : Order() then Seen.ALL.add($o.getId());", "eval(Seen.ALL.has(\"x\"))"],
        ["class Q { static long next; final long id = ++next; }", "when Order() then new Q();", "eval(Q.next > 1)"],
        ["class B { static long next; B() { next++; } } class Q extends B {}", "when Order() then new Q();", "eval(B.next > 1)"],
        ["class B { static int n; } class Q extends B { static void bump() { n++; } }", "when Order() then Q.bump();", "eval(B.n > 1)"],
        ["class Q { boolean isBlocked() { return Shared.IDS.isEmpty(); } }", "when Order() then Shared.IDS.add(\"x\");", "Q(blocked == true)"],
        ["class U { static final U ONE = new U(); void go() { Shared.IDS.add(\"x\"); } }", "when Order() then U.ONE.go();", "eval(Shared.IDS.isEmpty())"],
        ["class Twice { Set s; boolean isSeen(int x) { return !s.add(x); } }", "when eval(twice.isSeen(1)) then", "eval(twice.isSeen(2)) | global Twice twice;"],
        ["", "when Other() then ((Order) cache.get(1)).setLevel(1);", "Order() | global Map cache; rule c when $o : Order() then cache.put(1, $o); end"],
        ["class H { List l; H(List l) { this.l = l; } }", "when $h : H() then $h.l.add(1);", "eval(seen.isEmpty()) | global List seen; rule c then insert(new H(seen)); end"],
        ["", "when $o : Order() then for (String out : $o.tags) {} out.add(1);", "eval(out.isEmpty()) | global List out;"],
    ]);
}

#[test]
#[rustfmt::skip]
fn everyday_idioms_tie_nothing() {
    assert_ties(false, &[
        ["@lombok.Builder class Alarm { String id; }", "when $o : Order() then insert(Alarm.builder().id($o.getId()).build());", "Order()"],
        ["", "when $l : List() from collect(Order()) then Iterator it = $l.iterator(); while (it.hasNext()) System.out.println(it.next());", "Order()"],
        ["", "when $o : Order() then $o.at.toInstant().plusSeconds(5); new java.text.SimpleDateFormat(\"HH\").format($o.at);", "Order()"],
        ["", "when Order() then System.out.println(\"\"\"\n a \"quoted\" (\n \"\"\");", "Order()"],
        ["@Slf4j class Q { List<@NotNull(x = 1) String> b; void show() { log.info(\"{}\", this); } }", "when $q : Q() then $q.show();", "Q()"],
        ["record At(int x) {} record Q(At at) {}", "when $q : Q() then service.send($q);", "Q() | global Service service;"],
        ["class U { static final Pattern P = Pattern.compile(\"x\"); static boolean fits(String s) { return P.matcher(s).matches(); } }",
            "when eval(U.fits(\"a\")) then", "eval(U.fits(\"b\"))"],
        ["class Mail { int sent; void send(String s) { sent++; } }", "when Order() then mail.send(\"a\");", "Other() | global Mail mail;"],
    ]);
}

#[test]
#[rustfmt::skip]
fn what_lombok_writes_is_understood() {
    assert_ties(true, &[
        ["@lombok.Data class Q { int n; }", "when $q : Q() then $q.setN(1);", "Q()"],
        ["@lombok.Data @Accessors(fluent = true) class Q { int n; }", "when $q : Q() then $q.n(1);", "Q()"],
        ["@lombok.Value class Q { @NonFinal int n; }", "when $q : Q() then service.send($q);", "Q() | global Service service;"],
        ["class P { Item getItem() { return null; } } @lombok.Getter class Q extends P { Item item; }",
            "when $q : Q() then $q.getItem().count++;", "Q()"],
        ["@lombok.experimental.UtilityClass class U { int n; void up() { n++; } int level() { return n; } }",
            "when Order() then U.up();", "eval(U.level() > 1)"],
        ["class Q { int n; int getNumber() { return n++; } static void look(Q q) { lombok.val own = q; own.getNumber(); } }",
            "when $q : Q() then Q.look($q);", "Q()"],
    ]);
    assert_ties(false, &[
        ["@lombok.Data class Q { int n; boolean isOn; String nextName; }",
            "when $q : Q(on) then service.send($q.getN(), $q.isOn(), $q.getNextName());", "Q() | global Service service;"],
        ["@lombok.Value class Q { int n; }", "when $q : Q() then service.send($q);", "Q() | global Service service;"],
    ]);
    let java = "package p; import lombok.*; @Data class Tick { String site; long time; }
        @Getter @AllArgsConstructor class Mark { String site; }";
    let rules = r#"package p; rule a when $t : Tick(site == "x") then insert(new Mark($t.getSite())); end
        rule b when $m : Mark() Tick(site == $m.site) then end"#;
    let (_, analysis) = analyse(&[("java/Tick.java", java), ("r.drl", rules)]);
    assert!(analysis.rules[0].filters.len() == 1 && analysis.keys.verdicts[0].is_ok(), "{:?}", analysis.keys.verdicts);
}

#[test]
fn a_type_that_rules_insert_is_still_a_stream_where_it_must_also_come_from_outside() {
    let java =
        "package m; interface Event {} class Reading implements Event {} class Alarm implements Event {} class Tick {}";
    let rules = "import m.*; rule all when Event() then end  rule again when Tick() then insert(new Tick()); insert(new Alarm()); end";
    let (_, analysis) = analyse(&[("java/Event.java", java), ("r.drl", rules)]);
    assert_eq!(analysis.streams.list.iter().map(|stream| stream.name()).collect::<Vec<_>>(), ["Reading", "Tick"]);
}
