//! What the web page and its worker share. Each is a binary of its own: `page/main.rs` and `worker/main.rs`.
//!
//! The page holds the user's files and draws; the worker runs the same stages as the command line. They share nothing
//! but the messages of [`protocol`], so no project, however large, is read or planned on the page's thread.

pub mod protocol;
