//! How large a project may be. Each limit is tested before the work that it bounds.

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

const MB: u64 = 1 << 20;

/// Of the files in a folder or a zip, whether they are read or not.
pub const MOST_FILES: usize = 100_000;
pub const LONGEST_PATH: usize = 1000;
/// One file of rules, Java, XML or JSON.
pub const LARGEST_TEXT: u64 = 128 * MB;
pub const MOST_TEXT: u64 = 256 * MB;
/// All that is read or unpacked, jars too.
pub const LARGEST_PROJECT: u64 = 512 * MB;
/// Of a file that only its contents can make a part of the project: JSON with the paper's keys, or a plain workbook.
pub const LARGEST_STRAY: u64 = 16 * MB;
/// The list of files at the end of a zip.
pub const LARGEST_ZIP_DIRECTORY: u64 = 32 * MB;
/// Of rules, Java and XML. Programs write JSON on one line, so that may be as long as its file.
pub const LONGEST_LINE: u64 = 4 * MB;
/// Of JSON and XML, whose parsers call themselves for each level.
pub const DEEPEST: usize = 100;
/// The XML parser compares each with all the others.
pub const MOST_ATTRIBUTES: usize = 100;
pub const MOST_JSON_VALUES: usize = 10_000_000;

/// Of a decision table, in all its sheets.
pub const MOST_CELLS: usize = 2_000_000;
/// One class in a jar.
pub const LARGEST_CLASS: u64 = 16 * MB;

pub const MOST_RULES: usize = 1_000_000;
pub const MOST_STREAMS: usize = 100_000;
pub const MOST_MACHINES: usize = 10_000;
pub const MOST_CORES: usize = 1024;
/// Of one topic.
pub const MOST_PARTITIONS: usize = 100_000;
/// Of those that `cluster.json` lists.
pub const MOST_HANDLERS: usize = 100_000;
pub const MOST_MODULES: usize = 1000;
/// Each is analysed and compiled on its own.
pub const MOST_BASES: usize = 1000;

/// Rounded up, so that a size past a limit never reads like the limit.
pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", bytes.div_ceil(MB))
}

pub fn check_text_size(name: &str, bytes: u64) -> Result<(), String> {
    if bytes <= LARGEST_TEXT {
        return Ok(());
    }
    let (size, most) = (megabytes(bytes), megabytes(LARGEST_TEXT));
    Err(format!("{name} has {size}, but a file of rules, Java or settings can have {most}"))
}

pub fn check_file_count(count: u64) -> Result<(), String> {
    if count <= MOST_FILES as u64 {
        return Ok(());
    }
    Err(format!("there are more than {MOST_FILES} files; choose just the project's own folder"))
}

pub fn too_many(span: impl Into<Option<Span>>, most: usize, what: &str) -> Diagnostic {
    Diagnostic::error("too-large", span, format!("there can be at most {most} {what}"))
}

/// Each with its offset.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)))
}

pub(super) fn check_lines(file: FileId, text: &str) -> Option<Diagnostic> {
    let (at, line) = lines(text).find(|(_, line)| line.len() as u64 > LONGEST_LINE)?;
    let message = format!("this line has {}, but can have {}", megabytes(line.len() as u64), megabytes(LONGEST_LINE));
    Some(Diagnostic::error("too-large", Span::new(file, at, at), message).help("break it into lines"))
}

/// The offsets of the lines that begin a rule, which are found far sooner than the rules are parsed.
pub(super) fn rule_starts(text: &str) -> impl Iterator<Item = usize> {
    let begins_rule = |line: &str| match line.trim_ascii_start().as_bytes() {
        [b'r' | b'R', b'u', b'l', b'e', b' ' | b'\t' | b'"', rest @ ..] => !rest.starts_with(b"="),
        _ => false,
    };
    lines(text).filter(move |(_, line)| begins_rule(line)).map(|(at, _)| at)
}
