//! First allocations: a greedy one, its repair where it breaks a limit, and packing where repair fails.

use std::collections::BTreeSet;
use std::sync::Arc;

use index_vec::index_vec;

use super::graph::{CoreId, Graph, GroupId, NOWHERE, Places};
use super::layout::{Goal, Layout, Obstacle};
use super::tree::{Tree, Turn};
use crate::allocate::limits::infeasible;
use crate::allocate::{Objective, Options, Problem};
use crate::diagnostic::Diagnostic;

/// The work that packing may spend on backtracking.
const PACKING_WORK: u64 = 20_000_000;

pub fn heaviest_first(graph: &Graph) -> Vec<GroupId> {
    let mut loads: Vec<_> = graph.ids().map(|g| (graph.load(graph.rate(g), graph.weight(g)), g)).collect();
    loads.sort_by(|a, b| b.0.total_cmp(&a.0));
    loads.into_iter().map(|(_, group)| group).collect()
}

/// The groups with the fewest places to go come first.
fn hardest_first(graph: &Graph) -> Vec<GroupId> {
    let mut order = heaviest_first(graph);
    if let Some(limits) = &graph.limits {
        let mb = |g: GroupId| limits.group_mb[g] + graph.slices(g).iter().map(|&s| limits.slice_mb[s]).sum::<f64>();
        let ties = |g: GroupId| (limits.on[g].is_some(), limits.apart_from[g].len());
        order.sort_by(|&a, &b| ties(b).cmp(&ties(a)).then_with(|| mb(b).total_cmp(&mb(a))));
    }
    order
}

pub fn greedy(graph: &Arc<Graph>, objective: Objective) -> Option<Layout> {
    settle(graph, &index_vec![NOWHERE; graph.len()], objective)
}

/// Grants each group's wish where the limits allow it, then puts the others where they cost least.
pub fn settle(graph: &Arc<Graph>, wishes: &Places, objective: Objective) -> Option<Layout> {
    let mut layout = Layout::empty(graph);
    if objective == Objective::Peak {
        layout.aim(&Goal { squarings: 1, ..Goal::total(graph) });
    }
    let is_pinned = |&group: &GroupId| graph.limits.as_ref().is_some_and(|limits| limits.on[group].is_some());
    // Pinned groups have nowhere else to go, so no other group's wish may take their room.
    let (pinned, free): (Vec<GroupId>, Vec<GroupId>) = hardest_first(graph).into_iter().partition(is_pinned);
    for mut groups in [pinned, free] {
        groups.retain(|&group| {
            let granted = wishes[group] != NOWHERE && layout.allows(group, wishes[group]);
            granted.then(|| layout.put(group, wishes[group])).is_none()
        });
        for group in groups {
            let allowed = graph.cores.indices().filter(|&core| layout.allows(group, core));
            let priced = allowed.map(|core| (layout.price_put(group, core), core));
            layout.put(group, priced.min_by(|a, b| a.0.total_cmp(&b.0))?.1);
        }
    }
    Some(layout)
}

/// Any allocation that keeps the limits, as near to the earlier one as repair gets.
pub fn feasible(problem: &Problem, graph: &Arc<Graph>, options: &Options) -> Result<Layout, Diagnostic> {
    let repaired = match &graph.homes {
        Some(homes) => settle(graph, &homes.cores, options.objective),
        None => greedy(graph, options.objective),
    };
    let cause = match repaired.map_or_else(|| pack(problem, graph), Ok) {
        Ok(layout) => return Ok(layout),
        Err(cause) => cause,
    };
    let mut relaxed = options.clone();
    let Some(max_moves) = relaxed.earlier.as_mut().and_then(|earlier| earlier.max_moves.take()) else {
        return Err(cause);
    };
    let unlimited =
        feasible(problem, &Arc::new(Graph::new(problem, options.model, relaxed.earlier.as_ref())), &relaxed)?;
    let cause = format!("the earlier plan breaks a limit, and no repair was found within --max-moves {max_moves}");
    Layout::within_limits(graph, &unlimited.places)
        .ok_or_else(|| infeasible(format!("{cause}; {} would do", unlimited.moved)).help("allow more moves"))
}

/// First fit with backtracking, which looks at the limits alone.
fn pack(problem: &Problem, graph: &Arc<Graph>) -> Result<Layout, Diagnostic> {
    let mut tree = Tree::new(graph, hardest_first(graph));
    let one_descent = graph.size() * graph.cores.len() as u64 * 8 + 32 * graph.len() as u64;
    let home_first =
        |_: &Layout, group, core: CoreId| graph.homes.as_ref().map_or(0.0, |h| f64::from(h.cores[group] != core));
    let mut deepest: Option<(usize, GroupId, BTreeSet<Obstacle>)> = None;
    loop {
        let group = match tree.descend(home_first) {
            Turn::Leaf => return Ok(tree.layout),
            Turn::Down => continue,
            Turn::Stuck(group) => group,
        };
        let (_, group, obstacles) = match deepest.take().filter(|(depth, ..)| *depth >= tree.depth()) {
            Some(deeper) => deepest.insert(deeper),
            None => {
                let obstacles = graph.cores.indices().filter_map(|core| tree.layout.obstacle(group, core)).collect();
                deepest.insert((tree.depth(), group, obstacles))
            }
        };
        let proven = !tree.back();
        if proven || tree.work > one_descent + PACKING_WORK {
            let verdict = if proven { "there is no place" } else { "the search gave up on finding a place" };
            return Err(infeasible(format!("{verdict} for {}", no_room(problem, graph, *group, obstacles))));
        }
    }
}

/// The handler at which packing got stuck, and what was in its way.
fn no_room(problem: &Problem, graph: &Graph, group: GroupId, obstacles: &BTreeSet<Obstacle>) -> String {
    let handler = |group: GroupId| &problem.handlers[graph.handlers[group].0];
    let rival = |obstacle: &Obstacle| match obstacle {
        Obstacle::ApartFrom(other) => Some(format!("\"{}\"", handler(*other).name)),
        _ => None,
    };
    let rivals = obstacles.iter().filter_map(rival).collect::<Vec<_>>().join(" or ");
    let memory = obstacles.contains(&Obstacle::Memory).then(|| "has too little memory left".to_owned());
    let apart = (!rivals.is_empty()).then(|| format!("holds {rivals}, which it is `apart_from`"));
    let reasons = memory.into_iter().chain(apart).collect::<Vec<_>>().join(", or ");
    let pin = handler(group).on.map(|on| format!("{}, which it is `on`,", problem.machines[on.0].name));
    format!("handler \"{}\": {} {reasons}", handler(group).name, pin.as_deref().unwrap_or("every machine"))
}
