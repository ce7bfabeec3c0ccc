//! The built site in Chromium, connected to a deployed run.

use serde_json::{Value, json};

use crate::deployed::Endpoint;
use crate::drive::{Page, Site};

/// Expects a run that has read all that there is, so that its totals stand still. `rule` has fired just once.
pub fn the_page_shows_the_run(endpoint: &Endpoint, rule: &str, time: &str, fields: &[(&str, Value)]) {
    let (page, status) = (Page::load(Site::serve(|_, bytes| bytes), ""), endpoint.get("/v1/status"));
    page.show("status");
    page.fill("#link", &format!("http://{}/#token=0123456789abcdef", endpoint.address));
    assert!(page.text("#run-trouble").contains("the token is missing or wrong") && !page.has("#run-status"));
    page.click("#leave-run");

    page.focus("#tab-status");
    page.clipboard("paste", &format!("status: http://{}/#token={}", endpoint.address, endpoint.token));
    page.wait_for("#run[data-state=running]");
    for total in ["events", "detections"] {
        assert_eq!(page.text(&format!("#run-{total} .value")).replace(',', ""), status[total].to_string());
    }
    for machine in status["machines"].as_array().unwrap() {
        let of = format!("[data-machine={}]", machine["name"]);
        page.wait_for(&format!("#run-machines {of} [data-figure=capacity] span:not(.unknown)"));
        assert_eq!(page.text(&format!("#run-machines {of} [data-figure=late] small")), machine["rejected"].to_string());
        page.wait_for(&format!("#gauges {of} .reading"));
    }

    page.show("output");
    page.until("the rule", || page.texts("#only-rule option").iter().any(|name| name == rule).then_some(()));
    page.choose("#only-rule", rule);
    page.shows("#detections button strong", &[rule]);
    assert_eq!(page.text("#detections time"), time);
    page.click("#detections button");
    page.shows(".fact dl > div", &fields.iter().map(|(name, value)| format!("{name}{value}")).collect::<Vec<_>>());
    assert_eq!(page.script("return faults", &[]), json!([]));
}
