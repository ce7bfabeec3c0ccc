//! Drives the built site in real Chromium, as a user would. The browser benchmarks use it too.

#![allow(dead_code, reason = "the tests and the benchmarks each use their own part")]

mod browser;
mod inspection;
mod site;
mod workbench;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use browser::Browser;
#[allow(unused_imports, reason = "the benchmarks start no run")]
pub use browser::{Kind, Process};
use fantoccini::Locator;
use fantoccini::actions::{InputSource, KeyAction, KeyActions, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};
use fantoccini::elements::Element;
use fantoccini::wd::WindowHandle;
#[allow(unused_imports, reason = "the benchmarks inspect nothing")]
pub use inspection::{DARK, LIGHT, Look, NARROW, NARROW_DARK};
use serde_json::{Value, json};
pub use site::Site;

/// Only so that a test that will never pass ends; no test depends on being faster.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(100);

/// A panic in the page reaches the window as an error.
const WATCH_FAULTS: &str = "window.faults = [];
    for (const kind of ['error', 'unhandledrejection', 'securitypolicyviolation'])
        addEventListener(kind, event => faults.push(`${kind}: ${event.message ?? event.reason ?? event.blockedURI}`));";

pub struct Page {
    browser: Browser,
    pub site: Site,
}

impl Page {
    /// Once its first example shows.
    pub fn open() -> Self {
        let page = Self::with_script("");
        page.wait_for("#graph .machine");
        page
    }

    /// Once that example is planned.
    pub fn example(name: &str) -> Self {
        let page = Self::open();
        page.open_example(name);
        page.shows("#projects", &[name]);
        page.reaches("planned");
        page
    }

    /// The script runs before the page's own, at every load.
    pub fn with_script(script: &str) -> Self {
        Self::load(Site::serve(|_, bytes| bytes), script)
    }

    /// Without the developer tools, so without dropped files.
    pub fn open_in(kind: Kind) -> Self {
        let page = Self { browser: Browser::start(kind), site: Site::serve(|_, bytes| bytes) };
        page.reload_in_any_browser();
        page
    }

    pub fn reload_in_any_browser(&self) {
        self.browser.ask(self.browser.client.goto("about:blank"));
        self.browser.ask(self.browser.client.goto(&self.site.url));
        self.script(WATCH_FAULTS, &[]);
    }

    pub fn load(site: Site, script: &str) -> Self {
        let page = Self { browser: Browser::start(Kind::Chromium), site };
        page.visit(script);
        page
    }

    fn visit(&self, script: &str) {
        self.dev_tools("Page.addScriptToEvaluateOnNewDocument", json!({"source": format!("{WATCH_FAULTS}{script}")}));
        self.browser.ask(self.browser.client.goto(&self.site.url));
    }

    pub fn reload(&self) {
        self.browser.ask(self.browser.client.refresh());
    }

    pub fn tab(&self) -> WindowHandle {
        self.browser.ask(self.browser.client.window())
    }

    pub fn switch_to(&self, tab: &WindowHandle) {
        self.browser.ask(self.browser.client.switch_to_window(tab.clone()));
    }

    /// Opens the site in another tab, and goes there.
    pub fn open_tab(&self) -> WindowHandle {
        let tab = self.browser.ask(self.browser.client.new_window(true)).handle;
        self.switch_to(&tab);
        self.visit("");
        tab
    }

    /// Kills this tab's process, with no chance to save, and opens the site in a new tab.
    pub fn crash(&self) {
        let spare = self.browser.ask(self.browser.client.new_window(true)).handle;
        assert!(self.browser.try_dev_tools("Page.crash", json!({})).is_err(), "the tab lives");
        self.switch_to(&spare);
        self.visit("");
    }

    #[track_caller]
    pub fn dev_tools(&self, command: &str, parameters: Value) -> Value {
        self.browser.try_dev_tools(command, parameters).expect("Chromium carries out the command")
    }

    pub fn script(&self, script: &str, arguments: &[Value]) -> Value {
        self.browser.ask(self.browser.client.execute(script, arguments.to_vec()))
    }

