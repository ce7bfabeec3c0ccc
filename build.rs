//! `include_dir!` cannot tell Cargo which folders it embeds.

fn main() {
    for folder in ["assets/runtime/src/main", "assets/examples"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
