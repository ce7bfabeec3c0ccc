//! The web page, which Trunk builds from `index.html`.

fn main() {
    cep_planner::app::start_page();
}
