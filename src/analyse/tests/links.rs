//! Globals that reach each other or a static field, and services that insert.

use super::{Analysed, analyse, handlers, messages, sound};

const RULES: &str = "package p;
global Admin admin;
global Cards cards;
declare Fraud @role(event) @expires(1s) card : String end
declare Payment @role(event) @expires(1s) card : String end
rule block when Fraud($c : card) then admin.block($c); end
rule used when Payment(cards.has(card)) then end
";

const CLASSES: &str = "package p;
import java.util.*;
public interface Admin { void block(String card); }
public interface Cards { boolean has(String card); }
class Blocklist implements Cards {
  private final Set<String> all = new HashSet<>();
  void add(String card) { all.add(card); }
  public boolean has(String card) { return all.contains(card); }
}
class Desk implements Admin {
  Blocklist list;
  Desk(Object given) { }
  public void block(String card) { list.add(card); }
}
record Limits(int most, String bank) { }
class Settings { String url; String getUrl() { return url; } }
class Lists { static final Blocklist MAIN = new Blocklist(); static Blocklist main() { return MAIN; } }
";

const TIED: &str = "block used";
const APART: &str = "block | used";

fn with_services(body: &str, more: &[(&str, &str)]) -> Analysed {
    let services = format!(
        "package cepplanner.app; import p.*; import java.util.*; import cepplanner.runtime.ServiceProvider;
         public final class Services implements ServiceProvider {{ {body} }}"
    );
    let files = [("rules.drl", RULES), ("java/p/All.java", CLASSES), ("java/cepplanner/app/Services.java", &services)];
    sound(&[&files[..], more].concat())
}

