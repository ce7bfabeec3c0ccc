//! Crashes of the page's WebAssembly and of the worker's. No known input causes one, so the browser is made to: a call
//! that cannot fail throws, one never returns, and memory is used up.

use std::fs;

use serde_json::json;

use crate::common::{Project, unzip};
use crate::drive::{DARK, LIGHT, Page, Site};
use crate::{FILES, RULES};

/// Runs before the page's scripts and the worker's.
const TOOLS: &str = "
    const instantiate = WebAssembly.instantiateStreaming;
    WebAssembly.instantiateStreaming = async (...all) => {
        const made = await instantiate(...all);
        self.memory = made.instance.exports.memory;
        return made;
    };
    self.useUpMemory = () => {
        for (let pages = 65536; pages >= 1; pages /= 2) try { memory.grow(pages) } catch {}
    };
    self.fall = () => fall() + 1;
    self.refuse = () => { throw new Error('refused') };";

/// The worker fails by what the rules say.
const WORKER_FAULTS: &str = "addEventListener('message', ({data}) => {
        const rules = data.Plan?.document.texts['rules.drl'] ?? '';
        if (rules.includes('// panic')) self.MessageChannel = class { constructor() { refuse() } };
        if (rules.includes('// stack')) performance.now = fall;
        if (rules.includes('// memory')) useUpMemory();
    });";

/// The page panics whenever it sends rules with that word to the worker, and so as soon as it opens them.
const POISON: &str = "const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
        if (message.Plan?.document.texts['rules.drl'].includes('poison')) refuse();
        post.call(this, message);
    };";

/// More than the WebAssembly has to spare.
fn ballast() -> String {
    format!("// {}\n", "x".repeat(100)).repeat(40_000)
}

fn open_project(page: &Page, project: &Project) {
    page.reaches("planned");
    page.drop_files(&[project.beside("project")]);
    page.shows("#projects", &["project"]);
    page.reaches("planned");
    page.wait_until_saved();
}

#[track_caller]
fn exported_rules(page: &Page, button: &str, project: &Project) -> String {
    unzip(&page.download(button, "project.zip"), &project.beside("out"));
    fs::read_to_string(project.beside("out/project/rules.drl")).unwrap()
}

#[test]
fn a_worker_that_crashes_says_why_and_the_project_can_be_mended() {
    let site = Site::serve(|name, bytes| match name.starts_with("planner-") {
        true => [format!("{{{TOOLS}{WORKER_FAULTS}}}").into(), bytes].concat(),
        false => bytes,
    });
    let (page, project) = (Page::load(site, ""), Project::of(&FILES));
    open_project(&page, &project);
    for (fault, cause) in [("stack", "out of stack"), ("memory", "out of memory"), ("panic", "message channels")] {
        let more = if fault == "memory" { ballast() } else { String::new() };
        page.paste("rules.drl", &format!("{RULES}{more}// {fault}"));
        page.until(cause, || page.text("#status").contains(cause).then_some(()));
        page.reaches("failed");
    }
    page.wait_until_saved();
    page.reload();
    page.reaches("failed");
    assert!(page.text("#conclusion h2").contains("crashed"));
    assert_eq!(page.inspect(LIGHT, "worker-crash"), [""; 0]);
    assert_eq!(page.file("rules.drl"), format!("{RULES}// panic"));
    page.click("#projects");
    assert_eq!(exported_rules(&page, "#export", &project), format!("{RULES}// panic"));
    page.click("dialog .close");
    page.paste("rules.drl", RULES);
    page.reaches("planned");
}

#[test]
fn a_project_that_crashes_the_page_is_kept_and_locks_nobody_out() {
    let (page, project) = (Page::with_script(&format!("{TOOLS}{POISON}")), Project::of(&FILES));
    open_project(&page, &project);
    let poisoned = format!("{RULES}// poison");
    page.paste("rules.drl", &poisoned);
    assert!(page.text("#crash .cause").contains("plain data only"));
    page.wait_for("#crash .reload.primary");
    assert_eq!(page.inspect(LIGHT, "crash"), [""; 0]);
    assert_eq!(exported_rules(&page, "#crash .export", &project), poisoned);

    page.reload();
    page.click("#crash .without");
    assert!(page.text("#shunned").contains("\"project\""));
    page.reaches("planned");
    page.wear(DARK);
    assert_eq!(page.inspect(DARK, "shunned"), [""; 0]);
    assert_eq!(exported_rules(&page, "#shunned .export", &project), poisoned);

    page.script("Worker.prototype.postMessage = post", &[]);
    page.click("#shunned .open");
    page.shows("#projects", &["project"]);
    assert_eq!(page.file("rules.drl"), poisoned);
    assert!(!page.has("#shunned"));

    // A tab that is killed hears of nothing, not even that it is being left.
    page.script("Storage.prototype.removeItem = () => {}", &[]);
    page.reload();
    page.wait_for("#shunned");
    page.reload();
    page.shows("#projects", &["project"]);
}

#[test]
fn work_that_was_not_yet_saved_outlives_a_page_without_stack_or_memory() {
    let (page, project) = (Page::with_script(TOOLS), Project::of(&FILES));
    open_project(&page, &project);
    let type_unsaved = |text: &str| {
        page.script("window.put ??= IDBObjectStore.prototype.put; IDBObjectStore.prototype.put = refuse", &[]);
        page.append("rules.drl", text);
        page.wait_for("#unsaved");
        page.reaches("planned");
    };
    type_unsaved("// one");
    page.script("useUpMemory()", &[]);
    page.paste("rules.drl", &ballast());
    page.shows("#crash .cause", &["The cause: it ran out of memory."]);
    assert!(page.text("#crash .work.bad").contains("Export it"));
    assert_eq!(exported_rules(&page, "#crash .export", &project), format!("{RULES}// one"));

    page.reload();
    type_unsaved("// two");
    page.script("IDBObjectStore.prototype.put = put; glue.switchTheme = fall", &[]);
    page.click(".theme");
    page.shows("#crash .cause", &["The cause: it ran out of stack."]);
    page.click("#crash .reload");
    page.shows("#projects", &["project (rescued)"]);
    assert_eq!(page.file("rules.drl"), format!("{RULES}// two"));
    assert_eq!(page.script("return faults", &[]), json!([]));
}
