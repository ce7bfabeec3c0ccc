//! Makes a libFuzzer target of each reader that the property tests exercise.

#[path = "../tests/corpus/readers/mod.rs"]
pub mod readers;

use std::path::Path;
use std::{env, fs};

/// Writes the reader's seeds into the folder that `CEP_SEEDS` names, before libFuzzer reads its corpus.
pub fn sow(reader: readers::Reader) {
    let Some(folder) = env::var_os("CEP_SEEDS") else { return };
    for (index, seed) in reader.seeds(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).iter().enumerate() {
        fs::write(Path::new(&folder).join(format!("seed-{index}")), seed).expect("CEP_SEEDS must name a folder");
    }
}

#[macro_export]
macro_rules! target {
    ($reader:ident) => {
        libfuzzer_sys::fuzz_target!(init: $crate::sow($crate::readers::Reader::$reader), |input: &[u8]| {
            $crate::readers::Reader::$reader.read(input);
        });
    };
}
