//! Tells Cargo which folders `include_dir!` embeds.

fn main() {
    println!("cargo::rerun-if-changed=assets/examples");
    for module in ["api", "core", "storm", "flink"] {
        println!("cargo::rerun-if-changed=assets/runtime/{module}/src/main");
    }
}
