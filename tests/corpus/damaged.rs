//! Each reader on seeded mutations of this repository's projects. `fuzz/` does the same for longer, guided by coverage.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use cep_planner::analyse::Analysis;
use cep_planner::project::{Files, Project};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::readers::{Reach, Reader};

#[rustfmt::skip]
const PIECES: [&str; 22] = [
    "(", ")", "\"", "/*", " end ", " then ", "é", "\nRule 1 when ", "++", "->", "<", "\\", "@", " rule ", ",", ";", "\r",
    "-", "0", "e999", "99999999999999999999", "../",
];

/// Cuts, repeats, replaces or borrows a piece.
fn mutate(input: &mut Vec<u8>, donor: &[u8], chance: &mut Pcg64) {
    let range = |bytes: &[u8], chance: &mut Pcg64| {
        let from = chance.random_range(0..=bytes.len());
        let longest = if chance.random() { 2 } else { 30 };
        from..bytes.len().min(from + chance.random_range(0..longest))
    };
    let place = range(input, chance);
    let piece = match chance.random_range(0..5) {
        0 => Vec::new(),
        1 => input[place.clone()].repeat(chance.random_range(2..40)),
        2 => donor[range(donor, chance)].to_vec(),
        3 => vec![chance.random()],
        _ => PIECES.choose(chance).unwrap().as_bytes().to_vec(),
    };
    input.splice(place, piece);
}

/// Some mutants must be refused, and some must get as far as `goal`: otherwise little is tested.
fn damage(reader: Reader, seeds: &[Vec<u8>], rounds: usize, goal: Reach) {
    let (mut chance, mut refused, mut passed) = (Pcg64::seed_from_u64(1), 0, 0);
    for round in 0..rounds {
        let mut input = seeds[round % seeds.len()].clone();
        for _ in 0..chance.random_range(1..3) {
            mutate(&mut input, seeds.choose(&mut chance).unwrap(), &mut chance);
        }
        let outcome = catch_unwind(|| reader.read(&input));
        let outcome = outcome.unwrap_or_else(|_| panic!("round {round}:\n{}", String::from_utf8_lossy(&input)));
        if round % 10 == 0 {
            assert_eq!(reader.read(&input), outcome, "round {round} gives another result the second time");
        }
        refused += usize::from(outcome.reach == Reach::Refused);
        passed += usize::from(outcome.reach >= goal);
    }
    assert!(refused.min(passed) >= rounds / 25, "of {rounds}, {refused} were refused and {passed} passed");
}

fn own(reader: Reader, rounds: usize, goal: Reach) {
    damage(reader, &reader.seeds(Path::new(env!("CARGO_MANIFEST_DIR"))), rounds, goal);
}

#[test]
fn drl() {
    own(Reader::Drl, 300, Reach::Bundled);
}

#[test]
fn shorthand() {
    own(Reader::Shorthand, 75, Reach::Bundled);
}

#[test]
fn java() {
    own(Reader::Java, 50, Reach::Bundled);
}

#[test]
fn json() {
    own(Reader::Json, 150, Reach::Bundled);
}

#[test]
fn samples() {
    own(Reader::Sample, 200, Reach::Read);
}

#[test]
fn zips() {
    own(Reader::Zip, 150, Reach::Read);
}

#[test]
fn a_dollar_sign_in_a_class_becomes_a_dot_only_between_two_names() {
    for (written, meant) in
        [("A$B", "A.B"), ("A$", "A$"), ("$A", "$A"), ("A$$B", "A$$B"), ("A$1", "A$1"), ("p.$A", "p.$A")]
    {
        let data = format!(r#"{{"streams": [{{"name": "S", "fields": {{"time": "long", "f": "{written}"}}}}]}}"#);
        let input = format!("rule r when S() then end\n-- data.json --\n{data}");
        assert_eq!(Reader::Drl.read(input.as_bytes()).reach, Reach::Bundled, "{written}");
        let analysis = Analysis::of(&Project::read(&Files::from([("data.json".to_owned(), data.into())])));
        let (types, stream) = (&analysis.bases[0].types, &analysis.streams.list[0]);
        assert_eq!(types[types.field(stream.facts.class, "f").unwrap().class].name, meant);
    }
}

#[test]
fn the_written_seeds_are_sound_projects() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus/seeds")).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        let (about, files) = text.split_once('\n').unwrap();
        let (reader, goal) =
            if files.contains(".drl --") { (Reader::Drl, Reach::Bundled) } else { (Reader::Sample, Reach::Read) };
        let outcome = reader.read(files.as_bytes());
        assert_eq!(outcome.reach, goal, "{about}\n{}", outcome.text);
    }
}

#[test]
#[ignore = "needs the folder that CEP_SHARED names"]
fn shared_corpus() {
    let entries = walkdir::WalkDir::new(crate::common::shared("corpus")).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension() == Some("drl".as_ref()));
    damage(Reader::Drl, &paths.map(|path| fs::read(path).unwrap()).collect::<Vec<_>>(), 1000, Reach::Read);
}
