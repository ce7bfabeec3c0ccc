//! The lines of a sample, one at a time, in the encodings and with the line ends that a run accepts.

use std::collections::VecDeque;
use std::io::{BufReader, Bytes, Chain, Cursor, Read};
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::Remark;

/// Stands for bytes that are not text. Unlike U+FFFD, no real text holds it.
pub const UNDECODABLE: char = '\u{ffff}';

/// In bytes, or in the units of UTF-16. It bounds the memory for a line, and for a row whose quoted cells span lines.
pub const LONGEST: usize = 4 << 20;

/// How much of a file shows its format, header and notation.
const HEAD_SIZE: usize = 1 << 16;
const HEAD_LINES: Range<usize> = 40..500;

/// The bytes to which Windows-1252 gives no character.
const UNASSIGNED: [u8; 5] = [0x81, 0x8d, 0x8f, 0x90, 0x9d];

type Input<'a> = Bytes<BufReader<Chain<Cursor<Vec<u8>>, &'a mut dyn Read>>>;

pub struct Lines<'a> {
    pub file: &'a str,
    /// The first lines, until they have been given out.
    pub head: VecDeque<String>,
    /// Of the line that was last given out.
    pub number: usize,
    /// The first that was read as Windows-1252.
    pub in_windows_1252: Option<usize>,
    input: Input<'a>,
    /// Absent where a unit is one byte.
    utf16: Option<&'static Encoding>,
    had_utf8: bool,
    is_after_return: bool,
}

impl<'a> Lines<'a> {
    pub fn open(file: &'a str, input: &'a mut dyn Read) -> Result<Self, Remark> {
        let mut start = Vec::new();
        (&mut *input).take(4).read_to_end(&mut start).map_err(|error| unreadable(file, &error))?;
        // It is known by its mark, or by the zeros of its first two characters.
        let utf16 = match start[..] {
            [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0] => Some(UTF_16LE),
            [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255] => Some(UTF_16BE),
            _ => None,
        };
        let not_text = || {
            Remark::error("sample", file, None, "this is not a text file")
                .help("unpack it, or save it as CSV or JSON lines in UTF-8")
        };
        if start == b"PK\x03\x04" {
            return Err(not_text());
        }
        let input = BufReader::new(Cursor::new(start).chain(input)).bytes();
        let head = VecDeque::new();
        let mut lines = Self {
            file,
            head,
            number: 0,
            in_windows_1252: None,
            input,
            utf16,
            had_utf8: false,
            is_after_return: false,
        };
        let mut size = 0;
        while lines.head.len() < HEAD_LINES.end
            && size < if lines.head.len() < HEAD_LINES.start { LONGEST } else { HEAD_SIZE }
        {
            let Some(line) = lines.read()? else { break };
            if line.contains('\0') {
                return Err(not_text());
            }
            size += line.len();
            lines.head.push_back(line);
        }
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
        Ok(line)
    }

    fn byte(&mut self) -> Result<Option<u8>, Remark> {
        self.input.next().transpose().map_err(|error| unreadable(self.file, &error))
    }

    fn read(&mut self) -> Result<Option<String>, Remark> {
        let mut bytes = Vec::new();
        loop {
            let Some(first) = self.byte()? else { return Ok((!bytes.is_empty()).then(|| self.decode(&bytes))) };
            let second = if self.utf16.is_some() { Some(self.byte()?.unwrap_or(0xff)) } else { None };
            let unit = match second {
                Some(second) if self.utf16 == Some(UTF_16LE) => u16::from_le_bytes([first, second]),
                Some(second) => u16::from_be_bytes([first, second]),
                None => first.into(),
            };
            let was_after_return = std::mem::replace(&mut self.is_after_return, unit == 13);
            match unit {
                10 if was_after_return => {}
                10 | 13 => return Ok(Some(self.decode(&bytes))),
                _ if bytes.len() >= LONGEST << usize::from(second.is_some()) => {
                    let error =
                        Remark::error("sample", self.file, Some(self.reached()), "this line is longer than 4 MB");
                    return Err(error.help("put one record on each line"));
                }
                _ => {
                    bytes.push(first);
                    bytes.extend(second);
                }
            }
        }
    }

    /// What is not UTF-8 is Windows-1252, unless the file has had UTF-8: then it is damage.
    fn decode(&mut self, bytes: &[u8]) -> String {
        let encoding = self.utf16.unwrap_or_else(|| {
            let sound = Encoding::utf8_valid_up_to(bytes);
            let text = str::from_utf8(&bytes[..sound]).unwrap_or_default();
            self.had_utf8 |= self.in_windows_1252.is_none() && !text.is_ascii();
            // What Windows-1252 gives where it happens to be UTF-8, as a capital before a curly quote is.
            let is_accident = |c| matches!(c, '\0'..='\x7f' | '\u{180}'..='\u{2ff}' | '\u{700}'..='\u{7ff}');
            let is_utf8 = sound == bytes.len() && !(self.in_windows_1252.is_some() && text.chars().all(is_accident));
            if self.had_utf8 || is_utf8 || bytes.iter().any(|byte| UNASSIGNED.contains(byte)) {
                return UTF_8;
            }
            self.in_windows_1252 = self.in_windows_1252.or(Some(self.reached()));
            WINDOWS_1252
        });
        let text = match encoding.decode_without_bom_handling(bytes) {
            (text, true) => text.replace('\u{fffd}', "\u{ffff}"),
            (text, false) => text.into_owned(),
        };
        // Joined files have a byte-order mark in the middle.
        text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text)
    }
}

fn unreadable(file: &str, error: &std::io::Error) -> Remark {
    Remark::error("sample", file, None, format!("the file cannot be read: {error}"))
}
