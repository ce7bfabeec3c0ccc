//! Undo and redo, for typing and every other change alike.

use std::rc::Rc;

use cep_planner::app::protocol::Document;

const MOST_STEPS: usize = 500;
/// A step holds a whole copy of each file that it changed.
const MOST_BYTES: usize = 200_000_000;
/// Keys that follow each other more closely are undone together.
const TYPING_GAP_MS: f64 = 1000.0;

#[derive(Clone, Default)]
pub struct History {
    past: Vec<Step>,
    future: Vec<Step>,
    /// When the last step was typed.
    typed_at: Option<f64>,
}

#[derive(Clone)]
struct Step {
    document: Rc<Document>,
    label: Rc<str>,
    bytes: usize,
}

impl History {
    pub fn record(&mut self, old: &Rc<Document>, new: &Document, label: &str, typed_at: Option<f64>) {
        let goes_on = self.typed_at.zip(typed_at).is_some_and(|(last, now)| now - last < TYPING_GAP_MS);
        self.typed_at = typed_at;
        self.future.clear();
        if goes_on && self.undo_label() == Some(label) {
            return;
        }
        let texts = changed(old, new).map(|path| old.texts[path].len());
        let anchor = old.anchor.iter().filter(|_| typed_at.is_none()).map(|anchor| anchor.plan.len());
        self.past.push(Step { document: old.clone(), label: label.into(), bytes: texts.chain(anchor).sum() });
        while self.past.len() > MOST_STEPS || self.past[1..].iter().map(|step| step.bytes).sum::<usize>() > MOST_BYTES {
            self.past.remove(0);
        }
    }

    pub fn undo(&mut self, present: &Rc<Document>) -> Option<Rc<Document>> {
        self.typed_at = None;
        shift(&mut self.past, &mut self.future, present)
    }

    pub fn redo(&mut self, present: &Rc<Document>) -> Option<Rc<Document>> {
        shift(&mut self.future, &mut self.past, present)
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.past.last().map(|step| &*step.label)
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.future.last().map(|step| &*step.label)
    }
}

fn shift(from: &mut Vec<Step>, to: &mut Vec<Step>, present: &Rc<Document>) -> Option<Rc<Document>> {
    let step = from.pop()?;
    to.push(Step { document: present.clone(), ..step.clone() });
    Some(step.document)
}

/// The texts of `one` that `other` lacks, or has otherwise.
pub fn changed<'a>(one: &'a Document, other: &'a Document) -> impl Iterator<Item = &'a String> {
    one.texts.iter().filter(|(path, text)| other.texts.get(*path) != Some(text)).map(|(path, _)| path)
}
