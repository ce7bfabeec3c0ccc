//! What `cargo install` needs and gives. `./dev try-install` does it for real.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::common::{planner, repository, run};
use crate::{between, files, read};

/// What the macros in a source file put into the program.
fn embedded_by(source: &str) -> Vec<String> {
    let (text, root) = (read(source), repository("").canonicalize().unwrap());
    let folders = between(&text, "include_dir!(\"$CARGO_MANIFEST_DIR/", '"').flat_map(files);
    let resolved = |path| {
        let path = repository(source).with_file_name(path).canonicalize().unwrap();
        path.strip_prefix(&root).unwrap().display().to_string()
    };
    let single = between(&text, "include_str!(\"", '"').chain(between(&text, "include_bytes!(\"", '"'));
    folders.chain(single.map(resolved)).collect()
}

#[test]
fn the_package_holds_all_that_the_program_is_built_from_and_no_more() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository("")).args(["package", "--list", "--allow-dirty", "--offline"]);
    let listed = run(&mut cargo).succeeds().stdout;
    let listed: BTreeSet<String> = listed.lines().map(str::to_owned).collect();

    let mut needed = BTreeSet::from_iter(files("src"));
    needed.extend(files("src").iter().filter(|path| path.ends_with(".rs")).flat_map(|path| embedded_by(path)));
    assert!(
        needed.contains("assets/runtime/core/src/main/resources/log4j2.xml"),
        "the embedded folders were not found"
    );
    needed.extend(between(&read("askama.toml"), "[\"", '"').flat_map(files));
    needed.extend(["Cargo.lock", "Cargo.toml", "LICENSE", "README.md", "askama.toml", "build.rs"].map(String::from));
    let odd: Vec<_> = listed.symmetric_difference(&needed).collect();
    let odd: Vec<_> =
        odd.iter().filter(|path| !["Cargo.toml.orig", ".cargo_vcs_info.json"].contains(&&path[..])).collect();
    assert!(odd.is_empty(), "`include` in Cargo.toml lacks, or should not have: {odd:?}");
}

/// With two in sight, `cargo install --git` asks which is meant. It does not look into hidden folders.
#[test]
fn a_clone_shows_cargo_one_package() {
    let is_passed_over = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0 && (name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let entries = walkdir::WalkDir::new(repository("")).into_iter().filter_entry(|entry| !is_passed_over(entry));
    let manifests = entries.flatten().filter(|entry| entry.file_name() == "Cargo.toml");
    assert_eq!(manifests.map(walkdir::DirEntry::into_path).collect::<Vec<_>>(), [repository("Cargo.toml")]);
}

#[test]
fn the_program_tells_its_version() {
    let version = run(planner().arg("--version")).succeeds().stdout;
    assert_eq!(version, concat!("cep-planner ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn bash_completes_commands_flags_and_values() {
    // As Bash does at a Tab: it calls the function that the script has registered.
    const PRESS_TAB: &str = r#"source <("$0" completions bash)
        read -r -a registered < <(complete -p cep-planner)
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        "${registered[-2]}" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}""#;
    let program = Path::new(env!("CARGO_BIN_EXE_cep-planner"));
    for (typed, offered) in [("bu", "bundle"), ("plan --stra", "--strategy"), ("bundle . --target f", "flink")] {
        let mut bash = Command::new("bash");
        bash.args(["-c", PRESS_TAB]).arg(program).arg("cep-planner").args(typed.split(' '));
        assert_eq!(run(&mut bash).succeeds().stdout.trim_end(), offered, "after `{typed}`");
    }
}
