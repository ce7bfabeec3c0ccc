//! What a user does in this page in particular.

use std::fs;
use std::path::Path;

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::Page;

const EDITOR: &str = "#project .cm-content";

impl Page {
    /// Drops files or folders from the disk on the page, as the desktop would.
    pub fn drop_files(&self, paths: &[impl AsRef<Path>]) {
        let files: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let data = json!({"items": [], "files": files, "dragOperationsMask": 1});
        self.script("window.isDropped = false; addEventListener('drop', () => isDropped = true, true)", &[]);
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.dev_tools("Input.dispatchDragEvent", json!({"type": kind, "x": 200, "y": 300, "data": data}));
        }
        self.until("the drop", || self.script("return isDropped", &[]).as_bool().filter(|&is| is));
    }

    pub fn open_example(&self, name: &str) {
        self.click("#projects");
        self.click(&format!("[data-example={name}]"));
    }

    pub fn show(&self, view: &str) {
        self.click(&format!("#tab-{view}"));
    }

    pub fn set(&self, setting: &str, value: &str) {
        if !self.has(".settings") {
            self.click("#show-settings");
        }
        match setting {
            "seed" => self.fill("#seed input", value),
            _ => self.choose(&format!("#{setting}"), value),
        }
    }

    /// Types over a field's text, and presses Enter.
    pub fn fill(&self, field: &str, text: &str) {
        self.focus(field);
        self.chord(&[Key::Control.into(), 'a']);
        self.type_keys(&format!("{text}{}", Key::Enter));
    }

    pub fn search(&self, name: &str) {
        self.fill("#search", name);
        self.shows("#inspector h2", &[name]);
    }

    pub fn undo(&self) {
        self.chord(&[Key::Control.into(), 'z']);
    }

    pub fn open_file(&self, file: &str) {
        self.show("files");
        if self.has("#file") {
            self.choose("#file", file);
        } else {
            self.click(&format!("[data-file='{file}']"));
        }
        self.wait_for(&format!("{EDITOR}[aria-label='{file}']"));
    }

    /// Replaces a file's text in one edit.
    pub fn paste(&self, file: &str, text: &str) {
        self.open_file(file);
        self.focus(EDITOR);
        self.chord(&[Key::Control.into(), 'a']);
        self.clipboard("paste", text);
    }

    /// Types at the end of a file, key by key.
    pub fn append(&self, file: &str, text: &str) {
        self.open_file(file);
        self.focus(EDITOR);
        self.chord(&[Key::Control.into(), Key::End.into()]);
        self.type_keys(text);
    }

    pub fn file(&self, file: &str) -> String {
        self.open_file(file);
        self.copy_all(EDITOR)
    }

    /// An editor draws only the lines in view.
    pub fn copy_all(&self, editor: &str) -> String {
        self.focus(editor);
        self.chord(&[Key::Control.into(), 'a']);
        self.clipboard("copy", "")
    }

    /// Sends `copy` or `paste` to what has the focus, and gives the clipboard's text afterwards.
    pub fn clipboard(&self, event: &str, text: &str) -> String {
        let script = "const clipboardData = new DataTransfer();
            clipboardData.setData('text/plain', arguments[1]);
            const event = new ClipboardEvent(arguments[0], {clipboardData, bubbles: true, cancelable: true});
            document.activeElement.dispatchEvent(event);
            return clipboardData.getData('text/plain');";
        self.script(script, &[event.into(), text.into()]).as_str().unwrap().to_owned()
    }

    /// The text of `plan.json`, as soon as there is one: sizing and comparing go on.
    #[track_caller]
    pub fn plan_text(&self) -> String {
        self.until("a plan", || {
            self.has("#download-bundle:enabled, #status:is([data-state=refused], [data-state=failed])").then_some(())
        });
        assert!(self.has("#download-bundle:enabled"), "{:?}", self.texts("#status, #problems li, #notices"));
        self.show("bundle");
        let text = fs::read_to_string(self.download("#download-json", "plan.json")).unwrap();
        self.show("graph");
        text
    }

    #[track_caller]
    pub fn plan(&self) -> Value {
        serde_json::from_str(&self.plan_text()).unwrap()
    }

    pub fn wait_until_saved(&self) {
        self.wait_for("#saving[data-state=saved]");
    }
}
