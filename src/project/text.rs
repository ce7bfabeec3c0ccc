//! From the bytes of a file to its text.

use std::borrow::Cow;

use unicode_normalization::char::compose;

use super::encoding::{Decoder, Encoding, MISFIT};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

pub struct Text {
    /// With plain line ends, and without a byte-order mark, which Drools would reject.
    pub text: String,
    /// With one, the text is good only for showing the place.
    pub fault: Option<Fault>,
}

pub struct Fault {
    /// The offset in the text of the first character in question.
    pub at: usize,
    pub reason: String,
    /// The file is valid UTF-8, though another encoding is named.
    is_utf8: bool,
}

pub fn decode(bytes: &[u8], named: Option<Encoding>) -> Text {
    let (text, name, fits, is_utf8) = match (str::from_utf8(bytes), named) {
        // The page fetches the decoders only when it needs them.
        (Ok(text), None) => (Cow::from(text), "UTF-8", true, false),
        (as_utf8, _) => {
            let (mut decoder, mut text) = (Decoder::new(named), String::new());
            let fits = decoder.push(bytes, true, &mut text);
            (text.into(), decoder.name(), fits, !bytes.is_ascii() && !decoder.is_unicode() && as_utf8.is_ok())
        }
    };
    let mut text = text.trim_start_matches('\u{feff}').to_owned();
    // The last is what joining files leaves.
    for line_end in ["\r\n", "\r", "\n\u{feff}"] {
        if line_end.chars().last().is_some_and(|last| text.contains(last)) {
            text = text.replace(line_end, "\n");
        }
    }
    let (at, reason) = match text.find('\0') {
        Some(at) => (Some(at), "this is not a text file, or is UTF-16 without a byte-order mark".to_owned()),
        None if is_utf8 => {
            (text.find(|one: char| !one.is_ascii()), format!("this file is valid UTF-8, but is said to be {name}"))
        }
        None if !fits => (text.find(MISFIT), format!("this character is not {name}")),
        None => return Text { text, fault: None },
    };
    Text { text: text.replace(MISFIT, "\u{fffd}"), fault: at.map(|at| Fault { at, reason, is_utf8 }) }
}

/// For a file that is not the project's, and so has no encoding to name. The error is a sentence for the user.
pub fn decode_whole(path: &str, bytes: &[u8]) -> Result<String, String> {
    let Text { text, fault } = decode(bytes, None);
    let Some(Fault { at, reason, .. }) = fault else { return Ok(text) };
    Err(format!("in {path}:{}, {reason}; save the file as UTF-8", 1 + text[..at].matches('\n').count()))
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

impl Fault {
    pub(super) fn diagnostic(self, file: FileId, remedy: Remedy) -> Diagnostic {
        let help = match remedy {
            _ if self.is_utf8 => {
                r#"if only the events are not UTF-8, say `"encoding": {"events": …}` in data.json; or save all the project's files as UTF-8"#
            }
            Remedy::Key => {
                r#"save the file as UTF-8, or name its encoding, such as `--encoding windows-1250` or `"encoding": "windows-1250"` in data.json"#
            }
            Remedy::Flag => "save the file as UTF-8, or name its encoding, such as `--encoding windows-1250`",
            Remedy::Saving => "save the file as UTF-8",
        };
        Diagnostic::error("encoding", Span::new(file, self.at, self.at), self.reason).help(help)
    }
}

/// What can name a file's encoding.
#[derive(Clone, Copy)]
pub(super) enum Remedy {
    /// `data.json`, or the flag.
    Key,
    Flag,
    /// Nothing, since only programs write it.
    Saving,
}
