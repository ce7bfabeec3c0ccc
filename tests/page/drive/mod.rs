//! Drives the built site in real Chromium, as a user would. The browser benchmark uses it too.

#![allow(dead_code, reason = "the tests and the benchmark each use their own part")]

mod chromium;
mod site;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use chromium::Chromium;
use fantoccini::Locator;
use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::elements::Element;
use serde_json::{Value, json};
pub use site::Site;

/// Only so that a test that will never pass ends; no test depends on being faster.
const PATIENCE: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(50);

/// A panic in the page reaches the window as an error.
const WATCH_FAULTS: &str = "window.faults = [];
    for (const kind of ['error', 'unhandledrejection', 'securitypolicyviolation'])
        addEventListener(kind, event => faults.push(`${kind}: ${event.message ?? event.reason ?? event.blockedURI}`));";

pub struct Page {
    chromium: Chromium,
    pub site: Site,
}

impl Page {
    /// Once its first example is planned.
    pub fn open() -> Self {
        let page = Self::load(Site::serve(|_, bytes| bytes));
        page.reaches("planned");
        page
    }

    pub fn load(site: Site) -> Self {
        let page = Self { chromium: Chromium::start(), site };
        page.chromium.ask(page.chromium.client.goto(&page.site.url));
        page.script(WATCH_FAULTS, &[]);
        page
    }

    pub fn script(&self, script: &str, arguments: &[Value]) -> Value {
        self.chromium.ask(self.chromium.client.execute(script, arguments.to_vec()))
    }

    #[track_caller]
    fn until<T>(&self, what: &str, mut look: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look() {
                return found;
            }
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}; the page says {:?}", self.texts("#status"));
            std::thread::sleep(POLL);
        }
    }

    #[track_caller]
    pub fn wait_for(&self, selector: &str) {
        self.until(selector, || self.has(selector).then_some(()));
    }

    /// Waits until the planner rests, and expects it to rest in this state.
    #[track_caller]
    pub fn reaches(&self, state: &str) {
        let rests = |state: &String| ["planned", "cancelled", "refused", "failed"].contains(&state.as_str());
        let reached = self.until(state, || self.attributes("#status", "data-state").pop().filter(rests));
        assert_eq!(reached, state, "{:?}", self.texts("#status, #messages li"));
        assert_eq!(self.script("return faults", &[]), json!([]));
    }

    fn each(&self, selector: &str, expression: &str) -> Vec<String> {
        let script = format!("return [...document.querySelectorAll(arguments[0])].map(element => {expression})");
        serde_json::from_value(self.script(&script, &[selector.into()])).unwrap()
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.each(selector, "element.textContent")
    }

    pub fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        self.each(selector, &format!("element.getAttribute('{name}')"))
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).into_iter().next().unwrap_or_else(|| panic!("the page has no {selector}"))
    }

    pub fn value(&self, selector: &str) -> String {
        self.each(selector, "element.value").concat()
    }

    pub fn has(&self, selector: &str) -> bool {
        !self.each(selector, "''").is_empty()
    }

    /// In the middle of the window, clear of the header.
    #[track_caller]
    fn find(&self, selector: &str) -> Element {
        self.wait_for(selector);
        self.script("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", &[selector.into()]);
        self.chromium.ask(self.chromium.client.find(Locator::Css(selector)))
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.chromium.ask(self.find(selector).click());
    }

    #[track_caller]
    pub fn press(&self, selector: &str, keys: &str) {
        self.chromium.ask(self.find(selector).send_keys(keys));
    }

    pub fn press_focused(&self, key: impl Into<char>) {
        let value = key.into();
        let keys = KeyActions::new("keyboard".to_owned()).then(KeyAction::Down { value }).then(KeyAction::Up { value });
        self.chromium.ask(self.chromium.client.perform_actions(keys));
    }

    #[track_caller]
    pub fn choose(&self, selector: &str, value: &str) {
        self.chromium.ask(self.find(selector).select_by_value(value));
    }

    pub fn set_seed(&self, seed: &str) {
        self.script("document.querySelector('#seed').select()", &[]);
        self.press("#seed", &format!("{seed}\n"));
    }

    pub fn open_file(&self, file: &str) {
        self.click(&format!("[data-file='{file}']"));
    }

    /// Replaces a file's text in one edit.
    pub fn paste(&self, file: &str, text: &str) {
        self.open_file(file);
        let script = "const editor = document.querySelector('#editor');
            editor.value = arguments[0];
            editor.dispatchEvent(new InputEvent('input', {bubbles: true, inputType: 'insertFromPaste'}));";
        self.script(script, &[text.into()]);
    }

    /// Selects the first `old` in the open file, and types over it key by key.
    pub fn type_over(&self, old: &str, new: &str) {
        let script = "const editor = document.querySelector('#editor'), at = editor.value.indexOf(arguments[0]);
            editor.focus();
            editor.setSelectionRange(at, at + arguments[0].length);
            return at >= 0;";
        assert_eq!(self.script(script, &[old.into()]), true, "the file has no `{old}`");
        self.press("#editor", new);
    }

    /// Clicks the button and waits for the file, which takes the place of any earlier one of its name.
    #[track_caller]
    pub fn download(&self, button: &str, name: &str) -> PathBuf {
        let path = self.chromium.downloads().join(name);
        if path.exists() {
            fs::remove_file(&path).unwrap();
        }
        self.click(button);
        // Chromium may hold the name with an empty file until it moves the whole one there.
        self.until(name, || path.metadata().is_ok_and(|file| file.len() > 0).then_some(()));
        path
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.chromium.ask(self.chromium.client.set_window_size(width, height));
    }
}
