//! Each element and attribute of Drools' `kmodule.xsd`: it is honoured, cannot change a result, or is refused by name.

use roxmltree::Node;

use super::{Classes, KBase, KModule, KSession};
use crate::diagnostic::{Diagnostic, MOST_SUGGESTIONS};
use crate::project::driver::SessionSpec;
use crate::project::java_names::class_name;
use crate::project::properties::{self, Origin, Properties, REMOVE, refusal};
use crate::source::{FileId, Span, Word};

/// The elements that have attributes or children, each with the names of both.
#[rustfmt::skip]
const SCHEMA: [(&str, &str, &str); 18] = [
    ("kmodule", "", "configuration kbase"),
    ("configuration", "", "property"),
    ("property", "key value", ""),
    ("kbase", "name includes packages default sequential scope equalsBehavior mutability eventProcessingMode \
               prototypes declarativeAgenda sessionsPool betaRangeIndex", "ruleTemplate ksession"),
    ("ruleTemplate", "dtable template row col", ""),
    ("ksession", "name type default scope clockType beliefSystem directFiring threadSafe accumulateNullPropagation",
        "consoleLogger fileLogger workItemHandlers calendars listeners channels"),
    ("consoleLogger", "name", ""),
    ("fileLogger", "name file threaded interval", ""),
    ("workItemHandlers", "", "workItemHandler"),
    ("workItemHandler", "name type", ""),
    ("calendars", "", "calendar"),
    ("calendar", "name type", ""),
    ("channels", "", "channel"),
    ("channel", "name type", ""),
    ("listeners", "", "ruleRuntimeEventListener agendaEventListener processEventListener"),
    ("ruleRuntimeEventListener", "type", ""),
    ("agendaEventListener", "type", ""),
    ("processEventListener", "type", ""),
];

fn children<'a, 't>(node: Node<'a, 't>, name: &str) -> impl Iterator<Item = Node<'a, 't>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

pub struct Reader<'d> {
    pub file: FileId,
    pub out: &'d mut Vec<Diagnostic>,
}

