//! Runs the allocator step by step, with a progress bar if standard error is a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::allocate::{Allocation, Infeasible, Options, Problem, Search, Sizes, Sizing};
use crate::plan::load_text;

/// Shorter work ends before a bar could be read.
const PATIENCE: Duration = Duration::from_millis(200);
const TICKS: f64 = 1000.0;

pub fn allocate(problem: &Problem, options: &Options) -> Result<Allocation, Infeasible> {
    let mut search = Search::new(problem, options)?;
    let bar = Bar::new();
    while search.step() {
        bar.show(search.progress(), || {
            format!("best {} {}", options.objective, load_text(options.model, search.cost()))
        });
    }
    Ok(search.best())
}

pub fn size(problem: &Problem, options: &Options, up_to: usize) -> Sizes {
    let mut sizing = Sizing::new(problem, options, up_to);
    let bar = Bar::new();
    while sizing.step() {
        bar.show(sizing.progress(), || format!("{} of {up_to} sizes", sizing.sizes().rows.len()));
    }
    sizing.sizes().clone()
}

struct Bar {
    bar: ProgressBar,
    start: Instant,
}

impl Bar {
    fn new() -> Self {
        let style =
            ProgressStyle::with_template("searching {bar:30} {percent:>3}%  {msg}").expect("the template is fixed");
        Self {
            bar: ProgressBar::new(TICKS as u64).with_style(style).with_finish(ProgressFinish::AndClear),
            start: Instant::now(),
        }
    }

    fn show(&self, progress: f64, message: impl FnOnce() -> String) {
        if !self.bar.is_hidden() && self.start.elapsed() > PATIENCE {
            self.bar.set_position((progress * TICKS) as u64);
            self.bar.set_message(message());
        }
    }
}
