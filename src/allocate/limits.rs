//! The hard limits: which ones an allocation breaks, and why none can keep them all.

use std::fmt;

use super::{Core, Figures, Handler, Machine, Problem};

#[derive(Clone, Debug, PartialEq)]
pub enum Broken {
    Memory { machine: String, needs_mb: f64, has_mb: f64 },
    On { handler: String, machine: String },
    ApartFrom { handlers: [String; 2], machine: String },
}

/// The limits that an allocation with these `figures` breaks.
pub fn broken_limits(problem: &Problem, cores: &[Core], figures: &Figures) -> Vec<Broken> {
    let mut broken = Vec::new();
    for (machine, memory) in problem.machines.iter().zip(&figures.memory) {
        // Twice the search's slack, so that rounding never condemns what it accepted.
        if let Some(has_mb) = machine.memory_mb.filter(|&mb| memory.mb > 2.0 * machine.room_mb() - mb) {
            broken.push(Broken::Memory { machine: machine.name.clone(), needs_mb: memory.mb, has_mb });
        }
    }
    for (h, (handler, core)) in problem.handlers.iter().zip(cores).enumerate() {
        if let Some(on) = handler.on.filter(|&on| on != core.machine) {
            broken.push(Broken::On { handler: handler.name.clone(), machine: problem.machines[on.0].name.clone() });
        }
        for other in handler.apart_from.iter().filter(|other| other.0 > h && cores[other.0].machine == core.machine) {
            let handlers = [handler.name.clone(), problem.handlers[other.0].name.clone()];
            broken.push(Broken::ApartFrom { handlers, machine: problem.machines[core.machine.0].name.clone() });
        }
    }
    broken
}

impl fmt::Display for Broken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory { machine, needs_mb, has_mb } => {
                write!(f, "machine {machine} needs {} but has {}", Mb(*needs_mb), Mb(*has_mb))
            }
            Self::On { handler, machine } => write!(f, "handler \"{handler}\" is not `on` {machine}"),
            Self::ApartFrom { handlers: [a, b], machine } => {
                write!(f, "handlers \"{a}\" and \"{b}\" share {machine} despite `apart_from`")
            }
        }
    }
}

/// Why no allocation keeps the hard limits.
#[derive(Clone, Debug, PartialEq)]
pub enum Infeasible {
    NoMachines,
    /// One handler is more than the largest machine that it may use.
    TooLarge {
        handler: String,
        needs_mb: f64,
        machine: String,
        has_mb: f64,
    },
    /// All the handlers are more than all the machines.
    TooLittleMemory {
        needs_mb: f64,
        has_mb: f64,
    },
    PinnedTogether {
        handlers: [String; 2],
        machine: String,
    },
    /// The handler's machine is not among those being sized.
    PinnedOutside {
        handler: String,
        machine: String,
    },
    /// The handler at which packing got stuck, with what was in its way. Unless `proven`, packing gave up.
    NoRoom {
        handler: String,
        on: Option<String>,
        memory: bool,
        apart_from: Vec<String>,
        proven: bool,
    },
    /// The limits can be kept, but no way was found with so few moves.
    TooFewMoves {
        max_moves: usize,
        enough: usize,
    },
}

/// The causes that need no search to see.
pub(super) fn plain_cause(problem: &Problem) -> Option<Infeasible> {
    if problem.machines.iter().all(|machine| machine.cores == 0) {
        return Some(Infeasible::NoMachines);
    }
    let largest = problem.machines.iter().min_by(|a, b| b.room_mb().total_cmp(&a.room_mb()))?;
    let mut is_needed = vec![false; problem.slices.len()];
    for handler in &problem.handlers {
        let machine: &Machine = handler.on.map_or(largest, |on| &problem.machines[on.0]);
        let needs_mb = handler.memory_mb + handler.slices.iter().map(|s| problem.slices[s.0].memory_mb).sum::<f64>();
        if let Some(has_mb) = machine.memory_mb.filter(|_| needs_mb > machine.room_mb()) {
            let (handler, machine) = (handler.name.clone(), machine.name.clone());
            return Some(Infeasible::TooLarge { handler, needs_mb, machine, has_mb });
        }
        let is_pinned_too = |other: &&Handler| other.on.is_some() && other.on == handler.on;
        if let Some(other) = handler.apart_from.iter().map(|other| &problem.handlers[other.0]).find(is_pinned_too) {
            let handlers = [handler.name.clone(), other.name.clone()];
            return Some(Infeasible::PinnedTogether { handlers, machine: machine.name.clone() });
        }
        handler.slices.iter().for_each(|s| is_needed[s.0] = true);
    }
    let events = problem.slices.iter().zip(is_needed).filter(|(_, needed)| *needed).map(|(slice, _)| slice.memory_mb);
    let needs_mb: f64 = problem.handlers.iter().map(|h| h.memory_mb).chain(events).sum();
    let has_mb = problem.machines.iter().map(|m| m.memory_mb).sum::<Option<f64>>()?;
    (needs_mb > problem.machines.iter().map(Machine::room_mb).sum())
        .then_some(Infeasible::TooLittleMemory { needs_mb, has_mb })
}

impl fmt::Display for Infeasible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoMachines => f.write_str("the cluster has no machines"),
            Self::TooLarge { handler, needs_mb, machine, has_mb } => write!(
                f,
                "handler \"{handler}\" needs {} of memory, but {machine}, the largest machine it may use, has {}",
                Mb(*needs_mb),
                Mb(*has_mb)
            ),
            Self::TooLittleMemory { needs_mb, has_mb } => {
                write!(f, "the handlers need {} of memory, but the machines have {} in all", Mb(*needs_mb), Mb(*has_mb))
            }
            Self::PinnedTogether { handlers: [a, b], machine } => {
                write!(f, "handlers \"{a}\" and \"{b}\" are both `on` {machine}, but must be apart (`apart_from`)")
            }
            Self::PinnedOutside { handler, machine } => write!(f, "handler \"{handler}\" is `on` {machine}"),
            Self::NoRoom { handler, on, memory, apart_from, proven } => {
                let verdict = if *proven { "there is no place" } else { "the search gave up on finding a place" };
                let machines = on.as_ref().map_or("every machine".into(), |on| format!("{on}, which it is `on`,"));
                let rivals = apart_from.iter().map(|other| format!("\"{other}\"")).collect::<Vec<_>>().join(" or ");
                let memory = memory.then(|| "has too little memory left".to_owned());
                let apart = (!rivals.is_empty()).then(|| format!("holds {rivals}, which it is `apart_from`"));
                let reasons = memory.into_iter().chain(apart).collect::<Vec<_>>().join(", or ");
                write!(f, "{verdict} for handler \"{handler}\": {machines} {reasons}")
            }
            Self::TooFewMoves { max_moves, enough } => write!(
                f,
                "the earlier plan breaks a limit, and no repair was found within --max-moves {max_moves}; {enough} would do"
            ),
        }
    }
}

impl std::error::Error for Infeasible {}

struct Mb(f64);

impl fmt::Display for Mb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} MB", libm::round(self.0 * 100.0) / 100.0)
    }
}
