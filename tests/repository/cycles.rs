//! No files or folders that lie side by side under `src/` use each other in a cycle. Tests do not count.

use std::collections::BTreeMap;

use cep_planner::drl::{is_identifier, words};
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

use crate::{files, read};

/// Such as `src`, `drl`, `parser`.
type Path = Vec<String>;

/// The paths in a file's code, as written. Each leaf of `a::{b, c::d}` is one.
fn paths(text: &str) -> Vec<Path> {
    // The lexer of Java would take a lifetime for the start of a text.
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().replace("'\"'", "").replace('\'', " ");
    let (mut found, mut prefixes, mut previous) = (vec![Path::new()], Vec::new(), "");
    for word in words(&code) {
        match (std::mem::replace(&mut previous, word), word) {
            (_, "::") => {}
            ("::", "{") => prefixes.extend(found.pop()),
            ("::", _) => found.last_mut().unwrap().push(word.to_owned()),
            (_, "}") => _ = prefixes.pop(),
            _ => found.push(prefixes.last().into_iter().flatten().cloned().chain([word.to_owned()]).collect()),
        }
    }
    found.into_iter().filter(|path| path.len() > 1 && path.iter().all(|step| is_identifier(step))).collect()
}

/// The path from `src` on, taking one without `crate` or `super` to begin with a child of the module.
fn absolute(module: &[String], path: &[String], roots: &[Path]) -> Path {
    let root = roots.iter().filter(|root| module.starts_with(root)).max().unwrap();
    path.iter().fold(module.to_vec(), |above, step| match step.as_str() {
        "cep_planner" => above[..1].to_vec(),
        "crate" => root.clone(),
        "super" => above[..above.len() - 1].to_vec(),
        "self" => above,
        _ => [above, vec![step.clone()]].concat(),
    })
}

/// Each cycle among the modules of these files, which are given with their texts.
fn cycles(sources: &[(String, String)]) -> Vec<String> {
    let module = |file: &str| -> Path {
        let steps = file.trim_end_matches(".rs").split('/');
        steps.filter(|step| !matches!(*step, "mod" | "lib" | "main")).map(String::from).collect()
    };
    let roots = sources.iter().filter(|(file, _)| file.ends_with("/lib.rs") || file.ends_with("/main.rs"));
    let roots: Vec<Path> = roots.map(|(file, _)| module(file)).collect();
    let named = |(file, text): &(String, String)| {
        (module(file), paths(text).iter().map(|path| absolute(&module(file), path, &roots)).collect())
    };
    let named: BTreeMap<Path, Vec<Path>> = sources.iter().map(named).collect();
    let mut graph = DiGraph::<&[String], ()>::new();
    let nodes: BTreeMap<&[String], _> = named.keys().map(|module| (&module[..], graph.add_node(module))).collect();
    for (user, path) in named.iter().flat_map(|(user, paths)| paths.iter().map(move |path| (user, path))) {
        let shared = user.iter().zip(path).take_while(|(one, other)| one == other).count();
        let (Some(own), Some(name)) = (user.get(..=shared), path.get(shared)) else { continue };
        // A name that the common parent only imports belongs to the child that it comes from.
        let imports = named.get(&user[..shared]).into_iter().flatten().filter(|import| import.last() == Some(name));
        let mut targets = [path].into_iter().chain(imports).filter_map(|path| path.get(..=shared));
        let sibling = targets.find(|target| target.starts_with(&user[..shared]) && named.contains_key(*target));
        graph.extend_with_edges(sibling.and_then(|sibling| Some((*nodes.get(own)?, nodes[sibling]))));
    }
    let cycles = tarjan_scc(&graph).into_iter().filter(|cycle| cycle.len() > 1);
    cycles.map(|cycle| Vec::from_iter(cycle.iter().map(|&node| graph[node].join("/"))).join(", ")).collect()
}

#[test]
fn no_modules_are_in_a_cycle() {
    let is_code = |file: &String| file.ends_with(".rs") && !file.contains("/tests");
    let sources = files("src").into_iter().filter(is_code).map(|file| (file.clone(), read(&file)));
    assert_eq!(cycles(&Vec::from_iter(sources)), [""; 0]);
}

#[test]
fn a_cycle_is_found_however_it_is_spelt() {
    let count = |text| {
        let sources = [("src/lib.rs", "pub use a::{A, Z};"), ("src/a.rs", "use super::b::B;"), ("src/b/mod.rs", "")];
        let sources = sources.into_iter().chain([("src/b/c.rs", text)]);
        cycles(&Vec::from_iter(sources.map(|(file, text)| (file.to_owned(), text.to_owned())))).len()
    };
    assert_eq!(
        ["use crate::{x::{Y}, a::A};", "fn f<'t>(_: &'t super::super::a::A) {}", "use crate::A;"].map(count),
        [1; 3]
    );
    assert_eq!(["use crate::{x, y};", "// crate::a::A"].map(count), [0; 2]);
}
