//! The web worker that plans for the page.

fn main() {
    cep_planner::app::start_worker();
}
