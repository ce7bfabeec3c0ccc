//! What the page knows of a run.

mod figures;

use std::rc::Rc;

use cep_planner::app::protocol::{Measures, decode, encode};
use cep_planner::bundle::Target;
pub use figures::*;

use crate::glue::{self, Source};

#[derive(Clone)]
pub struct Run {
    pub source: Source,
    pub contact: Contact,
    pub status: Option<Rc<Status>>,
    /// The graph of the plan that runs, which need not be the project's.
    pub picture: Option<Result<Drawn, String>>,
    pub measures: Option<Result<Measured, String>>,
}

/// SVG, with the text of `plan.json`.
pub type Drawn = (Rc<str>, Rc<str>);

/// With the text of `stats.json`.
pub type Measured = (Rc<Measures>, Rc<str>);

#[derive(Clone, PartialEq)]
pub enum Contact {
    Awaited,
    Made,
    /// The page keeps trying.
    Lost,
    /// For a reason that trying again would not change.
    Ended(String),
}

pub enum News {
    /// Absent if the run's files lack it.
    Status(Option<Rc<Status>>),
    Picture(Option<Result<Drawn, String>>),
    Measures(Option<Result<Measured, String>>),
    Contact(Contact),
}

impl Run {
    pub fn of(source: Source) -> Self {
        Self { source, contact: Contact::Awaited, status: None, picture: None, measures: None }
    }

    pub fn hear(&mut self, news: News) {
        match news {
            News::Status(status) => (self.status, self.contact) = (status, Contact::Made),
            News::Picture(picture) => self.picture = picture,
            News::Measures(measures) => self.measures = measures,
            News::Contact(contact) => self.contact = contact,
        }
    }

    pub fn engine(&self) -> Option<Target> {
        self.status.as_ref()?.engine
    }

    /// Whether its last word was that it had failed.
    pub fn has_failed(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.state == "failed")
    }

    /// What is on show is the last that was heard, and may no longer hold.
    pub fn is_out_of_touch(&self) -> bool {
        matches!(self.contact, Contact::Lost | Contact::Ended(_))
    }
}

pub async fn detections(source: &Source, filter: &Filter) -> Result<Latest, String> {
    decode(source.detections(encode(filter)).await.map_err(glue::reason)?)
}
