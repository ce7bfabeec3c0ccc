//! The web page, which Trunk builds from `index.html`.

mod glue;
mod hooks;
mod intake;
mod link;
mod run;
mod shelf;
mod state;
mod view;
mod watcher;

fn main() {
    yew::set_custom_panic_hook(Box::new(|panic| glue::crashed(&panic.to_string())));
    let root = gloo::utils::document().get_element_by_id("page").expect("index.html has an element for the page");
    yew::Renderer::<view::Page>::with_root(root).render();
}
