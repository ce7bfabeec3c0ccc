//! Rules that the way in which their base is driven keeps from working.

use std::collections::BTreeMap;

use crate::analyse::bases::RuleBase;
use crate::analyse::findings::{Findings, unless_flooded};
use crate::analyse::items::Items;
use crate::analyse::rules::Rule;
use crate::analyse::ties::focused_groups;
use crate::diagnostic::Diagnostic;
use crate::drl::traversal::patterns;

pub fn check(base: &RuleBase, items: &Items, findings: &mut Findings) {
    check_focus(base, findings);
    let settings = &base.settings;
    let fresh = ("per-event", "but its session ends after one event", "move it to a continuous base");
    let cloud = ("cloud-mode", "which Drools refuses in cloud mode", r#"give its base `"mode": "stream"`"#);
    for (rule, written) in base.rules.iter().zip(&items.rules).filter(|_| settings.cloud || settings.per_event) {
        let warning = |span, what, (code, consequence, help)| {
            Diagnostic::warning(code, span, format!("rule \"{}\" has {what}, {consequence}", rule.name)).help(help)
        };
        let window = patterns(written.item.conditions()).find(|pattern| pattern.has_window());
        let kind = if settings.cloud { cloud } else { fresh };
        findings.sure.extend(window.map(|pattern| warning(pattern.class.span, "a window", kind)));
        findings
            .sure
            .extend(rule.timer().filter(|_| settings.per_event).map(|own| warning(own.span, "a timer", fresh)));
    }
}

fn check_focus(base: &RuleBase, findings: &mut Findings) {
    let mut groups = BTreeMap::new();
    for group in base.rules.iter().filter_map(Rule::group) {
        groups.entry(&*group.value).or_insert(group.span);
    }
    for name in &base.settings.focus {
        findings.require(name.span, name.text == "MAIN" || groups.contains_key(name.text.as_str()), |reported| {
            Diagnostic::error("unknown-group", name.span, format!("no rule is in the group \"{}\"", name.text))
                .help("take it out of `focus`")
                .suggest(&name.text, unless_flooded(reported, groups.keys().copied()))
        });
    }
    let Some(mut focused) = focused_groups(base) else { return };
    focused.extend(base.settings.focus.iter().map(|group| group.text.as_str()));
    for (name, &span) in groups.iter().filter(|(name, _)| !focused.contains(*name)) {
        let message = format!("nothing gives the focus to \"{name}\", so its rules never fire");
        let help =
            format!(r#"if your application does, add to data.json: `"focus": [{}]`"#, crate::escape::quoted(name));
        findings.sure.push(Diagnostic::warning("unfocused-group", span, message).help(help));
    }
}
