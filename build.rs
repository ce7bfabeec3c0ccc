//! Tells Cargo which folders `include_dir!` embeds, and how to link the page's worker.

fn main() {
    println!("cargo::rerun-if-changed=assets/examples");
    for module in ["api", "core", "storm", "flink"] {
        println!("cargo::rerun-if-changed=assets/runtime/{module}/src/main");
    }
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        // `assets/page/build/split.js` reads them.
        println!("cargo::rustc-link-arg-bin=worker=--emit-relocs");
    }
}
