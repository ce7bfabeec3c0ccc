//! A base with a fresh session for each event needs no key: its shards take turns, unless state outlasts the sessions.

use super::{Family, Obstacle};
use crate::analyse::{RuleBase, RuleId};
use crate::project::data::StreamKind;

pub fn obstacle(analysis: &RuleBase) -> Option<Obstacle> {
    let first = analysis.lasting_state().into_iter().next()?.obstacle;
    Some(Obstacle { deed: format!("{}; that state outlasts its sessions", first.deed), ..first })
}

pub fn family(analysis: &RuleBase) -> Result<Family, Obstacle> {
    if analysis.streams.given().all(|(_, stream)| stream.spec.kind != StreamKind::Events) {
        return Err(Obstacle { rule: RuleId(0), span: analysis.rules[0].span, deed: "reads no events".to_owned() });
    }
    let standing = analysis.streams.given().filter(|(_, stream)| stream.spec.kind != StreamKind::Events);
    Ok(Family { fields: standing.map(|(id, _)| (id, None)).collect(), is_spread: true })
}
