//! How events are written: what the user has stated, and what is asked when a file leaves it open.

use serde::{Deserialize, Serialize};

use super::Remark;

/// Where a part is absent, each file must show it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Notation {
    /// The encoding of the samples, such as windows-1250 [default: as data.json says, or else utf-8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub encoding: Option<crate::project::Encoding>,
    /// What sets off decimals in CSV files, where a number such as 1,234 leaves it open
    #[cfg_attr(feature = "cli", arg(long, value_enum, value_name = "MARK"))]
    pub decimal_mark: Option<Mark>,
    /// How to read a date such as 03/04/2026, or 20260403
    #[cfg_attr(feature = "cli", arg(long, value_enum, value_name = "ORDER"))]
    pub date_order: Option<Order>,
    /// What a time that is a number counts [default: told by its size, or else ms]
    #[cfg_attr(feature = "cli", arg(long, value_enum, value_name = "UNIT"))]
    pub time_unit: Option<Unit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    DayFirst,
    MonthFirst,
    YearFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    H,
    Min,
    S,
    Ms,
    Us,
    Ns,
    /// A spreadsheet's day numbers, such as 45376.375
    Days,
}

/// Each with its length in milliseconds and its spellings in a title, of which the first is its name.
const UNITS: [(Unit, f64, &str); 7] = [
    (Unit::H, 3.6e6, "hours hour hrs hr h"),
    (Unit::Min, 6e4, "minutes minute mins min"),
    (Unit::S, 1e3, "seconds second secs sec s"),
    (Unit::Ms, 1.0, "milliseconds millisecond millis msec ms"),
    (Unit::Us, 1e-3, "microseconds microsecond micros usec us \u{b5}s \u{3bc}s"),
    (Unit::Ns, 1e-6, "nanoseconds nanosecond nanos nsec ns"),
    // In a title, days would more likely count from zero.
    (Unit::Days, 8.64e7, "day-numbers"),
];

impl Unit {
    pub(super) fn millis(self) -> f64 {
        UNITS[self as usize].1
    }

    pub(super) fn plural(self) -> &'static str {
        UNITS[self as usize].2.split(' ').next().unwrap_or_default()
    }

    /// The one in a title such as `Time [s]`.
    pub(super) fn in_title(title: &str) -> Option<Self> {
        let written = title.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?.1.trim().to_lowercase();
        UNITS.iter().find(|(.., spellings)| spellings.split(' ').any(|one| one == written)).map(|found| found.0)
    }
}

/// Why a value is not read.
#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    /// Its record is left out, for this reason.
    Bad(String),
    /// Each of these has two readings, and stops the file.
    Number(String),
    Date(String),
    Digits(String),
    Time(String),
    Seconds(String),
    Days(String),
}

impl Fault {
    /// The reason to leave a record out, or else the question for the user.
    pub fn reason(self, file: &str, line: usize) -> Result<String, Remark> {
        let (code, message, [one, other]) = match self {
            Self::Bad(reason) => return Ok(reason),
            Self::Number(cell) => {
                let message = format!("in \"{cell}\" the mark may set off decimals or thousands");
                ("ambiguous-number", message, ["decimal-mark point", "decimal-mark comma"])
            }
            Self::Date(day) => {
                let message = format!("in dates such as \"{day}\" the day or the month may come first");
                let is_short = day.len() <= "24-03-25".len() && day.contains('-') && day.find('-') == Some(2);
                let message = if is_short {
                    message.replace("the day or the month", "the day, the month or the year")
                } else {
                    message
                };
                (
                    "ambiguous-date",
                    message,
                    ["date-order day-first", if is_short { "date-order year-first" } else { "date-order month-first" }],
                )
            }
            Self::Digits(number) => {
                let message = format!("the time {number} may be a date or a count");
                ("ambiguous-digits", message, ["date-order year-first", "time-unit ms"])
            }
            Self::Time(number) => ("ambiguous-time", Self::has_decimals(&number), ["time-unit s", "time-unit ms"]),
            Self::Days(number) => {
                let message = format!("the time {number} may be a spreadsheet's day number, or count seconds");
                ("ambiguous-days", message, ["time-unit days", "time-unit s"])
            }
            Self::Seconds(number) => {
                let message = format!("the first time, {number}, may count milliseconds or epoch seconds");
                ("ambiguous-time", message, ["time-unit s", "time-unit ms"])
            }
        };
        Err(Remark::error(code, file, Some(line), message).help(&format!("say which with --{one} or --{other}")))
    }

    pub fn has_decimals(number: &str) -> String {
        format!("the time {number} has decimals, and nothing says what it counts")
    }
}
