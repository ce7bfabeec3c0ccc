//! Gives a random project the settings of an application's driver.

use cep_planner::project::Files;
use serde_json::{Value, json};

use crate::random::Chance;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Focus,
    Equality,
    Cloud,
    PerEvent,
    TwoBases,
    /// Retention, deletes and live reference facts.
    Changes,
    PerKey,
}

pub const SETTINGS: [Setting; 7] = [
    Setting::Focus,
    Setting::Equality,
    Setting::Cloud,
    Setting::PerEvent,
    Setting::TwoBases,
    Setting::Changes,
    Setting::PerKey,
];

struct Draft<'a> {
    files: &'a mut Files,
    data: Value,
    chance: &'a mut Chance,
}

/// Besides `required` it gets outputs, and perhaps a second setting.
pub fn drive(chance: &mut Chance, files: &mut Files, required: Setting) {
    let other = SETTINGS.get(chance.below(2 * SETTINGS.len())).copied();
    let mut draft = Draft { data: serde_json::from_slice(&files["data.json"]).unwrap(), files, chance };
    draft.data["outputs"] = json!(["D0", "D1", "D2", "A"]);
    draft.data["globals"]["seen"] = json!({"drain": draft.chance.below(2) == 0});
    for setting in SETTINGS.into_iter().filter(|&setting| setting == required || Some(setting) == other) {
        draft.set(setting);
    }
    draft.finish();
}

/// With just this setting.
pub fn set(chance: &mut Chance, files: &mut Files, setting: Setting) {
    let mut draft = Draft { data: serde_json::from_slice(&files["data.json"]).unwrap(), files, chance };
    draft.set(setting);
    draft.finish();
}

impl Draft<'_> {
    fn set(&mut self, setting: Setting) {
        match setting {
            Setting::Focus => self.focus(),
            Setting::Equality => self.equality(),
            Setting::Cloud => self.cloud(),
            Setting::PerEvent => self.data["session"] = json!("per_event"),
            Setting::TwoBases => self.two_bases(),
            Setting::Changes => self.changes(),
            Setting::PerKey => (self.data["session"], self.data["session_key"]) = (json!("per_key"), json!("k")),
        }
    }

    fn finish(self) {
        self.files.insert("data.json".to_owned(), self.data.to_string().into_bytes());
    }

    fn rewrite(&mut self, ending: &str, mut line: impl FnMut(&mut Chance, &str) -> String) {
        for (_, bytes) in self.files.iter_mut().filter(|(path, _)| path.ends_with(ending)) {
            let lines = std::str::from_utf8(bytes).unwrap().lines().map(|own| line(self.chance, own) + "\n");
            *bytes = lines.collect::<String>().into_bytes();
        }
    }

    fn focus(&mut self) {
        self.rewrite(".drl", |chance, line| match ["first", "second"].get(chance.below(3)) {
            Some(group) if line.starts_with("when ") => format!("agenda-group \"{group}\" {line}"),
            _ => line.to_owned(),
        });
        // A group that no rule is in would be refused.
        let is_used = |group: &&str| {
            let attribute = format!("agenda-group \"{group}\"");
            self.files.values().any(|bytes| String::from_utf8_lossy(bytes).contains(&attribute))
        };
        self.data["focus"] = ["first", "second"].into_iter().filter(is_used).collect();
    }

    /// Events of one type with the same `k` and `s` become equal.
    fn equality(&mut self) {
        self.data["equals"] = json!("equality");
        self.rewrite("types.drl", |chance, line| match chance.below(2) {
            0 if line.contains("s : String") => {
                line.replace("k : int", "k : int @key").replace("String", "String @key")
            }
            _ => line.to_owned(),
        });
    }

    /// Drools has no windows in cloud mode.
    fn cloud(&mut self) {
        self.data["mode"] = json!("cloud");
        self.rewrite(".drl", |_, line| {
            let mut line = if line.starts_with("declare window") { String::new() } else { line.to_owned() };
            while let Some(start) = line.find(" over window:") {
                line.replace_range(start..=start + line[start..].find(')').unwrap(), "");
            }
            line.replace(" from window Lastp", "").replace(" from window Lastq", "")
        });
    }

    /// The second may have the first's rules too, and lacks a stream.
    fn two_bases(&mut self) {
        let second = if self.chance.below(2) == 0 { "*q.drl" } else { "*.drl" };
        let streams = self.data["streams"].as_array().unwrap().iter().map(|stream| &stream["name"]);
        let streams: Vec<&Value> = streams.filter(|name| *name != "Sub").collect();
        self.data["bases"] = json!([
            {"name": "one", "files": ["types.drl", "*p.drl"]},
            {"name": "two", "files": ["types.drl", second], "streams": streams},
        ]);
        self.rewrite("cluster.json", |_, line| line.replace("[\"r", "[\"*r"));
    }

    fn changes(&mut self) {
        for stream in self.data["streams"].as_array_mut().unwrap() {
            if stream["name"] == "Limit" {
                (stream["live"], stream["key"], stream["time"]) = (json!(true), json!("k"), json!("ts"));
            } else if stream["kind"] != "reference" && self.chance.below(3) == 0 {
                stream["retain"] = json!(format!("{}s", 1 + self.chance.below(4)));
            }
        }
        let has_latest = self.data["streams"].as_array().unwrap().iter().any(|stream| stream["name"] == "Latest");
        self.rewrite("source0.jsonl", |chance, line| {
            let event: Value = serde_json::from_str(line).unwrap();
            let (ts, k) = (&event["ts"], &event["k"]);
            let more = match chance.below(12) {
                _ if ts.is_null() => return line.to_owned(),
                0 => json!({"@stream": "Limit", "ts": ts, "k": k, "v": chance.below(10)}),
                1 => json!({"@stream": "Limit", "@delete": true, "ts": ts, "k": k}),
                2 if has_latest => json!({"@stream": "Latest", "@delete": true, "ts": ts, "k": k}),
                _ => return line.to_owned(),
            };
            format!("{line}\n{more}")
        });
    }
}
