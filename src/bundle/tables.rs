//! The decision tables, with what the bundle's build needs to hold each against Drools' own reading.

use serde::Serialize;

use super::{Bundle, RESOURCES};
use crate::project::{self, Project};

#[derive(Serialize)]
pub struct Table<'a> {
    /// The user's name for it, which its DRL has too.
    path: &'a str,
    sheet: String,
    /// A file with the cell of each line of that DRL.
    cells: String,
}

pub fn write<'a>(bundle: &mut Bundle, project: &'a Project) -> Vec<Table<'a>> {
    let table = |(number, table): (usize, &project::Table)| {
        let file = project.sources.file(table.file);
        let (sheet, cells) =
            (format!("tables/{number}.{}", project::extension(&file.path)), format!("tables/{number}.cells"));
        bundle.files.insert(format!("{RESOURCES}/{sheet}"), table.for_drools.clone());
        bundle.add(&format!("{RESOURCES}/{cells}"), file.cells.iter().map(|cell| format!("{cell}\n")).collect());
        Table { path: &file.path, sheet, cells }
    };
    (1..).zip(project.tables()).map(table).collect()
}
