//! The web page and its worker.
//!
//! The page holds the user's texts and draws; the worker runs the same stages as the command line. They share nothing
//! but the messages of [`protocol`], so no project, however large, is read or planned on the page's thread.

mod link;
mod protocol;
mod state;
mod view;
mod worker;

pub use worker::start as start_worker;

pub fn start_page() {
    let root = gloo::utils::document().get_element_by_id("page").expect("index.html has an element for the page");
    yew::Renderer::<view::Page>::with_root(root).render();
}