/// `fields`, and what the two globals are.
fn supplying(fields: &str, admin: &str, cards: &str, more: &[(&str, &str)]) -> String {
    let arms = format!(r#"case "admin" -> {admin}; case "cards" -> {cards}; default -> null;"#);
    let body = format!("{fields} public Object global(String name) {{ return switch (name) {{ {arms} }}; }}");
    handlers(&with_services(&body, more).1)
}

#[test]
fn globals_that_services_gives_one_object_are_tied() {
    let list = "final Blocklist list = new Blocklist();";
    for (fields, admin, cards) in [
        (list, "new Desk(list)", "list"),
        (list, "(Admin) card -> list.add(card)", "this.list"),
        (list, "(Admin) list::add", "(Cards) list::has"),
        (list, "new Admin() { public void block(String card) { list.add(card); } }", "list"),
        (list, "this", "list"),
        (&format!("{list} void add(String card) {{ list.add(card); }}"), "(Admin) this::add", "list"),
        (
            &format!("{list} class Inner implements Admin {{ public void block(String c) {{ list.add(c); }} }}"),
            "new Inner()",
            "list",
        ),
        (&format!("{list} Desk desk = new Desk(null); Services() {{ desk.list = list; }}"), "desk", "list"),
        (
            &format!("{list} Desk desk() {{ Desk made = new Desk(null); made.use(list); return made; }}"),
            "desk()",
            "list",
        ),
        ("Admin a; Cards c; Services() { var both = new Blocklist(); a = new Desk(both); c = both; }", "a", "c"),
        ("String last;", "(Admin) card -> last = card", "(Cards) card -> card.equals(last)"),
        ("static final Blocklist LIST = new Blocklist();", "new Desk(LIST)", "LIST"),
        ("", "new Desk(Lists.main())", "Lists.MAIN"),
        (
            "Map<String, Object> all = new HashMap<>(); { all.put(\"x\", new Blocklist()); }",
            "new Desk(all)",
            "all.get(\"x\")",
        ),
    ] {
        assert_eq!(supplying(fields, admin, cards, &[]), TIED, "{fields} {admin} {cards}");
    }
}

#[test]
fn globals_that_are_plainly_separate_stay_apart() {
    for (fields, admin, cards) in [
        ("", "new Desk(new Blocklist())", "new Blocklist()"),
        ("Blocklist one = new Blocklist(), two = new Blocklist();", "new Desk(one)", "two"),
        ("static final Blocklist ONE = new Blocklist(), TWO = new Blocklist();", "new Desk(ONE)", "TWO"),
        ("Limits limits = new Limits(1, \"b\"); String url = \"u\";", "new Desk(limits)", "new Blocklist(limits, url)"),
        ("Settings all = new Settings();", "new Desk(all.getUrl())", "new Blocklist(all.getUrl())"),
        ("Blocklist make() { Blocklist made = new Blocklist(); return made; }", "new Desk(make())", "make()"),
        ("Admin a; Cards c; Services() { wire(); } void wire() { a = new Desk(null); c = new Blocklist(); }", "a", "c"),
        ("static final Set<String> CODES = Set.of(\"a\");", "new Desk(CODES)", "new Blocklist(CODES)"),
    ] {
        assert_eq!(supplying(fields, admin, cards, &[]), APART, "{fields} {admin} {cards}");
    }
}

#[test]
fn each_way_to_choose_by_name_is_followed() {
    for body in [
        r#"return name.equals("admin") ? desk : list;"#,
        r#"if ("admin".equals(name)) return desk; return list;"#,
        r#"if (name.equals(ADMIN)) { log(); return desk; } else if (!name.equals("cards")) { return null; } return list;"#,
        r#"switch (name) { case "x": case "admin": return desk; case "cards": return list; default: return null; }"#,
        r#"Object it; switch (name) { case ADMIN: it = desk; break; default: it = list; } return it;"#,
        r#"return switch (name) { case "x", ADMIN -> { log(); yield desk; } default -> list; };"#,
        "return all.get(name);",
        "return filled.get(name);",
    ] {
        for (given, expected) in [("list", TIED), ("null", APART)] {
            let maps = match body {
                "return all.get(name);" => r#"Map<String, Object> all = Map.of("admin", desk, "cards", list);"#,
                "return filled.get(name);" => {
                    r#"Map<String, Object> filled = new HashMap<>(); Services() { filled.put("admin", desk); filled.put("cards", list); }"#
                }
                _ => "",
            };
            let fields = format!(
                r#"static final String ADMIN = "admin"; Blocklist list = new Blocklist(); Desk desk = new Desk({given});"#
            );
            let found = with_services(&format!("{fields} {maps} public Object global(String name) {{ {body} }}"), &[]);
            assert_eq!(handlers(&found.1), expected, "{body} {given}");
        }
    }
    // Here one object may be both.
    for body in [
        r#"if (name.equals("admin")) { log(); } return both;"#,
        r#"switch (name) { case "admin": log(); case "cards": return both; } return null;"#,
        r#"switch (name) { case "admin": if (ready()) break; return null; default: break; } return both;"#,
        r#"name = "admin"; return name.equals("admin") ? both : null;"#,
    ] {
        let found = with_services(&format!("Blocklist both; public Object global(String name) {{ {body} }}"), &[]);
        assert_eq!(handlers(&found.1), TIED, "{body}");
    }
}

#[test]
fn globals_are_tied_through_the_static_fields_that_their_classes_reach() {
    let tied = |class: &str| {
        let source = format!("package p; import java.util.*; {class}");
        supplying(
            "",
            "new Own()",
            "(Cards) card -> Lists.MAIN.has(card) && Codes.ALL.contains(card)",
            &[("java/p/Own.java", &source)],
        )
    };
    let codes = "class Codes { static final Set<String> ALL = new HashSet<>(); static { ALL.add(\"a\"); } }";
    for (own, expected) in [
        ("void block(String c) { Lists.MAIN.add(c); }", TIED),
        ("void block(String c) { Lists.main().add(c); }", TIED),
        ("Blocklist list = Lists.MAIN; void block(String c) { list.add(c); }", TIED),
        ("static Blocklist list = Lists.MAIN; void block(String c) { list.add(c); }", TIED),
        ("void block(String c) { Codes.ALL.add(c); }", TIED),
        ("void block(String c) { if (Codes.ALL.contains(c)) System.out.println(c); }", APART),
        ("static int calls; void block(String c) { calls++; }", APART),
    ] {
        assert_eq!(tied(&format!("class Own implements Admin {{ {own} }} {codes}")), expected, "{own}");
    }
}

#[test]
fn a_global_is_tied_to_rules_that_read_its_static_state_in_any_base() {
    let admin =
        "package p; public class Admin { public static int blocked; public void block(String c) { blocked++; } }";
    let block = "package p; global Admin admin; rule block when String() then admin.block(\"c\"); end";
    let used = "package p; rule used when Integer(this < Admin.blocked) then end";
    let files = [("java/p/Admin.java", admin), ("a.drl", block), ("b.drl", used)];
    let bases = r#"{"bases": [{"name": "a", "files": ["a.drl"]}, {"name": "b", "files": ["b.drl"]}]}"#;
    assert_eq!(handlers(&analyse(&files).1), TIED);
    assert_eq!(handlers(&analyse(&[&files[..], &[("data.json", bases)]].concat()).1), TIED);
}

#[test]
fn a_rule_or_a_channel_can_link_globals_too() {
    let fresh =
        r#"public Object global(String name) { return name.equals("admin") ? new Desk(null) : new Blocklist(); }"#;
    let wire = ("wire.drl", "package p; rule wire when then admin.use(cards); end");
    assert_eq!(handlers(&with_services(fresh, &[wire]).1), "block used wire");
    let send = ("send.drl", r#"package p; rule send when Fraud($c : card) then channels["out"].send($c); end"#);
    let channel = r#"Blocklist list; public Object global(String name) { return name.equals("cards") ? list : null; }
        public Channel channel(String name) { return card -> list.add((String) card); }"#;
    assert_eq!(handlers(&with_services(channel, &[send]).1), "block | used send");
}

#[test]
fn globals_whose_code_is_not_at_hand_are_tied_until_the_user_vouches_for_one() {
    let unseen = |classes: &str, globals: &str| {
        let data = format!(r#"{{"globals": {{{globals}}}}}"#);
        analyse(&[("rules.drl", RULES), ("java/p/All.java", classes), ("data.json", &data)])
    };
    let found = unseen(CLASSES, "");
    assert_eq!(handlers(&found.1), TIED);
    assert!(
        messages(&found, "unseen-globals")[0]
            .starts_with("6: a call of `admin` may change what rules read from `cards`")
    );
    assert_eq!(handlers(&unseen(CLASSES, r#""admin": {"role": "output"}"#).1), APART);
    assert_eq!(handlers(&unseen(CLASSES, r#""cards": {"read_only": true}"#).1), APART);
    let cards = "class Cards { final java.util.Set<String> all = new java.util.HashSet<>(); }";
    assert_eq!(handlers(&unseen(&format!("package p; class Admin {{ int calls; }} {cards}"), "").1), APART);
    assert_eq!(handlers(&unseen(&format!("package p; class Admin {{ Cards cards; }} {cards}"), "").1), TIED);
    let jar = ("data.json", r#"{"dependencies": ["com.acme:cards:1"]}"#);
    assert_eq!(supplying("", "new com.acme.Office()", "com.acme.Beans.get(name)", &[jar]), TIED);
    assert_eq!(supplying("", "new com.acme.Office()", "new Blocklist()", &[jar]), APART);
}

#[test]
fn a_service_inserts_at_any_entry_point_that_it_can_ask_for() {
    let rules = r#"package p; global Ledger ledger;
        declare Sale end declare Entry end
        rule book when Sale() then ledger.book(); end
        rule booked when Entry() from entry-point "ledger" then end"#;
    let data = r#"{"streams": ["Sale"], "globals": {"ledger": {"inserts": ["Entry"]}}}"#;
    for (session, expected) in [(r#"session.getEntryPoint("ledger")"#, "book booked"), ("session", "book | booked")] {
        let ledger = format!("package p; class Ledger {{ void book() {{ {session}.insert(entry()); }} }}");
        let services = ("java/cepplanner/app/Services.java", "package cepplanner.app; class Services { }");
        let found = analyse(&[("rules.drl", rules), ("data.json", data), ("java/p/Ledger.java", &ledger), services]);
        assert_eq!(handlers(&found.1), expected);
        assert_eq!(messages(&found, "unreachable-rule").len(), usize::from(session == "session"));
    }
}

#[test]
fn a_switch_hands_on_what_its_arms_give() {
    let rules = "package p; declare A v : int end declare B v : int end
        rule set when $a : A() then A it = switch ($a.getV()) { case 1 -> $a; default -> { yield null; } }; it.setV(2); end
        rule a when A() then end rule b when B() then end";
    assert_eq!(handlers(&analyse(&[("rules.drl", rules)]).1), "set a | b");
}
