//! One table of a sheet: its columns, and the rule of each row.

use std::collections::BTreeMap;

use super::attributes::{self, Attribute, SALIENCE, literal};
use super::keywords::Keywords;
use super::snippet::{self, Frame, Snippet};
use super::{Drl, Entry, Fault};
use crate::source::Cell;

/// From a table's heading to its first rule.
const HEADER_ROWS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Metadata,
    Condition,
    Action,
    Name,
    Description,
    Attribute(Attribute),
}

impl Kind {
    fn titled(title: &str) -> Option<Self> {
        let own = [
            ("CONDITION", 'C', Self::Condition),
            ("ACTION", 'A', Self::Action),
            ("NAME", 'N', Self::Name),
            ("DESCRIPTION", 'I', Self::Description),
            ("METADATA", '@', Self::Metadata),
        ];
        let all = || own.into_iter().chain(attributes::ALL.map(|one| (one.title, one.letter, Self::Attribute(one))));
        let title = title.to_uppercase();
        let found = all().find(|kind| kind.0 == title).or_else(|| all().find(|kind| title.starts_with(kind.1)));
        found.map(|(.., kind)| kind)
    }
}

struct Column {
    kind: Kind,
    /// The first column of the group that it belongs to.
    group: Option<usize>,
    snippet: Option<Snippet>,
}

/// Columns whose second cells are merged, and which so make one pattern.
struct Group {
    kind: Kind,
    /// The pattern, or the variable that actions are called on.
    head: Option<(Cell, String)>,
    has_code: bool,
    has_forall: bool,
}

struct Rule {
    at: Cell,
    name: (Cell, String),
    attributes: BTreeMap<&'static str, (Cell, String)>,
    /// By group, the code of its filled cells.
    code: BTreeMap<usize, Vec<(Cell, String)>>,
}

pub struct Table {
    pub at: Cell,
    name: String,
    columns: BTreeMap<usize, Column>,
    groups: BTreeMap<usize, Group>,
    rule: Rule,
    /// Of that rule's code so far.
    size: usize,
}

impl Rule {
    fn begin(at: Cell, table: &str, keywords: &mut Keywords) -> Result<Self, Fault> {
        let salience = keywords.salience(at)?.map(|salience| (SALIENCE.name, (at, format!("  salience {salience}"))));
        let name = (at, format!("{table}_{}", at.row + 1));
        Ok(Self { at, name, attributes: salience.into_iter().collect(), code: BTreeMap::new() })
    }
}

impl Table {
    pub fn begin(at: Cell, name: &str, keywords: &mut Keywords) -> Result<Self, Fault> {
        let rule = Rule::begin(Cell { row: at.row + HEADER_ROWS, ..at }, name, keywords)?;
        Ok(Self { at, name: name.to_owned(), columns: BTreeMap::new(), groups: BTreeMap::new(), rule, size: 0 })
    }

    /// False for a cell below the table's end.
    pub fn take(&mut self, entry: &Entry, text: &str, keywords: &mut Keywords, drl: &mut Drl) -> Result<bool, Fault> {
        let at = entry.at;
        match at.row - self.at.row {
            _ if at.column < self.at.column => {}
            1 => self.title(at, text)?,
            _ if !self.columns.contains_key(&at.column) => {
                return Fault::at(at, "this column has no title, such as CONDITION or ACTION");
            }
            2 => self.head(entry, text)?,
            3 => self.code(at, text)?,
            4 => {}
            _ if at.row > self.rule.at.row + 1 => return Ok(false),
            _ => {
                if at.row > self.rule.at.row {
                    self.finish(drl)?;
                    (self.rule, self.size) = (Rule::begin(Cell { row: at.row, ..self.at }, &self.name, keywords)?, 0);
                }
                self.value(at, text, keywords)?;
            }
        }
        Ok(true)
    }

    fn title(&mut self, at: Cell, text: &str) -> Result<(), Fault> {
        let Some(kind) = Kind::titled(text) else {
            return Fault::at(at, format!("`{text}` is neither CONDITION, ACTION, NAME nor an attribute"));
        };
        if matches!(kind, Kind::Name | Kind::Attribute(_)) && self.columns.values().any(|other| other.kind == kind) {
            return Fault::at(at, format!("a table can have only one column such as `{text}`"));
        }
        self.columns.insert(at.column, Column { kind, group: None, snippet: None });
        Ok(())
    }

    fn begin_group(&mut self, column: usize, head: Option<(Cell, String)>) {
        let own = self.columns.get_mut(&column).expect("only titled columns are read");
        own.group = Some(column);
        self.groups.insert(column, Group { kind: own.kind, head, has_code: false, has_forall: false });
    }

