//! Looks at views with axe-core. With `SCREENSHOTS=FOLDER` it also leaves a picture of each there.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::json;

use super::Page;

const FINDINGS: &str = "return axe.run({resultTypes: ['violations']}).then(({violations}) => violations
    .filter(({impact}) => impact === 'serious' || impact === 'critical')
    .flatMap(({id, nodes}) => nodes.slice(0, 3).map(node => `${id} at ${node.target}: ${node.failureSummary}`)))";
/// What must be read without scrolling sideways, or without scrolling at all.
const CUT_OFF: &str = "const isCut = part => part.scrollWidth > part.clientWidth + 1;
    const isHidden = part => part.getBoundingClientRect().bottom > part.closest('.pane').getBoundingClientRect().bottom;
    const all = selector => [...document.querySelectorAll(selector)];
    return innerWidth < 1280 ? [] : [...all('.wide, .sheets, #details').filter(isCut), ...all('#findings button').filter(isHidden)]
        .map(part => `${part.getAttribute('aria-label') ?? part.textContent} is cut off`)";
const OVERFLOW: &str = "const root = document.documentElement; return root.scrollWidth - root.clientWidth";

/// A name, a colour scheme, and the window's size.
#[derive(Clone, Copy)]
pub struct Look(&'static str, &'static str, u32, u32);

pub const LIGHT: Look = Look("light", "light", 1280, 800);
pub const DARK: Look = Look("dark", "dark", 1100, 860);
pub const NARROW: Look = Look("narrow", "light", 380, 1500);
pub const NARROW_DARK: Look = Look("narrow-dark", "dark", 380, 800);

impl Page {
    pub fn wear(&self, Look(_, scheme, width, height): Look) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.dev_tools("Emulation.setDeviceMetricsOverride", metrics);
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.dev_tools("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    /// What is seriously wrong with the view of that name, in the look that the page wears.
    pub fn inspect(&self, Look(look, ..): Look, name: &str) -> Vec<String> {
        if let Some(folder) = env::var_os("SCREENSHOTS").map(PathBuf::from) {
            let picture = self.browser.ask(self.browser.client.screenshot());
            fs::write(folder.join(format!("{look}-{name}.png")), picture).unwrap();
        }
        if self.script("return 'axe' in window", &[]) == false {
            let axe = Path::new(env!("CARGO_MANIFEST_DIR")).join("node_modules/axe-core/axe.min.js");
            self.script(&fs::read_to_string(axe).unwrap(), &[]);
        }
        let mut findings: Vec<String> = serde_json::from_value(self.script(FINDINGS, &[])).unwrap();
        findings.extend(serde_json::from_value::<Vec<String>>(self.script(CUT_OFF, &[])).unwrap());
        let overflow = self.script(OVERFLOW, &[]);
        findings.extend((overflow != 0).then(|| format!("the page scrolls {overflow} pixels sideways")));
        findings.iter().map(|finding| format!("{look} {name}: {finding}")).collect()
    }
}
