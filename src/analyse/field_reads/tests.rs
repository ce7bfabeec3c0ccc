//! Each way in which a rule can come to know a field.

use crate::analyse::tests::sound;

const TYPES: &str = "package p;
import java.util.*;
global List results;
declare Spot lat : double lon : double end
declare T @role(event) @timestamp(ts) ts : long a : int b : int spot : Spot end
declare U a : int end
function boolean isBig(T t) { return t.getB() > 1; }
function boolean isAny(Object t) { return t != null; }
";

const PARCEL: &str = "package p;
public class Parcel {
  private int grams; private int width; private int depth; private int net; private boolean isOpen;
  public int getGrams() { return grams; }
  public void setGrams(int grams) { this.grams = grams; }
  public int getArea() { return width * side(); }
  private int side() { return this.depth; }
  public boolean isOpen() { return isOpen; }
  public void setNet(int net) { this.net = net; }
  public static boolean isHeavy(Parcel p) { return p.getGrams() > 5; }
}";

fn reads(files: &[(&str, &str)], class: &str) -> super::FieldReads {
    let (project, analysis) = sound(files);
    super::of(&project, &analysis).remove(class).unwrap_or_default()
}

fn unread(rules: &str, class: &str, more: &[(&str, &str)]) -> String {
    let text = format!("{TYPES}{rules}");
    Vec::from_iter(reads(&[&[("r.drl", &*text)], more].concat(), class).unread).join(" ")
}

#[test]
fn a_field_is_unread_only_if_no_rule_can_tell_its_value() {
    for (rule, expected) in [
        ("T() then", "a b spot"),
        ("T(a > 1) then", "b spot"),
        ("T() U(a > 1) then", "a b spot"),
        ("$t : T() U(a > $t.b) then", "a spot"),
        ("$t : T() T(this after $t, this != $t) then delete($t);", "a b spot"),
        ("$t : T() then T same = $t; results.add(same.getA());", "b spot"),
        ("$t : T() then modify($t) { setA($t.getB()) }", "a spot"),
        ("$t : T() then drools.update($t);", "a b spot"),
        ("$t : T() eval(isBig($t)) then", "a spot"),
        ("accumulate($t : T($a : a); $s : sum($a), $n : count($t)) then", "b spot"),
        ("T(spot.lat > 1) then", "a b"),
        ("$t : T() eval(isAny($t)) then", ""),
        ("$t : T() then results.add($t);", ""),
        ("$t : T() then System.out.println(\"\" + $t);", ""),
        ("$t : T() then results.add($t.toString());", ""),
        ("T(1, 2;) then", ""),
        ("$l : List() from collect(T()) then", ""),
        ("T() then results.addAll(drools.getMatch().getObjects());", ""),
        ("T() $o : Object() then", ""),
    ] {
        // The function reads `b` whether or not it is called.
        let text = format!("{TYPES}rule r when {rule}\nend");
        let text = if rule.contains("isBig") { text } else { text.replace("t.getB() > 1", "true") };
        assert_eq!(Vec::from_iter(reads(&[("r.drl", &text)], "p.T").unread).join(" "), expected, "{rule}");
    }
}

#[test]
fn objects_are_followed_into_their_parts_and_through_queries_and_parents() {
    assert_eq!(unread("rule r when T(spot.lat > 1) then end", "p.Spot", &[]), "lon");
    assert_eq!(unread("rule r when T($s : spot) eval($s.getLon() > 1) then end", "p.Spot", &[]), "lat");
    assert_eq!(unread("rule r when $t : T() then results.add($t); end", "p.Spot", &[]), "");
    assert_eq!(unread("query q(U $u) $u := U() end rule r when q($x;) eval($x.getA() > 1) then end", "p.U", &[]), "");
    assert_eq!(unread("rule r when $u : U() then end rule s extends r when T(a > $u.a) then end", "p.U", &[]), "");
    assert_eq!(unread("declare V extends U c : int end rule r when U(a > 1) then end", "p.V", &[]), "c");
    assert_eq!(unread("declare V extends U c : int end rule r when V(a > 1) then end", "p.U", &[]), "a");
}

#[test]
fn methods_and_setters_of_a_class_read_for_the_rules() {
    let of = |rule: &str, class: &str| {
        unread(&format!("rule r when {rule} then end"), "p.Parcel", &[("java/p/Parcel.java", class)])
    };
    assert_eq!(of("Parcel(area > 1)", PARCEL), "grams isOpen net");
    assert_eq!(of("Parcel(open)", PARCEL), "depth grams net width");
    assert_eq!(of("$p : Parcel() eval(Parcel.isHeavy($p))", PARCEL), "depth isOpen net width");
    let computing = PARCEL.replace("this.net = net;", "this.net = net; grams = net + 5;");
    assert_eq!(of("Parcel(grams > 1)", &computing), "depth isOpen width");
    let inheriting = PARCEL.replace("class Parcel", "class Parcel extends com.acme.Base");
    assert_eq!(of("Parcel(grams > 1)", &inheriting), "");
}

#[test]
fn the_runtime_reads_times_and_keys_but_no_rule_names_them() {
    let data = r#"{"streams": [{"name": "T", "kind": "latest", "key": "spot.lat"}]}"#;
    let text = format!("{TYPES}rule r when $t : T(a > 1, b > 1) then modify($t) {{ setB(0) }} end");
    let files = [("r.drl", &*text), ("data.json", data)];
    let (own, spot) = (reads(&files, "p.T"), reads(&files, "p.Spot"));
    assert_eq!((Vec::from_iter(own.named), own.unread.len()), (vec!["a".to_owned()], 0));
    assert_eq!((Vec::from_iter(spot.unread), spot.named.len()), (vec!["lon".to_owned()], 0));
}
