//! Takes the pipeline's steps, with a progress bar if standard error is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::allocate::{Options, Sizing};
use crate::pipeline::Planning;
use crate::plan::load_text;

/// Shorter work ends before a bar could be read.
const PATIENCE: Duration = Duration::from_millis(200);
const TICKS: f64 = 1000.0;

pub fn search(mut planning: Planning) -> Planning {
    let (bar, Options { objective, model, .. }) = (bar(), planning.options.clone());
    while planning.step() {
        let best = || format!("best {objective} {}", load_text(model, planning.cost()));
        show(&bar, planning.progress(), best);
    }
    planning
}

pub fn size(sizing: &mut Sizing) {
    let bar = bar();
    while sizing.step() {
        show(&bar, sizing.progress(), || format!("{} of {} sizes", sizing.sizes().rows.len(), sizing.up_to));
    }
}

fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("searching {bar:30} {percent:>3}%  {msg}").expect("the template is fixed");
    ProgressBar::new(TICKS as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

fn show(bar: &ProgressBar, progress: f64, message: impl FnOnce() -> String) {
    if !bar.is_hidden() && bar.elapsed() > PATIENCE {
        bar.set_position((progress * TICKS) as u64);
        bar.set_message(message());
    }
}
