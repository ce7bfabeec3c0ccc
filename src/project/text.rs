//! From the bytes of a file to its text.

use std::str::Utf8Chunk;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::char::compose;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

pub struct Text {
    /// With plain line ends, and without a byte-order mark, which Drools would reject.
    pub text: String,
    pub reading: Reading,
}

/// `at` is the offset in the text of the first character in question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Sure,
    /// It is not UTF-8, and has no mark that says what it is.
    Assumed {
        at: usize,
        encoding: &'static str,
    },
    Failed {
        at: usize,
        reason: &'static str,
    },
}

pub fn decode(bytes: &[u8]) -> Text {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked(bytes), 0));
    let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let mut text = text.trim_start_matches('\u{feff}').to_owned();
    // The last is what joining files leaves.
    for line_end in ["\r\n", "\r", "\n\u{feff}"] {
        if line_end.chars().last().is_some_and(|last| text.contains(last)) {
            text = text.replace(line_end, "\n");
        }
    }
    let failed = |at: Option<usize>, reason| at.map(|at| Reading::Failed { at, reason });
    let is_unwritten = |character: char| character.is_control() && !character.is_ascii_whitespace();
    let reading = failed(text.find('\0'), "this is not a text file: it has a zero byte").or_else(|| match encoding {
        _ if is_damaged && encoding == UTF_8 => {
            failed(text.find('\u{fffd}'), "this character is not UTF-8, though the rest is")
        }
        _ if is_damaged => failed(text.find('\u{fffd}'), "this character is not UTF-16, though the rest is"),
        _ if encoding == WINDOWS_1252 => {
            failed(text.find(is_unwritten), "this character is neither UTF-8 nor Windows-1252").or_else(|| {
                Some(Reading::Assumed { at: text.find(|one: char| !one.is_ascii())?, encoding: "Windows-1252" })
            })
        }
        _ if encoding != UTF_8 && mark == 0 => Some(Reading::Assumed { at: 0, encoding: encoding.name() }),
        _ => None,
    });
    Text { text, reading: reading.unwrap_or(Reading::Sure) }
}

/// All our files begin with ASCII. Windows-1252 is UTF-8 only by accident, so what mostly is counts as damaged UTF-8.
fn unmarked(bytes: &[u8]) -> &'static Encoding {
    let lead = |chunk: Utf8Chunk| {
        chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count() as i64 - i64::from(!chunk.invalid().is_empty())
    };
    match bytes {
        [1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() || bytes.utf8_chunks().map(lead).sum::<i64>() > 0 => UTF_8,
        _ => WINDOWS_1252,
    }
}

/// The text stays as it is, since Drools too tells the two ways of writing a letter apart.
pub(super) fn check_accents(file: FileId, text: &str) -> Option<Diagnostic> {
    if text.is_ascii() {
        return None;
    }
    let mut pairs = text.char_indices().zip(text.chars().skip(1)).filter(|(_, accent)| !accent.is_ascii());
    let (at, letter) = pairs.find_map(|((at, base), accent)| Some((at, compose(base, accent)?)))?;
    let message = format!("this `{letter}` is stored as two characters, so it equals none that is stored as one");
    let warning = Diagnostic::warning("decomposed-text", Span::new(file, at, at), message);
    Some(warning.help("names from macOS have letter and accent apart; type it again, or convert the file to NFC"))
}

impl Reading {
    pub(super) fn diagnostic(self, file: FileId) -> Option<Diagnostic> {
        match self {
            Self::Sure => None,
            Self::Assumed { at, encoding } => {
                let message = format!("this file is not UTF-8, and was read as {encoding}");
                let note = Diagnostic::note("assumed-encoding", Span::new(file, at, at), message);
                Some(note.help("if its letters look wrong, save it as UTF-8"))
            }
            Self::Failed { at, reason } => {
                Some(Diagnostic::error("encoding", Span::new(file, at, at), reason).help("save the file as UTF-8"))
            }
        }
    }
}
