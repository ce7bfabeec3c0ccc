//! The user's files as text, and places within them.

use std::fmt;
use std::sync::OnceLock;

/// An index into [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileId(usize);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(file: FileId, start: usize, end: usize) -> Self {
        Self { file, start, end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end.max(self.start), ..self }
    }
}

/// A place in a spreadsheet, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub row: usize,
    pub column: usize,
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let digits = std::iter::successors(Some(self.column), |rest| (rest / 26).checked_sub(1));
        let letters: Vec<char> = digits.map(|digit| char::from(b'A' + (digit % 26) as u8)).collect();
        write!(out, "{}{}", String::from_iter(letters.iter().rev()), self.row + 1)
    }
}

/// Characters are counted ahead for blocks of so many bytes, so that a column costs little on the longest line.
const BLOCK: usize = 1024;

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Relative to the project, with `/` between folders.
    pub path: String,
    pub text: String,
    /// For the DRL of a decision table: the cell that each line comes from.
    pub cells: Vec<Cell>,
    line_starts: Vec<usize>,
    /// The number of characters before each block.
    characters: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// The line of a byte offset, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn cell(&self, offset: usize) -> Option<Cell> {
        self.cells.get(self.line(offset) - 1).or(self.cells.last()).copied()
    }

    /// The line and the column that the user knows an offset by, which in a decision table are those of its cell.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        self.cell(offset)
            .map_or_else(|| (self.line(offset), self.column(offset)), |cell| (cell.row + 1, cell.column + 1))
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.line_starts[self.line(offset) - 1]
    }

    /// The column of a byte offset in characters, counted from 1.
    pub fn column(&self, offset: usize) -> usize {
        self.characters_before(offset) - self.characters_before(self.line_start(offset)) + 1
    }

    fn characters_before(&self, offset: usize) -> usize {
        let (bytes, offset) = (self.text.as_bytes(), offset.min(self.text.len()));
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| !(0x80..0xc0).contains(&byte)).count();
        let blocks = self.characters.get_or_init(|| {
            let sums = bytes.chunks(BLOCK).scan(0, |sum, block| {
                *sum += count(block);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        blocks[offset / BLOCK] + count(&bytes[offset - offset % BLOCK..offset])
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    pub fn add(&mut self, path: String, text: String) -> FileId {
        self.add_table(path, text, Vec::new())
    }

    pub fn add_table(&mut self, path: String, text: String, cells: Vec<Cell>) -> FileId {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.files.push(SourceFile { path, text, cells, line_starts, characters: OnceLock::new() });
        FileId(self.files.len() - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.start..span.end]
    }

    pub fn line(&self, span: Span) -> usize {
        let file = self.file(span.file);
        file.cell(span.start).map_or_else(|| file.line(span.start), |cell| cell.row + 1)
    }

    /// `path:line` or `path:cell`, for use inside a sentence.
    pub fn place(&self, span: Span) -> String {
        let file = self.file(span.file);
        let within = file.cell(span.start).map_or_else(|| self.line(span).to_string(), |cell| cell.to_string());
        format!("{}:{within}", file.path)
    }
}

/// A piece of text that remembers where it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, schemars::JsonSchema)]
#[schemars(inline, with = "String", description = "", extend("pattern" = r"\S"))]
pub struct Word {
    pub text: String,
    pub span: Span,
}
