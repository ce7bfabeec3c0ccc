//! The rows of a sheet that are outside its tables, such as `RuleSet` and `Import`.

use std::collections::BTreeMap;

use super::attributes::{self, is_true};
use super::{Drl, Fault, trimmed};
use crate::source::Cell;

/// The salience of the first rule under `Sequential`.
const HIGHEST: i64 = 65_535;

#[derive(Default)]
pub struct Keywords {
    /// By the keyword in lower case: each value with its cell.
    values: BTreeMap<String, Vec<(Cell, String)>>,
    /// The row that is being read, and its keyword until that has a value.
    row: Option<(usize, Option<String>)>,
    next_salience: Option<i64>,
    least_salience: i64,
}

impl Keywords {
    pub fn add(&mut self, at: Cell, text: &str) {
        match &mut self.row {
            Some((row, keyword)) if *row == at.row => {
                if let Some(keyword) = keyword.take() {
                    self.values.entry(keyword).or_default().push((at, text.to_owned()));
                }
            }
            _ => self.row = Some((at.row, Some(trimmed(text).to_lowercase()))),
        }
    }

    fn all(&self, keyword: &str) -> &[(Cell, String)] {
        self.values.get(&keyword.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub fn flag(&self, keyword: &str, default: bool) -> bool {
        self.all(keyword).first().map_or(default, |(_, text)| is_true(text))
    }

    fn whole(&self, keyword: &str) -> Result<Option<i64>, Fault> {
        let Some((at, text)) = self.all(keyword).first() else { return Ok(None) };
        let number = text.parse::<i32>().map(|number| Some(number.into()));
        number.or_else(|_| Fault::at(*at, format!("{keyword} must be a whole number, not `{text}`")))
    }

    /// For a table that does not follow directly on another.
    pub fn restart_sequence(&mut self) -> Result<(), Fault> {
        self.next_salience = self.whole("SequentialMaxPriority")?.or(self.next_salience);
        self.least_salience = self.whole("SequentialMinPriority")?.unwrap_or(self.least_salience);
        Ok(())
    }

    /// That of the next rule, if the sheet is `Sequential`.
    pub fn salience(&mut self, row: Cell) -> Result<Option<i64>, Fault> {
        if !self.flag("Sequential", false) {
            return Ok(None);
        }
        let salience = self.next_salience.unwrap_or(HIGHEST);
        if salience < self.least_salience {
            return Fault::at(row, "this rule's salience would be below SequentialMinPriority");
        }
        self.next_salience = Some(salience - 1);
        Ok(Some(salience))
    }

    /// All that stands before the rules.
    pub fn to_drl(&self, mut drl: Drl) -> Result<Drl, Fault> {
        let unnamed = (Cell::default(), "rule_table".to_owned());
        let (at, package) = self.all("RuleSet").first().unwrap_or(&unnamed);
        drl.line(*at, &format!("package {};", package.replace(' ', "_")))?;
        self.all("Unit").iter().take(1).try_for_each(|(at, unit)| drl.line(*at, &format!("unit {unit};")))?;
        self.all("Dialect").iter().take(1).try_for_each(|(at, name)| drl.line(*at, &format!("dialect \"{name}\"")))?;
        let listed = |keyword| {
            let items = self.all(keyword).iter().flat_map(|(at, text)| text.split(',').map(move |item| (*at, item)));
            items.filter(|(_, item)| !item.is_empty())
        };
        listed("Import").try_for_each(|(at, class)| drl.line(at, &format!("import {};", trimmed(class))))?;
        for (at, global) in listed("Variables") {
            let words: Vec<&str> = global.split(' ').filter(|word| !word.is_empty()).collect();
            let [class, name, ..] = words[..] else {
                return Fault::at(at, "write each global as its class and its name, with commas between them");
            };
            drl.line(at, &format!("global {class} {name};"))?;
        }
        // Of each of these, Drools keeps only the last.
        for (at, text) in ["Functions", "Queries", "Declare"].iter().filter_map(|keyword| self.all(keyword).last()) {
            drl.line(*at, text)?;
        }
        for attribute in attributes::ALL {
            match self.all(attribute.title) {
                [] => {}
                [(at, text)] => drl.line(*at, &attribute.line(*at, text)?)?,
                [(first, _), (at, _), ..] => {
                    return Fault::at(*at, format!("{first} gives {} already", attribute.title));
                }
            }
        }
        Ok(drl)
    }
}
