//! The lines of a sample, one at a time, decoded and with the line ends that a run accepts.

use std::collections::VecDeque;
use std::io::Read;
use std::ops::Range;

use super::Remark;
use super::documents::{self, Documents};
use crate::project::{Decoder, Encoding, MISFIT, current_name, extension};

/// In bytes of UTF-8. It bounds the memory for a line, and for a row whose quoted cells span lines.
pub const LONGEST: usize = 4 << 20;

const PIECE: u64 = 1 << 16;

/// So many lines that are valid UTF-8 as well, before any that is not, are no accident.
const MOST_DOUBTS: usize = 20;

/// How much of a file shows its format, header and notation.
const HEAD_SIZE: usize = 1 << 16;
const HEAD_LINES: Range<usize> = 40..500;

pub struct Lines<'a> {
    pub file: &'a str,
    /// The first lines, until they have been given out.
    pub head: VecDeque<String>,
    /// Of the line that was last given out.
    pub number: usize,
    input: &'a mut dyn Read,
    decoder: Decoder,
    /// Present once the first piece has shown whether the file is JSON that is not on lines.
    documents: Option<Option<Documents>>,
    /// The last piece that was decoded, and how much of it has been taken.
    piece: String,
    taken: usize,
    has_ended: bool,
    is_after_return: bool,
    /// The lines that are valid UTF-8 as well. Absent once a line has borne out the encoding.
    doubts: Option<Vec<usize>>,
}

impl<'a> Lines<'a> {
    pub fn open(file: &'a str, input: &'a mut dyn Read, named: Option<Encoding>) -> Result<Self, Remark> {
        let (head, number, documents, piece, taken, has_ended, is_after_return) = Default::default();
        let (decoder, doubts) = (Decoder::new(named), Some(Vec::new()));
        let mut lines =
            Self { file, head, number, input, decoder, documents, piece, taken, has_ended, is_after_return, doubts };
        let mut size = 0;
        while lines.head.len() < HEAD_LINES.end
            && size < if lines.head.len() < HEAD_LINES.start { LONGEST } else { HEAD_SIZE }
        {
            let Some(line) = lines.read()? else { break };
            if line.contains('\0') || (size == 0 && line.starts_with("PK\x03\x04")) {
                let error = Remark::error("encoding", file, None, "this is not a text file");
                return Err(
                    error.help("unpack it, or save it in UTF-8; UTF-16 without a mark needs --encoding utf-16le")
                );
            }
            size += line.len();
            lines.head.push_back(line);
        }
        (1..).zip(&lines.head).try_for_each(|(number, line)| lines.check(number, line))?;
        Ok(lines)
    }

    /// The first line that is not blank, trimmed.
    pub fn first(&self) -> &str {
        self.head.iter().map(|line| line.trim()).find(|line| !line.is_empty()).unwrap_or_default()
    }

    /// Of the line that is being read.
    fn reached(&self) -> usize {
        self.number + self.head.len() + 1
    }

    pub fn next(&mut self) -> Result<Option<String>, Remark> {
        let line = if self.head.is_empty() { self.read()? } else { self.head.pop_front() };
        self.number += 1;
        line.iter().try_for_each(|line| self.check(self.number, line))?;
        Ok(line)
    }

    fn check(&self, number: usize, line: &str) -> Result<(), Remark> {
        if !line.contains(MISFIT) {
            return Ok(());
        }
        let message = format!("this line is not {}", self.decoder.name());
        Err(Remark::error("encoding", self.file, Some(number), message).help(
            r#"name the file's encoding, such as `--encoding windows-1250` or `"encoding": {"events": "windows-1250"}` in data.json; or save it as UTF-8"#,
        ))
    }

    /// Says whether there was more.
    fn fill(&mut self) -> Result<bool, Remark> {
        if self.has_ended {
            return Ok(false);
        }
        let mut bytes = Vec::new();
        let length = (&mut *self.input).take(PIECE).read_to_end(&mut bytes);
        let unreadable = |error| Remark::error("sample", self.file, None, format!("the file cannot be read: {error}"));
        (self.has_ended, self.taken) = (length.map_err(unreadable)? == 0, 0);
        self.piece.clear();
        self.decoder.push(&bytes, self.has_ended, &mut self.piece);
        let is_needed = || documents::is_needed(&self.piece, extension(current_name(self.file)) == "json");
        if let Some(documents) = self.documents.get_or_insert_with(|| is_needed().then(Documents::default)) {
            let unended = |line| {
                Remark::error("sample", self.file, Some(line), "the JSON from here on is no whole object")
                    .help("look for a lost bracket or quote")
            };
            documents.push(&std::mem::take(&mut self.piece), self.has_ended, &mut self.piece).map_err(unended)?;
        }
        Ok(true)
    }

    fn read(&mut self) -> Result<Option<String>, Remark> {
        let (mut line, mut is_whole) = (String::new(), false);
        while !is_whole && (self.taken < self.piece.len() || self.fill()?) {
            let Some(&first) = self.piece.as_bytes().get(self.taken) else { continue };
            self.taken += usize::from(std::mem::take(&mut self.is_after_return) && first == b'\n');
            let rest = &self.piece[self.taken..];
            let end = rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
            line.push_str(&rest[..end.unwrap_or(rest.len())]);
            if line.len() > LONGEST {
                let error = Remark::error("sample", self.file, Some(self.reached()), "this line is longer than 4 MB");
                return Err(error.help("put one record on each line"));
            }
            (is_whole, self.is_after_return) = (end.is_some(), end.is_some_and(|end| rest.as_bytes()[end] == b'\r'));
            self.taken += end.map_or(rest.len(), |end| end + 1);
        }
        self.weigh(&line, !is_whole)?;
        // Joined files have a byte-order mark in the middle.
        let line = line.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(line);
        Ok((is_whole || !line.is_empty()).then_some(line))
    }

    /// Nearly any bytes fit a code page, so a file in UTF-8 would be misread unnoticed.
    fn weigh(&mut self, line: &str, is_last: bool) -> Result<(), Remark> {
        let number = self.reached();
        let Some(doubts) = &mut self.doubts else { return Ok(()) };
        if self.decoder.has_two_readings(line) {
            doubts.push(number);
        } else if !line.is_ascii() {
            self.doubts = None;
            return Ok(());
        }
        let Some(&first) = doubts.first().filter(|_| is_last || doubts.len() == MOST_DOUBTS) else { return Ok(()) };
        let message = format!("this file is valid UTF-8, but is said to be {}", self.decoder.name());
        let help = "name utf-8 for the events; if it is not that, convert it to UTF-8";
        Err(Remark::error("encoding", self.file, Some(first), message).help(help))
    }
}
