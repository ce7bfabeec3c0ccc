//! Work that must not be lost: reloads, crashes, two tabs, and storage that refuses.

use serde_json::json;

use crate::common::{Project, unzip};
use crate::drive::Page;
use crate::{FILES, RULES, page_with, sorted};

fn saved_projects(page: &Page) -> Vec<String> {
    page.click("#projects");
    let names = sorted(page.texts("#saved .open"));
    page.click("dialog .close");
    names
}

#[test]
fn named_projects_survive_a_reload_and_a_crash() {
    let page = page_with(&Project::of(&FILES));
    page.click("#projects");
    page.fill("#name input", "alarms");
    page.click("[data-example=fraud]");
    page.shows("#projects", &["fraud"]);
    page.wait_until_saved();
    page.click("#projects");
    page.click("#saved [data-name=alarms] .open");
    page.shows("#projects", &["alarms"]);
    // The address names it, though another was saved later.
    page.reload();
    page.shows("#projects", &["alarms"]);

    page.set("effort", "quick");
    page.append("rules.drl", "// typed");
    page.wait_until_saved();
    page.crash();
    assert_eq!(page.plan()["effort"], "quick");
    assert_eq!(page.file("rules.drl"), format!("{RULES}// typed"));

    page.click("#projects");
    page.click("#saved [data-name=fraud] .remove");
    page.click("#saved .danger");
    page.shows("#saved .open", &["alarms"]);
}

#[test]
fn two_tabs_follow_each_other_and_keep_both_texts_when_they_clash() {
    let page = page_with(&Project::of(&FILES));
    page.wait_until_saved();
    let (first, second) = (page.tab(), page.open_tab());
    page.append("rules.drl", "// second");
    page.wait_until_saved();
    page.switch_to(&first);
    let shared = format!("{RULES}// second");
    page.until("the other tab's text", || (page.file("rules.drl") == shared).then_some(()));

    // As if the news of this save were still on its way when the other tab saves.
    page.script("BroadcastChannel.prototype.postMessage = () => {}", &[]);
    page.append("rules.drl", " one");
    page.wait_until_saved();
    page.switch_to(&second);
    page.append("rules.drl", " two");
    page.shows("#projects", &["project (copy)"]);
    assert!(page.text("#notices").contains("Another tab"));
    page.wait_until_saved();
    for (tab, ending) in [(&second, "two"), (&first, "one")] {
        page.switch_to(tab);
        page.reload();
        assert_eq!(page.file("rules.drl"), format!("{shared} {ending}"));
    }
    assert_eq!(saved_projects(&page), ["project", "project (copy)"]);
}

#[test]
fn a_full_storage_is_reported_and_the_work_is_saved_once_there_is_room() {
    let (page, project) = (Page::open(), Project::of(&FILES));
    let origin = page.site.origin();
    page.wait_for("#saving[data-offline=true]");
    page.dev_tools("Storage.overrideQuotaForOrigin", json!({"origin": origin, "quotaSize": 1}));
    // More than the room that Chromium has already promised.
    let rules = format!(
        "{RULES}{}",
        (0..40_000_u64).map(|line| format!("// {:x}\n", line.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect::<String>()
    );
    project.write("rules.drl", &rules);
    page.reload();
    page.reaches("planned");
    page.drop_files(&[project.beside("project")]);
    assert!(page.text("#unsaved").contains("storage is full"));
    page.append("rules.drl", "// kept");
    page.reaches("planned");
    assert_eq!(page.text("#saving[data-state=failed]").split(" ·").next(), Some("Not saved"));
    unzip(&page.download("#unsaved .export", "project.zip"), &project.beside("out"));
    assert!(std::fs::read_to_string(project.beside("out/project/rules.drl")).unwrap() == format!("{rules}// kept"));

    page.dev_tools("Storage.overrideQuotaForOrigin", json!({"origin": origin}));
    page.click("#unsaved .retry");
    page.wait_until_saved();
    page.reload();
    assert!(page.file("rules.drl") == format!("{rules}// kept"));
}

#[test]
fn without_any_storage_the_page_works_and_keeps_its_projects_in_memory() {
    let refuse = "const refuse = () => { throw new DOMException('access is denied', 'SecurityError') };
        IDBFactory.prototype.open = Storage.prototype.getItem = Storage.prototype.setItem = refuse;";
    let page = Page::with_script(refuse);
    page.append("rules.drl", "// kept");
    assert!(page.text("#unsaved").contains("access is denied"));
    page.click(".theme");
    page.open_example("fraud");
    page.shows("#projects", &["fraud"]);
    page.click("#projects");
    page.click("#saved [data-name=gateway] .open");
    page.shows("#projects", &["gateway"]);
    assert!(page.file("rules.drl").ends_with("// kept"));
    page.reaches("planned");
    assert!(page.has("#unsaved"));
}
