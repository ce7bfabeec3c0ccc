//! A base with a fresh session for each event needs no key: its shards take turns, unless state outlasts the sessions.

use super::{Family, Obstacle};
use crate::analyse::bases::RuleBase;
use crate::analyse::rules::RuleId;
use crate::project::data::StreamKind;

pub fn obstacle(base: &RuleBase) -> Option<Obstacle> {
    let first = base.lasting_state().into_iter().next()?.0;
    Some(Obstacle { deed: format!("{}; that state outlasts its sessions", first.deed), ..first })
}

pub fn family(base: &RuleBase) -> Result<Family, Obstacle> {
    if base.streams.given().all(|(_, stream)| stream.spec.kind != StreamKind::Events) {
        return Err(Obstacle::whole(&base.rules, RuleId(0), "reads no events"));
    }
    let standing = base.streams.given().filter(|(_, stream)| stream.spec.kind != StreamKind::Events);
    Ok(Family { fields: standing.map(|(id, _)| (id, None)).collect(), is_spread: true })
}
