//! The Java runtime as a bundle carries it: the sources and poms of `assets/runtime`, without the tests.

use include_dir::{Dir, include_dir};

use super::target::Translator;
use crate::project::Files;

static SOURCES: [(&str, Dir); 4] = [
    ("api", include_dir!("$CARGO_MANIFEST_DIR/assets/runtime/api/src/main")),
    ("core", include_dir!("$CARGO_MANIFEST_DIR/assets/runtime/core/src/main")),
    ("storm", include_dir!("$CARGO_MANIFEST_DIR/assets/runtime/storm/src/main")),
    ("flink", include_dir!("$CARGO_MANIFEST_DIR/assets/runtime/flink/src/main")),
];

const CORE_POM: &str = include_str!("../../assets/runtime/core/pom.xml");

/// Those of every engine, by their paths in a bundle.
pub fn sources() -> Files {
    let (mut files, mut folders) = (Files::new(), Vec::from_iter(SOURCES.iter().map(|(name, top)| (name, top))));
    while let Some((module, folder)) = folders.pop() {
        folders.extend(folder.dirs().map(|inner| (module, inner)));
        for file in folder.files() {
            let path = file.path().to_string_lossy().replace('\\', "/");
            files.insert(format!("runtime/{module}/src/main/{path}"), file.contents().to_vec());
        }
    }
    files
}

/// The modules that this engine needs, each with its pom and its share of `sources`.
pub fn modules(engine: &Translator, mut sources: Files) -> Files {
    let poms =
        [("api", include_str!("../../assets/runtime/api/pom.xml")), ("core", CORE_POM), (engine.adapter, engine.pom)];
    sources.retain(|path, _| poms.iter().any(|(module, _)| path.split('/').nth(1) == Some(module)));
    sources.extend(poms.map(|(module, pom)| (format!("runtime/{module}/pom.xml"), pom.into())));
    sources.insert("runtime/pom.xml".to_owned(), include_str!("../../assets/runtime/pom.xml").into());
    sources
}

/// The contents of each `<dependency>` on a library, which the user's module must repeat. Maven does not pass on what
/// the engine provides, and of two versions it takes the nearer, which would otherwise be that of a user's library.
pub fn libraries(engine: &Translator) -> Vec<&'static str> {
    let of = |pom: &'static str| pom.split("<dependency>").filter_map(|rest| Some(rest.split_once("</dependency>")?.0));
    // What the core takes as provided, it needs only to compile, or gets from the engine.
    let of_core = of(CORE_POM).filter(|library| !library.contains("<scope>provided<"));
    of(engine.pom).chain(of_core).filter(|library| !library.contains("<groupId>cepplanner<")).collect()
}