    #[track_caller]
    pub fn until<T>(&self, what: &str, mut look: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look() {
                return found;
            }
            assert!(
                start.elapsed() < PATIENCE,
                "waited in vain for {what}; the page says {:?}",
                self.texts("#status, #notices, #inspector h2")
            );
            std::thread::sleep(POLL);
        }
    }

    #[track_caller]
    pub fn wait_for(&self, selector: &str) {
        self.until(selector, || self.has(selector).then_some(()));
    }

    /// Waits until the texts of what fits the selector are these.
    #[track_caller]
    pub fn shows(&self, selector: &str, texts: &[impl AsRef<str>]) {
        let (start, texts): (_, Vec<&str>) = (Instant::now(), texts.iter().map(AsRef::as_ref).collect());
        while self.texts(selector) != texts && start.elapsed() < PATIENCE {
            std::thread::sleep(POLL);
        }
        assert_eq!(self.texts(selector), texts, "{selector}");
    }

    /// Waits until the planner rests, and expects it to rest in this state.
    #[track_caller]
    pub fn reaches(&self, state: &str) {
        let rests = |state: &String| ["planned", "cancelled", "refused", "failed"].contains(&state.as_str());
        let reached = self.until(state, || self.attributes("#status", "data-state").pop().filter(rests));
        assert_eq!(reached, state, "{:?}", self.texts("#status, #problems li, #notices"));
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
        self.wait_for(selector);
        self.texts(selector).into_iter().next().unwrap_or_else(|| panic!("the page has no {selector}"))
    }

    pub fn value(&self, selector: &str) -> String {
        self.wait_for(selector);
        self.each(selector, "element.value").concat()
    }

    pub fn has(&self, selector: &str) -> bool {
        !self.each(selector, "''").is_empty()
    }

    #[track_caller]
    fn find(&self, selector: &str) -> Element {
        self.wait_for(selector);
        self.script(
            "document.querySelector(arguments[0]).scrollIntoView({block: 'nearest', inline: 'center'})",
            &[selector.into()],
        );
        self.browser.ask(self.browser.client.find(Locator::Css(selector)))
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.until(selector, || self.browser.ask_element(self.find(selector).click()));
    }

    #[track_caller]
    pub fn press(&self, selector: &str, keys: &str) {
        self.until(selector, || self.browser.ask_element(self.find(selector).send_keys(keys)));
    }

    #[track_caller]
    pub fn focus(&self, selector: &str) {
        self.wait_for(selector);
        self.script("document.querySelector(arguments[0]).focus()", &[selector.into()]);
    }

    /// Presses the keys together, wherever the focus is.
    pub fn chord(&self, keys: &[char]) {
        let down = keys.iter().map(|&value| KeyAction::Down { value });
        self.keys(down.chain(keys.iter().rev().map(|&value| KeyAction::Up { value })));
    }

    /// Presses the keys one after the other, wherever the focus is.
    pub fn type_keys(&self, text: &str) {
        self.keys(text.chars().flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]));
    }

    fn keys(&self, actions: impl Iterator<Item = KeyAction>) {
        let keys = actions.fold(KeyActions::new("keyboard".to_owned()), KeyActions::then);
        self.browser.ask(self.browser.client.perform_actions(keys));
    }

    /// With the mouse, from the middle of one element to the middle of another.
    pub fn drag(&self, from: &str, to: &str) {
        let over =
            |selector| PointerAction::MoveToElement { element: self.find(selector), duration: None, x: 0.0, y: 0.0 };
        let nudge = |y| PointerAction::MoveBy { duration: None, x: 0.0, y };
        let (down, up) =
            (PointerAction::Down { button: MOUSE_BUTTON_LEFT }, PointerAction::Up { button: MOUSE_BUTTON_LEFT });
        let steps = [over(from), down, nudge(6.0), over(to), nudge(1.0), up];
        let mouse = steps.into_iter().fold(MouseActions::new("mouse".to_owned()), MouseActions::then);
        self.browser.ask(self.browser.client.perform_actions(mouse));
    }

    #[track_caller]
    pub fn choose(&self, selector: &str, value: &str) {
        self.until(selector, || self.browser.ask_element(self.find(selector).select_by_value(value)));
    }

    #[track_caller]
    pub fn double_click(&self, selector: &str) {
        let (down, up) =
            (|| PointerAction::Down { button: MOUSE_BUTTON_LEFT }, || PointerAction::Up { button: MOUSE_BUTTON_LEFT });
        let over = PointerAction::MoveToElement { element: self.find(selector), duration: None, x: 0.0, y: 0.0 };
        // Long enough for the page to be drawn anew.
        let pause = PointerAction::Pause { duration: Duration::from_millis(250) };
        let steps = [over, down(), up(), pause, down(), up()];
        let mouse = steps.into_iter().fold(MouseActions::new("mouse".to_owned()), MouseActions::then);
        self.browser.ask(self.browser.client.perform_actions(mouse));
    }

    /// Clicks the button and waits for the file, whose name must have this ending. It takes the place of the last one.
    #[track_caller]
    pub fn download(&self, button: &str, ending: &str) -> PathBuf {
        let files = || fs::read_dir(self.browser.downloads()).into_iter().flatten().flatten().map(|file| file.path());
        files().for_each(|file| fs::remove_file(file).unwrap());
        self.click(button);
        // The browser may hold the name with an empty file until it moves the whole one there.
        let is_whole = |file: &PathBuf| {
            file.to_string_lossy().ends_with(ending) && file.metadata().is_ok_and(|file| file.len() > 0)
        };
        self.until(ending, || files().find(is_whole))
    }
}
