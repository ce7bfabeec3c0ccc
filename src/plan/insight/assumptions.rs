//! What stands in for what a project does not say.

use super::Insight;
use crate::analyse::streams::Stream;
use crate::diagnostic::some_of;
use crate::plan::count;
use crate::project::data::StreamKind;

fn flows(stream: &Stream) -> bool {
    stream.spec.kind != StreamKind::Reference
}

impl Insight<'_> {
    pub(super) fn lacks_rate(&self, stream: &Stream) -> bool {
        flows(stream) && stream.spec.rate.is_none() && !self.project.stats.rates.contains_key(stream.name())
    }

    pub fn assumptions(&self) -> Vec<String> {
        let streams = &self.analysis.streams.list;
        let names = |is_meant: &dyn Fn(&Stream) -> bool| {
            let names: Vec<&str> =
                streams.iter().filter(|stream| is_meant(stream)).map(|stream| stream.name()).collect();
            (!names.is_empty()).then(|| some_of(&names))
        };
        let implied = names(&|_| self.project.data.streams.is_empty());
        let (stats, unrated) = (&self.project.stats, names(&|stream| self.lacks_rate(stream)));
        let unspread = names(&|stream| {
            flows(stream) && stream.spec.shares == Default::default() && !stats.shares.contains_key(stream.name())
        });
        let machines =
            self.project.cluster.machines.is_empty().then(|| count(self.problem.machines.len(), "equal machine"));
        let sentences = [
            implied.map(|names| format!("What rules read and none inserts is taken to come from outside: {names}.")),
            unrated.map(|names| format!("No rate is given for {names}, so 1 event a second is assumed.")),
            unspread.map(|names| {
                format!("Nothing is known of the values in {names}, so half the events are taken to pass a threshold, and a tenth an equality.")
            }),
            machines.map(|machines| format!("No machines are given, so the plan is for {machines} of one core.")),
        ];
        sentences.into_iter().flatten().collect()
    }
}
