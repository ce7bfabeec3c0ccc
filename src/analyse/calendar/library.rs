//! Which members of the JDK and of common libraries use the JVM's time zone. Classes go by their simple names.

use crate::analyse::types::jdk;

pub fn is_date(class: &str) -> bool {
    matches!(class, "Date" | "Timestamp" | "Time")
}

pub fn is_calendar(class: &str) -> bool {
    matches!(class, "Calendar" | "GregorianCalendar")
}

pub fn is_local(class: &str) -> bool {
    matches!(class, "LocalDate" | "LocalDateTime")
}

/// A point in time.
pub fn is_instant(class: &str) -> bool {
    is_date(class) || is_calendar(class) || matches!(class, "Instant" | "ZonedDateTime" | "OffsetDateTime")
}

/// In Drools' own format, such as `3-Jan-2026`.
pub fn is_date_literal(text: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|digit| digit.is_ascii_digit());
    matches!(text.split(' ').next().unwrap_or_default().split('-').collect::<Vec<_>>()[..],
        [day, month, year] if is_number(day) && day.len() <= 2 && month.len() == 3 && is_number(year) && year.len() == 4)
}

/// For a method of a date.
pub fn is_local_part(method: &str) -> bool {
    let part = method.strip_prefix("get").or(method.strip_prefix("set"));
    part.is_some_and(|part| ["Year", "Month", "Date", "Day", "Hours", "Minutes", "TimezoneOffset"].contains(&part))
        || matches!(method, "toString" | "toLocaleString" | "toLocalDate" | "toLocalTime" | "toLocalDateTime")
}

/// No other class of the JDK that rules meet has a method of this name.
pub fn is_only_of_dates(method: &str) -> bool {
    matches!(method, "getHours" | "getMinutes" | "getDay" | "getTimezoneOffset")
}

/// Whether a static method, or with `new` a constructor, goes by the JVM's zone. `arguments` has their classes, or
/// an empty text for one that is not known.
pub fn uses_default_zone(class: &str, method: &str, arguments: &[&str]) -> bool {
    let may_name_zone = |class: &&str| matches!(*class, "" | "TimeZone" | "SimpleTimeZone" | "DateTimeZone");
    match (class, method) {
        ("ZoneId" | "ZoneOffset", "systemDefault") | ("Clock", "systemDefaultZone") => true,
        ("TimeZone" | "DateTimeZone", "getDefault") => true,
        ("LocalDate" | "LocalTime" | "LocalDateTime" | "ZonedDateTime" | "OffsetDateTime" | "OffsetTime", "now")
        | ("Year" | "YearMonth" | "MonthDay" | "DateTime", "now") => arguments.is_empty(),
        ("Date", "parse") | ("Date" | "Time" | "Timestamp", "valueOf") => true,
        ("Date" | "Time" | "Timestamp", "new") => arguments.len() >= 3 || arguments == ["String"],
        ("GregorianCalendar", "new") if arguments.len() >= 3 => true,
        ("Calendar" | "GregorianCalendar", "getInstance" | "new") => !arguments.first().is_some_and(may_name_zone),
        ("SimpleDateFormat", "new") => true,
        ("DateFormat" | "SimpleDateFormat", _) => method.ends_with("Instance"),
        // Joda-Time.
        ("DateTime" | "MutableDateTime" | "LocalDate" | "LocalTime" | "LocalDateTime", "new") => {
            let last = arguments.last().filter(|_| arguments.len() > 1);
            !last.is_some_and(may_name_zone) && (arguments.len() <= 1 || !class.starts_with("Local"))
        }
        // Commons Lang.
        ("DateUtils", _) => {
            let local = ["truncate", "round", "ceiling", "isSameDay", "parseDate", "getFragment", "toCalendar", "set"];
            jdk::begins_with(method, &local) || matches!(method, "addDays" | "addWeeks" | "addMonths" | "addYears")
        }
        ("DateFormatUtils", "format") => !arguments.get(2).is_some_and(may_name_zone),
        ("FastDateFormat", "getInstance") => !arguments.get(1).is_some_and(may_name_zone),
        // Quartz.
        ("AnnualCalendar" | "CronCalendar" | "DailyCalendar" | "HolidayCalendar", "new")
        | ("MonthlyCalendar" | "WeeklyCalendar", "new") => !arguments.contains(&"TimeZone"),
        _ => false,
    }
}

/// The class of what a method gives, where that matters here.
pub fn result(class: &str, method: &str) -> Option<&'static str> {
    Some(match (class, method) {
        ("Calendar" | "GregorianCalendar", "getInstance") => "java.util.Calendar",
        ("Calendar" | "GregorianCalendar", "getTime") | ("SimpleDateFormat" | "DateFormat", "parse") => {
            "java.util.Date"
        }
        ("Date" | "Timestamp", "from") => "java.util.Date",
        ("TimeZone", "getTimeZone") => "java.util.TimeZone",
        ("Locale", _) => "java.util.Locale",
        _ => return None,
    })
}

/// Methods that write their arguments as text.
pub fn writes_text(class: &str, method: &str) -> bool {
    matches!(
        (class, method),
        ("String", "format" | "formatted" | "valueOf")
            | ("MessageFormat", "format")
            | ("Objects", "toString")
            | ("StringBuilder" | "StringBuffer", "append")
    )
}
