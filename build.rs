//! Tells Cargo which folders `include_dir!` embeds.

fn main() {
    for folder in ["assets/runtime/src/main", "assets/examples"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
