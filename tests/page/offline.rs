//! The page with no network, and its updates.

use std::fs;
use std::sync::{Arc, Mutex};

use crate::common::{Project, unzip};
use crate::drive::{Page, Site};

#[test]
fn after_one_visit_it_plans_and_downloads_with_the_server_stopped() {
    let (mut page, project) = (Page::open(), Project::example("fraud"));
    page.wait_for("#saving[data-offline=true]");
    page.site.stop();
    page.dev_tools("Network.clearBrowserCache", serde_json::json!({}));
    page.reload();
    page.open_example("fraud");
    page.shows("#projects", &["fraud"]);
    page.paste("cluster.json", r#"{"machines": 2}"#);
    page.reaches("planned");

    project.write("cluster.json", r#"{"machines": 2}"#);
    project.run("bundle", &["--out", "expected.zip"]).succeeds();
    let zip = fs::read(page.download("#download-bundle", ".zip")).unwrap();
    assert!(zip == fs::read(project.beside("expected.zip")).unwrap(), "the zips differ");
    page.show("bundle");
    page.click("[data-target=Flink]");
    page.wait_for("#generated [data-path*='/taskmanagers/']");
    project.run("bundle", &["--target", "flink", "--out", "flink.zip"]).succeeds();
    page.reaches("planned");
    let zip = fs::read(page.download("#download-bundle", "/fraud-flink.zip")).unwrap();
    assert!(zip == fs::read(project.beside("flink.zip")).unwrap(), "the zips for Flink differ");
    unzip(&page.download("#download-events", "/fraud-events.zip"), &project.beside(""));
    for file in fs::read_dir(project.path("events")).unwrap().map(Result::unwrap) {
        assert!(fs::read(file.path()).unwrap() == fs::read(project.beside("events").join(file.file_name())).unwrap());
    }
}

#[test]
fn an_update_waits_until_it_is_whole_and_keeps_the_work() {
    const NEW: &str = "0123456789abcdef";
    let index = fs::read_to_string(Site::folder().join("index.html")).unwrap();
    let old = index.split_once(r#"name="version" content=""#).unwrap().1[..NEW.len()].to_owned();
    // The files that the host has of the new version.
    let uploaded = Arc::new(Mutex::new(Vec::new()));
    let (served, replaced) = (uploaded.clone(), old.clone());
    let site = Site::serve(move |name, bytes| match served.lock().unwrap().contains(&name) {
        true => String::from_utf8(bytes).unwrap().replace(&replaced, NEW).into_bytes(),
        false => bytes,
    });
    let page = Page::load(site, "");
    let version = || page.attributes("meta[name=version]", "content").concat();
    page.wait_for("#saving[data-offline=true]");
    page.append("rules.drl", "// kept");

    uploaded.lock().unwrap().push("offline.js");
    let try_update = "return navigator.serviceWorker.ready.then(async found => {
        const installing = new Promise(resolve => found.addEventListener('updatefound', () => resolve(found.installing)));
        found.update();
        const worker = await installing;
        if (worker.state === 'installing') await new Promise(resolve => worker.addEventListener('statechange', resolve));
        return worker.state;
    })";
    assert_eq!(page.script(try_update, &[]), "redundant");
    assert!(!page.has("#update"));

    uploaded.lock().unwrap().push("index.html");
    page.script("dispatchEvent(new Event('online'))", &[]);
    page.wait_for("#update");
    assert_eq!(version(), old);
    page.click("#update button");
    page.until("the new version", || (version() == NEW).then_some(()));
    page.reaches("planned");
    assert!(page.file("rules.drl").ends_with("// kept"));
    let caches = page.script("return caches.keys()", &[]).to_string();
    assert!(caches.contains(NEW) && !caches.contains(&old), "{caches}");
}
