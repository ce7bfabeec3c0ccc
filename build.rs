//! Tells Cargo which folders `include_dir!` embeds, and names the page's build.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

const EMBEDDED: [&str; 2] = ["assets/runtime/src/main", "assets/examples"];

fn main() -> io::Result<()> {
    for folder in EMBEDDED {
        println!("cargo::rerun-if-changed={folder}");
    }
    // The worker's files have fixed names, so a cache could pair it with the page of another build.
    if env::var_os("CARGO_FEATURE_PAGE").is_some() {
        let mut hasher = DefaultHasher::new();
        for path in ["Cargo.lock", "src", "assets/bundle"].into_iter().chain(EMBEDDED) {
            println!("cargo::rerun-if-changed={path}");
            digest(Path::new(path), &mut hasher)?;
        }
        println!("cargo::rustc-env=CEP_BUILD_ID={:016x}", hasher.finish());
    }
    Ok(())
}

fn digest(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        (path, fs::read(path)?).hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    // Editors keep hidden files and dangling links beside the sources.
    entries.retain(|entry| entry.exists() && entry.file_name().is_some_and(|name| name.as_encoded_bytes()[0] != b'.'));
    entries.iter().try_for_each(|entry| digest(entry, hasher))
}
