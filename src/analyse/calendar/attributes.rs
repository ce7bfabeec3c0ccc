//! The attributes of a rule that Drools reads in the JVM's time zone.

use super::Reading;
use crate::drl::syntax::Attribute;

pub fn reading(Attribute { name, value, span, .. }: &Attribute) -> Option<Reading> {
    let (subject, needs_name) = match *name {
        "date-effective" | "date-expires" => (format!("`{name}`"), true),
        // Their classes say whether they name a zone.
        "calendars" => ("`calendars`".to_owned(), false),
        "timer" | "duration" => {
            let mut parts = value.trim_matches(['(', ')']).split(';');
            let cron = parts.next()?.trim_start().strip_prefix("cron").and_then(|rest| rest.split_once(':'));
            if parts.any(is_date_parameter) {
                ("the date in this timer".to_owned(), true)
            } else {
                ("a cron timer".to_owned(), !is_alike_in_every_zone(cron?.1))
            }
        }
        _ => return None,
    };
    Some(Reading::new(*span, &subject, needs_name))
}

/// `start=3-JAN-2026`, but not a number or a variable.
fn is_date_parameter(parameters: &str) -> bool {
    let mut values = parameters.split(',').filter_map(|parameter| Some(parameter.split_once('=')?.1));
    values.any(|value| super::library::is_date_literal(value.trim().trim_matches('"')))
}

/// Zones are whole quarters of an hour apart. Even such a timer leaves out an hour when its zone's clocks go back.
fn is_alike_in_every_zone(cron: &str) -> bool {
    let mut fields = cron.split_whitespace().skip(1);
    let minutes = fields.next().unwrap_or_default();
    let repeats = match minutes.split_once('/') {
        Some((first, step)) => {
            let first = if first == "*" { Some(0) } else { first.parse::<u8>().ok() };
            step.parse().is_ok_and(|step: u8| [1, 3, 5, 15].contains(&step) && first.is_some_and(|first| first < step))
        }
        None => minutes == "*",
    };
    repeats && fields.all(|field| matches!(field, "*" | "?"))
}
