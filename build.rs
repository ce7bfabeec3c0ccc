//! Tells Cargo which folders `include_dir!` embeds.

fn main() {
    for folder in [
        "assets/runtime/api/src/main",
        "assets/runtime/core/src/main",
        "assets/runtime/storm/src/main",
        "assets/runtime/flink/src/main",
        "assets/examples",
    ] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
