//! How one file writes its values: as its first lines plainly show, or else as the user has stated.

use super::Remark;
use super::dates::{self, Reading};
use super::lines::Lines;
use super::notation::{Fault, Notation, Order, Unit};
use super::numbers::{self, Number, Numbers};
use crate::project::zone::Zone;

#[derive(Default)]
pub struct Dialect {
    /// Only where every value is text, as in CSV.
    pub cells: Option<Numbers>,
    pub order: Option<Order>,
    pub unit: Option<Unit>,
    pub zone: Zone,
}

impl Dialect {
    /// Also says what it has assumed.
    pub fn of(stated: Notation, zone: Zone, lines: &Lines) -> (Self, Option<Remark>) {
        let shown = dates::order_of(lines.head.iter(), stated.date_order);
        let note = shown.map(|(order, date)| {
            let order = ["day-first", "month-first", "year-first"][order as usize];
            Remark::note("assumed-date", lines.file, None, format!("dates are read {order}, as {date} is")).help(
                if stated.date_order.is_some() {
                    "--date-order is for files that leave it open"
                } else {
                    "if not, give --date-order"
                },
            )
        });
        let order = shown.map(|(order, _)| order).or(stated.date_order);
        (Self { cells: None, order, unit: stated.time_unit, zone }, note)
    }

    pub fn number(&self, text: &str) -> Result<Option<Number>, Fault> {
        self.cells.as_ref().map_or_else(|| Ok(numbers::of_json(text.trim())), |cells| cells.parse(text))
    }

    /// The time of its first pass and of its second, which differ only in an hour that occurs twice.
    pub fn date(&self, text: &str) -> Result<Option<[i64; 2]>, Fault> {
        match dates::read(text, self.order) {
            Some(Reading::Either(day)) => Err(Fault::Date(day)),
            Some(Reading::One(time)) => Ok(Some([time; 2])),
            Some(Reading::Local(local)) => Ok(Some(self.zone.passes(local))),
            None => Ok(None),
        }
    }
}