impl Reader<'_> {
    pub fn kmodule(&mut self, root: Node) -> KModule {
        self.check_names(root);
        let mut properties = Properties::new();
        for node in children(root, "configuration").flat_map(|node| children(node, "property")) {
            let Some(key) = self.required(node, "key") else { continue };
            let text = node.attribute("value").unwrap_or_default().trim().to_owned();
            match properties::judge(&key.text, &Word { text, span: key.span }, Origin::KModule) {
                Ok(value) => properties.extend(value.map(|value| (key.text, value))),
                Err(diagnostic) => self.out.push(diagnostic),
            }
        }
        let kbases = children(root, "kbase").filter_map(|node| self.kbase(node)).collect();
        KModule { span: self.span(root), properties, kbases }
    }

    /// Drools too refuses a file with a name that its schema lacks.
    fn check_names(&mut self, node: Node) {
        let element = node.tag_name().name();
        let Some((_, attributes, elements)) = SCHEMA.into_iter().find(|&(name, ..)| name == element) else { return };
        let own = node.attributes().filter(|attribute| attribute.namespace().is_none());
        for attribute in own {
            let span = Span::new(self.file, attribute.range().start, attribute.range().end);
            self.is_known(element, "attribute", attribute.name(), span, attributes);
        }
        for child in node.children().filter(Node::is_element) {
            if self.is_known(element, "element", child.tag_name().name(), self.span(child), elements) {
                self.check_names(child);
            }
        }
    }

    fn is_known(&mut self, element: &str, kind: &str, name: &str, span: Span, known: &str) -> bool {
        let is_known = known.split_whitespace().any(|other| other == name);
        if !is_known {
            let error = Diagnostic::error("xml", span, format!("a `{element}` has no {kind} `{name}`"));
            let is_flooded = self.out.len() >= MOST_SUGGESTIONS;
            self.out.push(if is_flooded { error } else { error.suggest(name, known.split_whitespace()) });
        }
        is_known
    }

    fn kbase(&mut self, node: Node) -> Option<KBase> {
        let name = self.required(node, "name")?;
        let session = SessionSpec {
            cloud: self.choice(node, "eventProcessingMode", ["stream", "cloud"]),
            equality: self.choice(node, "equalsBehavior", ["identity", "equality"]),
            ..SessionSpec::default()
        };
        let refused = [
            ("sequential", REMOVE),
            ("declarativeAgenda", "remove it, and let rules block others by `not` or an `activation-group`"),
            ("prototypes", "remove it, and `declare` the types"),
        ];
        let mut remarks: Vec<_> = (refused.into_iter())
            .filter_map(|(name, help)| self.switched_on(node, name).map(|(what, span)| refusal(span, &what, help)))
            .collect();
        let help = "expand the template to a .drl file, with Drools' `ExternalSpreadsheetCompiler`, and remove it";
        remarks.extend(children(node, "ruleTemplate").map(|node| refusal(self.span(node), "a `ruleTemplate`", help)));
        Some(KBase {
            name,
            packages: self.list(node, "packages").into_iter().map(|package| package.text).collect(),
            includes: self.list(node, "includes"),
            session,
            ksessions: children(node, "ksession").map(|node| self.ksession(node)).collect(),
            remarks,
        })
    }

    fn ksession(&mut self, node: Node) -> KSession {
        let mut remarks = Vec::new();
        if let Some(Word { text, span }) = self.word(node, "beliefSystem").filter(|word| word.text != "simple") {
            remarks.push(refusal(span, &format!("`beliefSystem=\"{text}\"`"), REMOVE));
        }
        if self.choice(node, "clockType", ["pseudo", "realtime"]) == Some(true) {
            let span = self.word(node, "clockType").map(|word| word.span);
            let note = Diagnostic::note("ignored-setting", span, "the clock follows the times of the events");
            remarks.push(note.help(r#"to date events by the wall clock, give their streams `"time": "@arrival"`"#));
        }
        let unapplied = ["directFiring", "accumulateNullPropagation"].map(|name| self.switched_on(node, name));
        for (what, span) in unapplied.into_iter().flatten() {
            let message = format!("Drools 10.1 does not apply {what} to a `ksession`, so it has no effect here either");
            remarks.push(Diagnostic::warning("ignored-setting", span, message).help("remove it"));
        }
        remarks.extend(node.descendants().filter_map(|inner| self.observer(inner)));
        KSession {
            name: node.attribute("name").unwrap_or_default().to_owned(),
            span: self.span(node),
            is_default: node.attribute("default") == Some("true"),
            per_event: self.choice(node, "type", ["stateful", "stateless"]),
            calendars: self.classes(node, "calendars", "calendar"),
            channels: self.classes(node, "channels", "channel"),
            remarks,
        }
    }

    /// A listener can change facts, and would see only the rules that share its session.
    fn observer(&self, node: Node) -> Option<Diagnostic> {
        let (name, span) = (node.tag_name().name(), self.span(node));
        let unused = |why| Diagnostic::warning("ignored-setting", span, format!("this `{name}` is not used: {why}"));
        match name {
            "agendaEventListener" | "ruleRuntimeEventListener" => Some(refusal(
                span,
                &format!("the `{name}` `{}`", node.attribute("type").unwrap_or_default()),
                "remove it: detections.jsonl has each firing, and `outputs` in data.json reports facts; \
                 if it only observes, add it in `Services.opened`",
            )),
            "consoleLogger" | "fileLogger" => Some(unused("a bundle writes each firing to detections.jsonl")),
            "processEventListener" | "workItemHandler" => Some(unused("a bundle runs no processes")),
            _ => None,
        }
    }

    fn classes(&mut self, session: Node, list: &str, item: &str) -> Classes {
        let mut classes = Classes::new();
        for node in children(session, list).flat_map(|list| children(list, item)) {
            let (Some(name), Some(class)) = (self.required(node, "name"), self.required(node, "type")) else {
                continue;
            };
            match class_name(&class) {
                Ok(class) => _ = classes.insert(name.text, class),
                Err(error) => self.out.push(error),
            }
        }
        classes
    }

    fn span(&self, node: Node) -> Span {
        Span::new(self.file, node.range().start, node.range().start + 1)
    }

    fn word(&self, node: Node, name: &str) -> Option<Word> {
        let attribute = node.attribute_node(name).filter(|attribute| !attribute.value().trim().is_empty())?;
        let span = Span::new(self.file, attribute.range().start, attribute.range().end);
        Some(Word { text: attribute.value().trim().to_owned(), span })
    }

    fn required(&mut self, node: Node, name: &str) -> Option<Word> {
        let word = self.word(node, name);
        if word.is_none() {
            let message = format!("this `{}` has no `{name}`", node.tag_name().name());
            self.out.push(Diagnostic::error("missing-key", self.span(node), message));
        }
        word
    }

    /// The attribute as a message quotes it.
    fn switched_on(&self, node: Node, name: &str) -> Option<(String, Span)> {
        let word = self.word(node, name).filter(|word| !matches!(&*word.text, "false" | "0" | "disabled"))?;
        Some((format!("`{name}=\"{}\"`", word.text), word.span))
    }

    fn list(&self, node: Node, name: &str) -> Vec<Word> {
        let Some(Word { text, span }) = self.word(node, name) else { return Vec::new() };
        let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
        items.map(|item| Word { text: item.to_owned(), span }).collect()
    }

    /// Whether the attribute has the second of its two values.
    fn choice(&mut self, node: Node, name: &str, values: [&str; 2]) -> Option<bool> {
        let Word { text, span } = self.word(node, name)?;
        let found = values.iter().position(|value| value.eq_ignore_ascii_case(&text));
        if found.is_none() {
            let message = format!("`{name}` is \"{text}\", but must be \"{}\" or \"{}\"", values[0], values[1]);
            self.out.push(Diagnostic::error("bad-value", span, message));
        }
        found.map(|index| index == 1)
    }
}
