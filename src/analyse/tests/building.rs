//! State and the wall clock in the code that builds an event.

use super::{analyse, assert_one, messages};

const OTHERS: &str = "package p; import java.util.*;
class Ids { static long last; static long next() { return ++last; } static String tidy(String text) { return text.trim(); } }
class Sequence { long last; Sequence() { } Sequence(long first) { last = first; } long next() { return ++last; } }
class Line { long id = Ids.next(); }
class Numbered { long id = Ids.next(); }
";

/// The errors, and the warnings of the wall clock.
fn built(class: &str, stream: &str, rules: &str) -> (Vec<String>, Vec<String>) {
    let source = format!(
        "package p; import java.util.*; import java.util.concurrent.atomic.*; import java.time.*; import java.text.*;\n{class}"
    );
    let data = format!(r#"{{"streams": [{{"name": "Sale", "rate": 1 {stream}}}]}}"#);
    let rules = format!("package p; rule any when Sale() then end\n{rules}");
    let found = analyse(&[
        ("java/p/Sale.java", &source),
        ("java/p/Others.java", OTHERS),
        ("data.json", &data),
        ("rules.drl", &rules),
    ]);
    assert!(messages(&found, "java-source").is_empty(), "{class}");
    (messages(&found, "event-state"), messages(&found, "wall-clock"))
}

fn sale(members: &str) -> String {
    format!("class Sale {{ long id; String till; {members} }}")
}

#[test]
fn state_that_reaches_an_event_is_refused_by_name() {
    for (class, expected) in [
        (sale("static int made; Sale() { id = ++made; }"), "2: the constructor of `Sale` sets `id` from `Sale.made`"),
        (sale("static final AtomicLong N = new AtomicLong(); long n = N.incrementAndGet();"), "an initialiser of `Sale` sets `n` from `Sale.N`"),
        (sale("{ long next = Ids.next(); this.id = next; }"), "an initialiser of `Sale` sets `id` from `Ids.last`"),
        (sale("static final Sequence ALL = new Sequence(); void setTill(String t) { id = ALL.next(); }"), "`Sale.setTill` sets `id` from `Sale.ALL`"),
        (sale("static final Set<String> SEEN = new HashSet<>(); void setTill(String t) { if (SEEN.add(t)) id = 1; }"), "from `Sale.SEEN`"),
        (sale("static long first; void setId(long id) { if (first == 0) first = id; this.id = id - first; }"), "from `Sale.first`"),
        (sale("Sale() { } @JsonCreator static Sale of(String t) { Sale s = new Sale(); s.id = Ids.next(); return s; }"), "`Sale.of` sets `id`"),
        (sale("Sale() { this(Ids.next()); } Sale(long id) { this.id = id; }"), "sets `id` from `Ids.last`"),
        (sale("static AtomicLong n; Sale() { if (n == null) { n = new AtomicLong(); } id = n.incrementAndGet(); }"), "sets `id` from `Sale.n`"),
        (sale("static Map<String, AtomicLong> all; void setTill(String t) { id = all.computeIfAbsent(t, k -> new AtomicLong()).incrementAndGet(); }"), "sets `id` from `Sale.all[…]`"),
        (sale("static Map<String, Sequence> all; void setTill(String t) { Sequence own = all.computeIfAbsent(t, k -> new Sequence()); id = own.next(); }"), "sets `id` from `Sale.all[…]`"),
        (sale("static Map<String, AtomicLong> all; void setTill(String t) { AtomicLong own = all.get(t); id = own.incrementAndGet(); }"), "sets `id` from `Sale.all`"),
        (sale("static Map<String, long[]> all; void setTill(String t) { long[] own = all.get(t); id = ++own[0]; }"), "sets `id` from `Sale.all`"),
        (sale("static AtomicLong n; static long bump(AtomicLong own) { return own.incrementAndGet(); } Sale() { id = bump(n); }"), "sets `id` from `Sale.n`"),
        (sale("static AtomicLong n; static AtomicLong shared() { return n; } Sale() { id = shared().incrementAndGet(); }"), "sets `id` from `Sale.n`"),
        (sale("List<Line> lines;"), "an initialiser of `Line` sets `id`"),
        (sale("long n = com.acme.Snowflake.nextId();"), "from `Snowflake.nextId()`"),
        ("class Sale extends Numbered { }".to_owned(), "an initialiser of `Numbered` sets `id`"),
        ("record Sale(long id) { Sale { id = Ids.next(); } }".to_owned(), "from `Ids.last`"),
        ("@JsonSubTypes(@Type(Big.class)) class Sale { } class Big extends Sale { long n = Ids.next(); }".to_owned(), "`Big` sets `n`"),
        ("@JsonDeserialize(builder = Maker.class) record Sale(long id) { } class Maker { Sale build() { return new Sale(Ids.next()); } }".to_owned(), "`Maker.build` sets `id`"),
    ] {
        let (errors, _) = built(&class, "", "");
        assert!(errors.len() == 1 && errors[0].contains(expected), "{class}\n{errors:?}");
    }
    let decoder = "class Lines { long n; Sale apply(String line) { Sale s = new Sale(); s.setId(++n); return s; } }";
    let (errors, _) = built(&(sale("void setId(long id) { this.id = id; }") + decoder), r#", "decoder": "Lines""#, "");
    assert!(errors[0].contains("sets `id` from `Lines.n`"), "{errors:?}");
    let (errors, _) = built("", "", "declare Sale id : long = Ids.next() end");
    assert!(errors[0].contains("an initialiser of `Sale` sets `id` from `Ids.last`"), "{errors:?}");
}

#[test]
fn state_that_rules_share_with_that_code_is_refused() {
    let counted = sale("static int made; Sale() { made++; } static int total() { return made; }");
    let (errors, _) = built(&counted, "", "rule many when Sale(Sale.total() > 5) then end");
    assert!(errors[0].contains("the constructor of `Sale` changes `Sale.made`, which rules read"), "{errors:?}");
    let (errors, _) =
        built(&sale("static long shift; Sale() { id = shift; }"), "", "rule next when Sale() then Sale.shift = 2; end");
    assert!(errors[0].contains("sets `id` from `Sale.shift`, which rules change"), "{errors:?}");
}

#[test]
fn what_reaches_no_result_is_accepted() {
    for members in [
        "static int made; Sale() { made++; }",
        "static final Logger LOG = LoggerFactory.getLogger(); static int made; Sale() { if (++made % 100 == 0) { LOG.info(\"{} at {}\", made, Instant.now()); } id = 1; }",
        "static final long BASE = 5; static long offset = 7; Sale() { id = BASE + offset; till = Ids.tidy(\" a\"); }",
        "static final SimpleDateFormat F = new SimpleDateFormat(); void setAt(String at) { synchronized (F) { id = F.parse(at).getTime(); } }",
        "static DateFormat f; void setAt(String at) { if (f == null) f = new SimpleDateFormat(\"y\"); id = f.parse(at).getTime(); }",
        "static final Map<String, String> ALL = new HashMap<>(); void setTill(String t) { till = ALL.computeIfAbsent(t, k -> k); }",
        "static final Map<String, Long> IDS = new HashMap<>(); static { IDS.put(\"a\", 1L); } void setTill(String t) { id = IDS.get(t); }",
        "static Map<String, Long> ids; void setTill(String t) { if (ids == null) { ids = new HashMap<>(); ids.put(\"a\", 1L); } id = ids.get(t); }",
        "static final long FIRST = 5; void setTill(String t) { Sequence own = new Sequence(FIRST); id = own.next(); }",
        "static final java.util.regex.Matcher M = P.matcher(\"\"); void setTill(String t) { M.reset(t); till = M.group(1); }",
        "LocalDate due; void setDue(LocalDate day) { due = day.with(TemporalAdjusters.next(DayOfWeek.MONDAY)); }",
        "static Map<String, String> names; void setTill(String t) { till = names.get(t).replace(\"a\", \"b\"); }",
        "static Map<String, String> names; void setTill(String t) { var name = names.get(t); till = name.replace(\"a\", \"b\"); }",
        "static List<String> usual; void setTill(String t) { List<String> own = new ArrayList<>(usual); own.add(t); id = own.size(); }",
        "static Map<String, Sequence> all; void setTill(String t) { id = all.computeIfAbsent(t, k -> new Sequence()).last; }",
        "static ThreadLocal<Calendar> days; void setId(long at) { Calendar c = days.get(); c.clear(); c.setTimeInMillis(at); id = c.get(1); }",
        "Sale() { } Sale(String till) { id = Ids.next() + System.nanoTime(); }",
        "transient long n = Ids.next(); transient Instant at = Instant.now(); long getN() { return n; }",
        "@JsonIgnore void setDone(boolean done) { id = Ids.next(); } void close() { id = System.currentTimeMillis(); }",
        "void setAt(Date at) { Calendar c = Calendar.getInstance(); c.setTime(at); id = c.get(1); }",
    ] {
        assert_eq!(built(&sale(members), "", ""), (Vec::new(), Vec::new()), "{members}");
    }
    let decoder = "class Lines { static final ObjectMapper JSON = new ObjectMapper(); int n;
        Sale apply(String line) { n++; if (line.isEmpty()) throw new Error(\"line \" + n); return JSON.readValue(line, Sale.class); } }";
    assert_eq!(built(&(sale("") + decoder), r#", "decoder": "Lines""#, ""), (Vec::new(), Vec::new()));
    assert_eq!(built(&sale("transient long n = Ids.next();"), "", "rule odd when Sale(n > 1) then end").0.len(), 1);
}

#[test]
fn the_wall_clock_and_chance_are_named_with_their_field() {
    for (members, expected) in [
        (
            "void setTill(String t) { id = System.currentTimeMillis(); }",
            "`Sale.setTill` sets `id` from `System.currentTimeMillis()`",
        ),
        ("Date seen = new Date();", "sets `seen` from `new Date()`"),
        ("Sale() { till = UUID.randomUUID().toString(); }", "sets `till` from `UUID.randomUUID()`"),
        ("static final Random DICE = new Random(); Sale() { id = DICE.nextInt(); }", "sets `id` from `Sale.DICE`"),
    ] {
        let (errors, warnings) = built(&sale(members), "", "");
        assert!(errors.is_empty(), "{members}\n{errors:?}");
        assert_one(&warnings, &[expected]);
    }
}

#[test]
fn the_initial_values_of_an_inserted_fact_count_as_its_rule_s_code() {
    let rules = "package p; declare A end declare B end declare Ticket id : long = Ids.next() end
        rule a when A() then insert(new Ticket()); end rule b when B() then insert(new Ticket()); end";
    assert_eq!(super::handlers(&analyse(&[("java/p/Others.java", OTHERS), ("rules.drl", rules)]).1), "a b");
}
