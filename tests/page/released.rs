//! What the first release's page left in a browser opens whole.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{released, unzip};
use crate::drive::{LIGHT, Page};
use crate::machine_of;

/// It fills each database as it makes it, so before the page can open it, and only once.
const FILL: &str = "{
    const revive = (_, value) => value?.$map ? new Map(value.$map) : value?.$bytes ? new Uint8Array(value.$bytes)
        : value?.$undefined ? undefined : value;
    const stored = JSON.parse(TEXT, revive);
    Object.assign(localStorage, stored.localStorage);
    for (const [name, {version, stores}] of Object.entries(stored.indexedDB)) {
        const request = indexedDB.open(name, version);
        request.onupgradeneeded = () => Object.entries(stores).forEach(([name, records]) => {
            const store = request.result.createObjectStore(name);
            Object.entries(records).forEach(([key, record]) => store.put(record, key));
        });
        request.onsuccess = () => request.result.close();
    }
}";

#[test]
fn stored_projects_open_with_their_files_settings_and_moves_and_an_unsafe_move_is_repaired() {
    let text = fs::read_to_string(released::path("browser.json")).unwrap();
    let stored: Value = serde_json::from_str(&text).unwrap();
    let stores = &stored["indexedDB"]["cep-planner"]["stores"];
    let placed_by_hand = |name: &str| -> Value {
        let (id, _) = stores["headers"].as_object().unwrap().iter().find(|(_, header)| header["name"] == name).unwrap();
        serde_json::from_str(stores["documents"][id]["anchor"]["plan"].as_str().unwrap()).unwrap()
    };
    let page = Page::with_script(&FILL.replace("TEXT", &Value::from(text).to_string()));
    page.shows("#projects", &["depots"]);
    let (plan, then) = (page.plan(), placed_by_hand("depots"));
    for machine in 0..2 {
        assert_eq!(plan["machines"][machine]["sessions"], then["machines"][machine]["sessions"]);
    }
    assert_eq!((&plan["seed"], &plan["effort"]), (&Value::from(u64::MAX), &Value::from("quick")));
    assert_eq!(page.script("return document.documentElement.style.colorScheme", &[]), "dark");
    let bundle = TempDir::new().unwrap();
    unzip(&page.download("#download-bundle", ".zip"), bundle.path());
    assert!(bundle.path().join("deploy/taskmanagers").exists(), "its target is Flink");
    let carried = |path: &str| fs::read(bundle.path().join("project").join(path)).unwrap();
    for path in ["rules.drl", "data.json", "cluster.json", "java/cold/Reading.java", "java/cold/Visit.java"] {
        assert!(carried(path) == fs::read(released::path("depots/project").join(path)).unwrap(), "{path}");
    }
    assert!(carried("stats.json") == fs::read(released::path("depots/profile.json")).unwrap());
    assert_eq!(carried("lib/empty.jar"), [&b"PK\x05\x06"[..], &[0; 18]].concat());

    page.click("#projects");
    page.click("#saved [data-name=linked-globals] .open");
    page.shows("#projects", &["linked-globals"]);
    let (plan, then) = (page.plan(), placed_by_hand("linked-globals"));
    let homes = |plan: &Value| ["Block", "Blocked card used"].map(|rule| machine_of(plan, rule));
    assert!(homes(&then)[0] != homes(&then)[1] && homes(&plan)[0] == homes(&plan)[1]);
    assert!(homes(&then).contains(&homes(&plan)[0]), "both rules have moved");
    let problems = page.texts("#problems li").concat();
    assert!(
        problems.contains("must share a session") && problems.contains("repaired by moving Block from m3"),
        "{problems}"
    );
    assert_eq!(page.inspect(LIGHT, "repair"), [""; 0]);
}
