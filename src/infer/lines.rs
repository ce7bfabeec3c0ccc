//! The lines of a sample, one at a time, in the encodings and with the line ends that a run accepts.

use std::collections::VecDeque;
use std::io::{BufReader, Bytes, Chain, Cursor, Read};

use super::Remark;

/// Stands for bytes that are not text. Unlike U+FFFD, no real text holds it.
pub const UNDECODABLE: char = '\u{ffff}';

/// In bytes. It bounds the memory for a line, and for a row whose quoted cells span lines.
pub const LONGEST: usize = 4 << 20;

/// How much of a file decides its encoding, its header and its decimal mark.
const HEAD_BYTES: usize = 1 << 16;
const HEAD_LINES: usize = 500;

/// Where Windows-1252 differs from the first 256 characters of Unicode.
const WINDOWS: &str = "€\u{ffff}‚ƒ„…†‡ˆ‰Š‹Œ\u{ffff}Ž\u{ffff}\u{ffff}‘’“”•–—˜™š›œ\u{ffff}žŸ";

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
    Windows1252,
}

type Input<'a> = Bytes<BufReader<Chain<Cursor<Vec<u8>>, &'a mut dyn Read>>>;

pub struct Lines<'a> {
    pub file: &'a str,
    /// The first lines, until they have been given out.
    pub head: VecDeque<String>,
    /// Of the line that was last given out.
    pub number: usize,
    input: Input<'a>,
    encoding: Encoding,
    is_after_return: bool,
}

impl<'a> Lines<'a> {
    /// Only a spreadsheet's file may be in Windows-1252.
    pub fn open(file: &'a str, input: &'a mut dyn Read, is_table: bool) -> Result<Self, Remark> {
        let mut start = Vec::new();
        (&mut *input).take(HEAD_BYTES as u64).read_to_end(&mut start).map_err(|error| unreadable(file, &error))?;
        let encoding = match (&start[..], std::str::from_utf8(&start)) {
            ([0xff, 0xfe, ..], _) => Encoding::Utf16(u16::from_le_bytes),
            ([0xfe, 0xff, ..], _) => Encoding::Utf16(u16::from_be_bytes),
            _ if start.contains(&0) || start.starts_with(b"PK\x03\x04") => {
                let error = Remark::error("sample", file, None, "this is not a text file");
                return Err(error.help("unpack it, or save it as CSV or JSON lines in UTF-8"));
            }
            (_, Err(fault)) if is_table && fault.error_len().is_some() && start[..fault.valid_up_to()].is_ascii() => {
                Encoding::Windows1252
            }
            _ => Encoding::Utf8,
        };
        let input = BufReader::new(Cursor::new(start).chain(input)).bytes();
        let mut lines = Self { file, head: VecDeque::new(), number: 0, input, encoding, is_after_return: false };
        let mut size = 0;
        while size < HEAD_BYTES && lines.head.len() < HEAD_LINES {
            let Some(line) = lines.read()? else { break };
            size += line.len();
            lines.head.push_back(line);
        }
        Ok(lines)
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
            let (unit, second) = match self.encoding {
                Encoding::Utf16(join) => {
                    let second = self.byte()?.unwrap_or(0xff);
                    (join([first, second]), Some(second))
                }
                _ => (first.into(), None),
            };
            let was_after_return = std::mem::replace(&mut self.is_after_return, unit == 13);
            match unit {
                10 if was_after_return => {}
                10 | 13 => return Ok(Some(self.decode(&bytes))),
                _ if bytes.len() >= LONGEST => {
                    let (line, message) = (self.number + self.head.len() + 1, "this line is longer than 4 MB");
                    return Err(
                        Remark::error("sample", self.file, Some(line), message).help("put one event on each line")
                    );
                }
                _ => {
                    bytes.push(first);
                    bytes.extend(second);
                }
            }
        }
    }

    fn decode(&self, bytes: &[u8]) -> String {
        let text: String = match self.encoding {
            Encoding::Utf8 => match std::str::from_utf8(bytes) {
                Ok(text) => text.to_owned(),
                Err(_) => String::from_utf8_lossy(bytes).replace('\u{fffd}', "\u{ffff}"),
            },
            Encoding::Utf16(join) => {
                let units = bytes.chunks_exact(2).map(|pair| join([pair[0], pair[1]]));
                char::decode_utf16(units).map(|character| character.unwrap_or(UNDECODABLE)).collect()
            }
            Encoding::Windows1252 => {
                let special = |byte: u8| WINDOWS.chars().nth(byte.checked_sub(0x80)?.into());
                bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into())).collect()
            }
        };
        // Joined files have a byte-order mark in the middle.
        text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text)
    }
}

fn unreadable(file: &str, error: &std::io::Error) -> Remark {
    Remark::error("sample", file, None, format!("the file cannot be read: {error}"))
}
