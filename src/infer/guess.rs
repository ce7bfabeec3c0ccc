//! The stream of a file that is not named after one, by its columns, as the runtime's `StreamGuess` finds it.

use std::collections::BTreeSet;

use super::header::{loose, without_unit};
use super::known::Known;
use super::layout::STREAM;
use super::shape::Shape;

struct Fit<'k> {
    stream: &'k str,
    /// The fields that have a column, apart from the time.
    matched: BTreeSet<String>,
    /// The file's name has the stream's in it.
    is_hinted: bool,
}

fn fit<'k>(stream: &'k str, shape: &Shape, titles: &BTreeSet<String>, stem: &str) -> Option<Fit<'k>> {
    let fields =
        Vec::from_iter(shape.fields.keys().filter(|path| !path.contains('.') && Some(*path) != shape.time.as_ref()));
    let names = fields
        .iter()
        .filter_map(|path| shape.titles_of(path).into_iter().map(loose).find(|name| titles.contains(name)));
    let (matched, is_hinted) = (BTreeSet::from_iter(names), stem.contains(&loose(stream)));
    // Where the sample has to say what the fields are, only the name can tell.
    let fits = 2 * matched.len() > fields.len() || (is_hinted && (!matched.is_empty() || shape.fields.is_empty()));
    fits.then_some(Fit { stream, matched, is_hinted })
}

/// `rows` are those that may be the header, and `may_be_wide` says whether a column can be a stream's. Several streams
/// are given if they fit alike.
pub fn streams<'k>(known: &'k Known, stem: &str, rows: &[Vec<String>], may_be_wide: bool) -> Vec<&'k str> {
    let (stem, mut best) = (loose(stem), (0, Vec::new()));
    for row in rows {
        let first_part = |title: &String| loose(without_unit(title).split('.').next().unwrap_or_default());
        let titles: BTreeSet<String> = row.iter().map(first_part).collect();
        if titles.contains(STREAM) {
            return Vec::new();
        }
        let readable = || known.streams.iter().filter(|(name, _)| !known.decoded.contains(*name));
        let mut fits: Vec<Fit> = readable().filter_map(|(name, shape)| fit(name, shape, &titles, &stem)).collect();
        let most = fits.iter().map(|fit| fit.matched.len()).max().unwrap_or(0);
        let hinted = fits.iter().filter(|fit| fit.is_hinted && 2 * fit.matched.len() >= most);
        let longest = hinted.map(|fit| loose(fit.stream).len()).max();
        let own_column = |(name, shape): &(&String, &Shape)| {
            shape.column.iter().chain([*name]).any(|own| titles.contains(&loose(without_unit(own))))
        };
        let wide = if may_be_wide { readable().filter(own_column).count() } else { 0 };
        let score = most + usize::from(longest.is_some());
        if score <= wide.max(best.0) {
            continue;
        }
        let sets: Vec<BTreeSet<String>> = fits.iter().map(|fit| fit.matched.clone()).collect();
        fits.retain(|fit| match longest {
            Some(length) => fit.is_hinted && 2 * fit.matched.len() >= most && loose(fit.stream).len() == length,
            None => sets.iter().all(|other| other.len() == fit.matched.len() || !other.is_superset(&fit.matched)),
        });
        best = (score, fits.into_iter().map(|fit| fit.stream).collect());
    }
    best.1
}
