//! `lombok.config`, which the bundle's build is given unless it would change what the planner sees in a class.

use super::paths::LOMBOK;
use super::{Project, properties};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// The starts of keys that rename or reshape members, each with what says the same in a class's source.
const RESHAPING: [(&str, &str); 5] = [
    ("lombok.accessors.", "remove it, and put `@Accessors` on the classes"),
    ("lombok.fielddefaults.", "remove it, and put `@FieldDefaults` on the classes"),
    ("lombok.getter.noisprefix", "remove it, and write those getters out"),
    ("lombok.log.fieldname", "remove it, and call the logger `log`"),
    ("import", "copy the lines of that file into this one"),
];

pub fn check(project: &Project, out: &mut Vec<Diagnostic>) {
    if !project.java_files.iter().any(|file| file.uses_lombok) {
        return;
    }
    for (index, &file) in project.lombok_configs.iter().enumerate() {
        let source = project.sources.file(file);
        let folder = source.path.trim_end_matches(LOMBOK);
        let is_in_package = format!("/{folder}").split_once("/java/").is_some_and(|(_, below)| !below.is_empty());
        if index > 0 || is_in_package {
            let what = format!("a {LOMBOK} for a part of the sources");
            out.push(properties::refusal(Span::new(file, 0, 0), &what, "keep one, in the project's own folder"));
        }
        for (key, value) in properties::lines(file, &source.text) {
            let reshaping = RESHAPING.iter().find(|(start, _)| key.to_lowercase().starts_with(start));
            if let Some((_, help)) = reshaping.filter(|_| value.text != "false" && !key.ends_with("flagUsage")) {
                out.push(properties::refusal(value.span, &format!("`{key}` in {LOMBOK}"), help));
            }
        }
    }
}
