//! Each way to read the local calendar asks for a zone, and code that only looks like it does not.

use crate::analyse::tests::{analyse, messages};

const HEADER: &str =
    "package p; import java.util.*; import java.time.*; import java.text.*; import static p.Days.fixed;
global org.slf4j.Logger logger; global java.util.List results;
declare Shift hours : int  local : LocalDateTime  offset : OffsetDateTime  text : String end
function int hourOf(Date date) { return date.getHours(); }\n";

const CASH: &str = "package p; import java.util.*; import java.text.*;
public class Cash { Date at; java.sql.Timestamp seen; List<Cash> parts;
  private final SimpleDateFormat shown = new SimpleDateFormat(\"HH\");
  public Date getAt() { return at; }
  public boolean isNight() { return Days.hour(at) < 5; }
  public String toString() { return shown.format(at); } }";

const DAYS: &str = "package p; import java.util.*; import java.text.*; import java.time.*;
public class Days {
  static final ZoneId HERE = ZoneId.systemDefault();
  static final SimpleDateFormat DAY = new SimpleDateFormat(\"dd\"), FIXED = new SimpleDateFormat(\"dd\");
  static { FIXED.setTimeZone(TimeZone.getTimeZone(\"Asia/Tokyo\")); }
  static int hour(Date at) { return at.toInstant().atZone(HERE).getHour(); }
  static String day(Date at) { return DAY.format(at); }
  static String fixed(Date at) { return FIXED.format(at); } }";

/// What asks for a zone, with its line; or in brackets, what only has the JVM's checked.
fn reading(rule: &str, more: &[(&str, &str)]) -> String {
    let rules = format!("{HEADER}rule r {rule} end");
    let read = analyse(&[&[("r.drl", &*rules), ("java/Cash.java", CASH), ("java/Days.java", DAYS)], more].concat());
    let errors = read.1.diagnostics.iter().filter(|one| one.is_error() && one.code != "no-zone");
    assert_eq!(errors.count(), 0, "{rule}: {:?}", read.1.diagnostics);
    let subject = |text: &str| text.split(" reads the").next().unwrap().to_owned();
    let checked = read.1.calendar.iter().map(|found| format!("({})", subject(&found.what)));
    messages(&read, "no-zone").iter().map(|message| subject(message)).chain(checked).next().unwrap_or_default()
}

#[test]
fn what_reads_the_local_calendar_is_named_with_its_line() {
    #[rustfmt::skip]
    let cases = [
        ("when Cash(at.hours < 5) then", "5: `Date.getHours`"),
        ("when Cash(at!.day == 0) then", "5: `Date.getDay`"),
        ("when Cash(at.(month == 0)) then", "5: `Date.getMonth`"),
        ("when Cash($at : at) Date(year > 120) from $at then", "5: `Date.getYear`"),
        ("when $c : Cash() eval($c.getAt().getDate() == 1) then", "5: `Date.getDate`"),
        ("when Cash(seen.toLocalDateTime().hour < 5) then", "5: `Timestamp.toLocalDateTime`"),
        ("when accumulate(Cash($at : at); $h : max($at.getHours())) then", "5: `Date.getHours`"),
        ("when Cash(hourOf(at) < 5) then", "4: `Date.getHours`"),
        ("when Cash(night) then", "3: `ZoneId.systemDefault`"),
        ("when Cash(Days.day(at) == \"01\") then", "4: `new SimpleDateFormat`"),
        ("when $c : Cash() then $c.parts.stream().filter(part -> part.isNight());", "3: `ZoneId.systemDefault`"),
        ("when $c : Cash() then $c.parts.forEach(part -> results.add(part.getAt().getMonth()));", "5: `Date.getMonth`"),
        ("when $l : List() then $l.stream().map(Date::getHours);", "5: `Date.getHours`"),
        ("when $c : Cash() then Calendar c = Calendar.getInstance(); c.setTime($c.getAt());", "5: `Calendar.getInstance`"),
        ("when then results.add(java.util.Calendar.getInstance(Locale.US));", "5: `Calendar.getInstance`"),
        ("when then results.add(new GregorianCalendar(2026, 0, 1).getTime());", "5: `new GregorianCalendar`"),
        ("when then var f = new SimpleDateFormat(\"H\"); f.setTimeZone(TimeZone.getDefault());", "5: `TimeZone.getDefault`"),
        ("when Shift(local.toLocalDate() == LocalDate.now()) then", "5: `LocalDate.now`"),
        ("when $c : Cash() then results.add(\"at \" + $c.getAt());", "5: writing a `Date` as text"),
        ("when $c : Cash() then results.add(String.format(\"%tH\", $c.getAt()));", "5: writing a `Date` as text"),
        ("when $c : Cash() then results.add($c.toString());", "3: `new SimpleDateFormat`"),
        ("when Cash(at > \"01-Jan-2026\") then", "5: this date"),
        ("when Cash($at : at) Shift(local after $at) then", "5: comparing a local date with a point in time"),
        ("date-effective \"01-Jan-2026\" when then", "5: `date-effective`"),
        ("timer (cron: 0 0 9 * * ?) when then", "5: a cron timer"),
        ("timer (cron: 0 0/30 * * * ?) when then", "5: a cron timer"),
        ("timer (int: 1s 1s; start=3-JAN-2026) when then", "5: the date in this timer"),
        ("timer (cron:0 0/15 * * * ?) when then", "(a cron timer)"),
        ("when Shift($l : local) Shift(local after[0s,1h] $l) then", "(the time between two local dates)"),
    ];
    let found = cases.map(|(rule, _)| (rule, reading(rule, &[])));
    assert_eq!(found.iter().zip(cases).filter(|(found, case)| found.1 != case.1).collect::<Vec<_>>(), []);
}

#[test]
fn code_with_a_zone_of_its_own_or_without_need_of_one_is_left_alone() {
    let cases = [
        "when Shift(hours > 8, local.hour < 5, offset.hour < 5, text == \"01-Jan-2026\") then",
        "when Shift($l : local, local > \"01-Jan-2026\") Shift(local after $l) then results.add(\"at \" + $l);",
        "when Cash(at.time > 5, $at : at) Cash(at after[0s,5s] $at) then",
        "when Cash(at.toInstant().atZone(ZoneId.of(\"Asia/Tokyo\")).hour < 5) then",
        "when Cash(fixed(at) == \"01\") then",
        "when $l : List() then $l.forEach(shift -> results.add(shift.getHours()));",
        "when then Calendar c = Calendar.getInstance(TimeZone.getTimeZone(\"UTC\")); c.get(Calendar.HOUR);",
        "when then Calendar c = Calendar.getInstance(); c.setTimeZone(TimeZone.getTimeZone(\"UTC\"));",
        "when then results.add(Calendar.getInstance().getTimeInMillis()); results.add(LocalDate.now(ZoneOffset.UTC));",
        "when $c : Cash() then System.out.println(\"at \" + $c.getAt()); logger.info(Days.day($c.getAt()));",
        "timer (int: 1s 1s; repeat-limit=3) when then",
    ];
    let found = cases.map(|rule| (rule, reading(rule, &[])));
    assert_eq!(found.into_iter().filter(|(_, found)| !found.is_empty()).collect::<Vec<_>>(), []);
}

#[test]
fn code_that_the_runtime_calls_is_reached() {
    let uses = "{ Days.day(null); } }";
    let cases = [
        (
            "p; public class Own { public void accept(Object session)",
            r#"{"hooks": [{"class": "p.Own", "at": "start"}]}"#,
        ),
        (
            "p; public class Own { public Cash apply(String line)",
            r#"{"streams": [{"name": "Cash", "decoder": "p.Own"}]}"#,
        ),
        ("p; public class Own { public void setAt(String text)", r#"{"streams": ["Cash", "Own"]}"#),
        ("p; @Timestamp(\"when\") public class Own { public long getWhen()", r#"{"streams": ["Cash", "Own"]}"#),
        ("cepplanner.app; import p.Days; public class Services { public void opened(Object session)", "{}"),
    ];
    for (class, data) in cases {
        let files = [("java/Own.java", &*format!("package {class} {uses}")), ("data.json", data)];
        assert_eq!(reading("when Cash() then", &files), "4: `new SimpleDateFormat`", "{class}");
    }
}

#[test]
fn a_named_zone_is_checked_where_code_may_read_it() {
    let with = |rule, data| reading(rule, &[("data.json", data)]);
    assert_eq!(with("when Cash(night) then", r#"{"zone": "utc"}"#), "(`ZoneId.systemDefault`)");
    assert_eq!(with("when Cash() then", r#"{"zone": "Asia/Tokyo"}"#), "");
    assert!(with("when Cash() then", r#"{"zone": "UTC", "dependencies": ["a:b:1"]}"#).contains("cannot see"));
}

#[test]
fn an_unknown_zone_gets_the_nearest_name_and_no_second_error() {
    let cases = [
        ("Asia/Tokio", "`Asia/Tokyo`?"),
        ("new york", "`America/New_York`?"),
        ("Europe/Tokyo", "`Asia/Tokyo`?"),
        ("UTC+9", "in the tz database"),
        ("JST", "in the tz database"),
    ];
    for (written, help) in cases {
        let data = format!("{{\n\"zone\": \"{written}\"}}");
        let read = analyse(&[("r.drl", "rule r date-expires \"1-Jan-2026\" when then end"), ("data.json", &data)]);
        let [message] = &messages(&read, "unknown-zone")[..] else { panic!("{written}") };
        assert!(message.starts_with("2: ") && message.contains(help), "{message}");
        assert_eq!(messages(&read, "no-zone"), [""; 0]);
    }
}
