//! A checksum at the end of a file that we write, by which it is later known to be ours and unedited.

use xxhash_rust::xxh3::xxh3_64;

const DIGITS: usize = 16;

#[derive(Clone, Copy)]
pub enum Seal {
    Json,
    Svg,
    Zip,
}

impl Seal {
    /// The end of a file without a seal, and what stands before and after the checksum in its place.
    fn parts(self) -> [&'static [u8]; 3] {
        match self {
            Self::Json => [b"\n}\n", b",\n  \"checksum\": \"", b"\"\n}\n"],
            Self::Svg => [b"</svg>\n", b"<metadata data-checksum=\"", b"\"/></svg>\n"],
            // A zip ends with the length of its comment, and the comment.
            Self::Zip => [b"\0\0", b"\x19\0checksum ", b""],
        }
    }

    pub fn bytes(self, mut file: Vec<u8>) -> Vec<u8> {
        let [end, before, after] = self.parts();
        debug_assert!(file.ends_with(end));
        file.truncate(file.len() - end.len());
        let checksum = checksum(&file);
        file.extend([before, checksum.as_bytes(), after].concat());
        file
    }

    pub fn text(self, file: String) -> String {
        String::from_utf8(self.bytes(file.into_bytes())).expect("a seal is ASCII in the place of ASCII")
    }

    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "the page writes over no files"))]
    pub fn is_intact(self, file: &[u8]) -> bool {
        // Git changes line ends on Windows, which is no edit.
        let file: Vec<u8> = file.iter().copied().filter(|&byte| byte != b'\r' || matches!(self, Self::Zip)).collect();
        let [_, before, after] = self.parts();
        let parts = file.strip_suffix(after).and_then(|rest| rest.split_last_chunk::<DIGITS>());
        parts.is_some_and(|(rest, stated)| {
            rest.strip_suffix(before).is_some_and(|body| checksum(body).as_bytes() == stated)
        })
    }
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:0DIGITS$x}", xxh3_64(bytes))
}