    fn head(&mut self, entry: &Entry, text: &str) -> Result<(), Fault> {
        let at = entry.at;
        if text.contains("$param") || text.contains("$1") {
            return Fault::at(at, "this row is for patterns; code with `$param` goes in the row below");
        }
        if let Some(first) = entry.merged_from.filter(|&first| first != at.column) {
            let group = self.columns.get(&first).and_then(|column| column.group);
            self.columns.entry(at.column).and_modify(|column| column.group = group);
        } else if matches!(self.columns[&at.column].kind, Kind::Condition | Kind::Action) {
            self.begin_group(at.column, Some((at, text.to_owned())));
        }
        Ok(())
    }

    fn code(&mut self, at: Cell, text: &str) -> Result<(), Fault> {
        let Column { kind, group, .. } = self.columns[&at.column];
        match kind {
            _ if group.is_some() => {}
            Kind::Condition | Kind::Action | Kind::Metadata => self.begin_group(at.column, None),
            Kind::Attribute(SALIENCE) => return Ok(()),
            _ => return Fault::at(at, "this column takes no code, so leave this cell blank"),
        }
        let group = self.groups.get_mut(&group.unwrap_or(at.column)).expect("it has been begun");
        let snippet = match (&group.head, group.kind) {
            (Some(_), Kind::Condition) => Snippet::constraint(text),
            (Some((_, variable)), _) => Snippet::new(format!("{variable}.{text};")),
            (None, _) => Snippet::new(text.to_owned()),
        };
        (group.has_code, group.has_forall) = (true, group.has_forall || snippet.is_forall());
        self.columns.entry(at.column).and_modify(|column| column.snippet = Some(snippet));
        Ok(())
    }

    fn value(&mut self, at: Cell, text: &str, keywords: &Keywords) -> Result<(), Fault> {
        let column = &self.columns[&at.column];
        match column.kind {
            Kind::Name => self.rule.name = (at, text.to_owned()),
            Kind::Description => {}
            Kind::Attribute(SALIENCE) if keywords.flag("Sequential", false) => {}
            Kind::Attribute(one) => _ = self.rule.attributes.insert(one.name, (at, one.line(at, text)?)),
            Kind::Condition | Kind::Action | Kind::Metadata => {
                let no_code = || Fault::at(at, "this column has no code above its values");
                let Some((first, group)) = column.group.and_then(|first| self.groups.get_key_value(&first)) else {
                    return no_code();
                };
                // A quote that does not open the cell stands for itself.
                let is_escaped = keywords.flag("EscapeQuotes", true) && !text.starts_with('"');
                let text = if is_escaped { &text.replace('"', "\\\"") } else { text };
                let code = match &column.snippet {
                    Some(snippet) => snippet.fill(text, group.has_forall),
                    None if group.kind == Kind::Condition && !group.has_code => Some(String::new()),
                    None => return no_code(),
                };
                let Some(code) = code.filter(|code| self.size + code.len() <= snippet::LONGEST) else {
                    return Fault::at(at, format!("this rule comes to more than {} MB", snippet::LONGEST >> 20));
                };
                self.size += code.len();
                self.rule.code.entry(*first).or_default().push((at, code));
            }
        }
        Ok(())
    }

    /// Writes the rule of the last row.
    pub fn finish(&self, drl: &mut Drl) -> Result<(), Fault> {
        let Rule { at, name, attributes, code } = &self.rule;
        let groups = code.iter().map(|(first, cells)| (&self.groups[first], cells));
        let of = |kind| groups.clone().filter(move |(group, _)| group.kind == kind);
        drl.line(name.0, &format!("rule {}", literal(&name.1)))?;
        of(Kind::Metadata).flat_map(|group| group.1).try_for_each(|(at, text)| drl.line(*at, &format!("  @{text}")))?;
        attributes.values().try_for_each(|(at, line)| drl.line(*at, line))?;
        for (keyword, kind) in [("when", Kind::Condition), ("then", Kind::Action)] {
            drl.line(*at, keyword)?;
            for (group, cells) in of(kind) {
                let pattern = group.head.as_ref().filter(|_| kind == Kind::Condition);
                let frame = pattern.map(|(_, pattern)| Frame::of(pattern)).unwrap_or_default();
                pattern.iter().try_for_each(|(at, _)| drl.line(*at, &format!("  {}", frame.opening)))?;
                let cells = if group.has_code { &cells[..] } else { &cells[..1] };
                for (index, (at, text)) in cells.iter().enumerate() {
                    let after = if index + 1 < cells.len() { frame.between } else { &frame.closing };
                    drl.line(*at, &format!("    {}{after}", snippet::with_spaces(text)))?;
                }
            }
        }
        drl.line(*at, "end")
    }
}
