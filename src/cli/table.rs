//! Columns of text.

use crate::escape::one_line;

/// The first `names` columns are set to the left and the others, which hold figures, to the right.
pub fn table(names: usize, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut lines: Vec<Vec<String>> = vec![header.iter().map(|&title| title.to_owned()).collect()];
    lines.extend(rows.into_iter().map(|row| row.iter().map(|cell| one_line(cell).to_string()).collect()));
    // A short row ends in a remark, which may run on under the other columns.
    let width = |column: usize| {
        let cells = lines.iter().filter(|line| line.len() == header.len() || column + 1 < line.len());
        cells.map(|line| line[column].chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let pad = |(column, (cell, &width)): (usize, (&String, &usize))| {
        if column < names { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
    };
    let join = |line: &Vec<String>| line.iter().zip(&widths).enumerate().map(pad).collect::<Vec<_>>().join("  ");
    lines.iter().map(|line| join(line).trim_end().to_owned() + "\n").collect()
}
