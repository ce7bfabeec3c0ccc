//! The resources of a checkout that its code names, such as the file in `getResourceAsStream("/limits.properties")`.

use std::collections::BTreeSet;

use super::Files;
use super::paths::{POM, Role, file_name, folders_above, is_in, role};
use super::text::decode;
use crate::drl;

const SERVICES: &str = "META-INF/services/";

/// The last parts of the texts in some code, and the classes that it names.
#[derive(Default)]
pub struct Names(BTreeSet<String>);

impl Names {
    pub fn add(&mut self, code: &str) {
        for word in drl::words(code) {
            match word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                Some(text) => self.0.extend(text.rsplit(['/', ':']).next().map(str::to_owned)),
                None => self.0.extend(word.starts_with(char::is_uppercase).then(|| word.to_owned())),
            }
        }
    }

    /// A `ResourceBundle` is named without its locale and its ending, and a list of providers after their interface.
    pub fn fit(&self, path: &str) -> bool {
        let name = file_name(path);
        let bundle = name.strip_suffix(".properties").and_then(|stem| stem.split('_').next());
        let service = name.rsplit('.').next().filter(|_| lists_providers(path));
        [Some(name), bundle, service].into_iter().flatten().any(|name| self.0.contains(name))
    }
}

pub fn lists_providers(path: &str) -> bool {
    is_in(path, SERVICES)
}

/// Those of the other files that any code names. Which of them the bundle needs shows only when the project is read.
pub fn wanted<'o>(files: &Files, others: &'o [(usize, String)]) -> Vec<&'o (usize, String)> {
    let may_be_one = |(_, path): &&(usize, String)| {
        let is_in_module = || folders_above(path).any(|folder| files.contains_key(&format!("{folder}{POM}")));
        let is_aside = ["src/test/", "events/"].iter().any(|folder| is_in(path, folder));
        matches!(role(path), None | Some(Role::Sheet))
            && !is_aside
            && (is_in(path, "src/main/resources/") || is_in_module())
    };
    let candidates: Vec<_> = others.iter().filter(may_be_one).collect();
    let mut names = Names::default();
    let code =
        files.iter().filter(|(path, _)| !candidates.is_empty() && matches!(role(path), Some(Role::Java | Role::Rules)));
    code.for_each(|(_, bytes)| names.add(&decode(bytes, None).text));
    candidates.into_iter().filter(|(_, path)| names.fit(path)).collect()
}
