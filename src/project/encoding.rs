//! From bytes to text: in UTF-8, or as a byte-order mark says, or in the encoding that the user names.

use std::fmt;
use std::str::FromStr;

use encoding_rs::{DecoderResult, UTF_8};
use serde::{Deserialize, Deserializer, Serialize};

use crate::diagnostic::nearest;

/// The runtime reads the same table, so that a label means the same there.
const TABLE: &str =
    include_str!("../../assets/runtime/core/src/main/resources/cepplanner/runtime/formats/encodings.txt");

/// Stands for bytes that do not fit. Unlike U+FFFD, no real text holds it.
pub const MISFIT: char = '\u{ffff}';

/// It holds only its name, so that the page can pass it on without the tables of a decoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Encoding(&'static str);

impl Encoding {
    pub const UTF_8: Self = Self("utf-8");

    /// Each with its labels.
    pub fn all() -> impl Iterator<Item = (Self, Vec<&'static str>)> {
        let rows = TABLE.lines().filter(|line| !line.starts_with('#'));
        rows.map(|row| Vec::from_iter(row.split(' ').skip(1))).map(|labels| (Self(labels[0]), labels))
    }

    fn tables(self) -> &'static encoding_rs::Encoding {
        encoding_rs::Encoding::for_label(self.0.as_bytes()).expect("the table has the standard's labels only")
    }
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let label = written.trim().to_ascii_lowercase();
        let found = Self::all().find(|(_, labels)| labels.contains(&label.as_str()));
        found.map(|(encoding, _)| encoding).ok_or_else(|| {
            let hint = match nearest(&label, Self::all().flat_map(|(_, labels)| labels)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "names are like utf-8, windows-1250, iso-8859-2 or shift_jis".to_owned(),
            };
            format!("`{written}` is not a known encoding; {hint}")
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0)
    }
}

impl<'de> Deserialize<'de> for Encoding {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
    }
}

pub struct Decoder(encoding_rs::Decoder);

impl Decoder {
    pub fn new(named: Option<Encoding>) -> Self {
        Self(named.map_or(UTF_8, Encoding::tables).new_decoder())
    }

    /// Of the encoding in use, which a byte-order mark may have changed.
    pub fn name(&self) -> &'static str {
        self.0.encoding().name()
    }

    pub(super) fn is_unicode(&self) -> bool {
        self.0.encoding().output_encoding() == UTF_8
    }

    /// Adds to `text`, with [`MISFIT`] for what does not fit, and says whether all did.
    pub fn push(&mut self, mut bytes: &[u8], is_last: bool, text: &mut String) -> bool {
        let (start, mut fits) = (text.len(), true);
        loop {
            text.reserve(bytes.len() + 16);
            let (result, read) = self.0.decode_to_string_without_replacement(bytes, text, is_last);
            bytes = &bytes[read..];
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => {
                    text.push(MISFIT);
                    fits = false;
                }
            }
        }
        // Decoders give controls or private characters, and not all the same ones, for bytes that a code page lacks.
        let is_unassigned = |character| matches!(character, '\u{80}'..='\u{9f}' | '\u{e000}'..='\u{f8ff}');
        if !self.is_unicode() && text[start..].contains(is_unassigned) {
            let marked = text.split_off(start).replace(is_unassigned, MISFIT.encode_utf8(&mut [0; 3]));
            text.push_str(&marked);
            fits = false;
        }
        fits
    }

    /// Whether the bytes of this text are valid UTF-8 too, and would then mean something else.
    pub fn has_two_readings(&self, text: &str) -> bool {
        !self.is_unicode() && !text.is_ascii() && str::from_utf8(&self.0.encoding().encode(text).0).is_ok()
    }
}
