//! Long lists, which show their start and a button for more. Each has a name, by which the state counts its presses.

use cep_planner::app::protocol::{Excerpt, PIECE};
use serde::de::DeserializeOwned;
use yew::prelude::*;

use super::Shared;
use super::words::whole;
use crate::state::Action;

impl Shared {
    fn pieces(&self, list: &str) -> usize {
        self.state.unfolded.get(list).copied().unwrap_or(0)
    }

    /// How many items to show of a list that begins with `most`.
    pub(super) fn shown(&self, list: &str, most: usize) -> usize {
        most + self.pieces(list) * PIECE
    }

    pub(super) fn items<T: DeserializeOwned>(
        &self,
        list: &str,
        all: &Excerpt<T>,
        draw: impl FnMut(&T) -> Html,
    ) -> Html {
        all.items.iter().chain(&all.further(self.pieces(list))).map(draw).collect()
    }

    /// Follows a list of `total` items that begins with `most`.
    pub(super) fn more(&self, list: &str, most: usize, total: usize) -> Html {
        let (left_out, list) = (total.saturating_sub(self.shown(list, most)), list.to_owned());
        let label = match left_out {
            ..=PIECE => format!("Show {left_out} more"),
            _ => format!("Show {PIECE} of {} more", whole(left_out as f64)),
        };
        html! {
            if left_out > 0 {
                <button type="button" class="link more" onclick={self.on(move || Action::Unfold(list.clone()))}>{ label }</button>
            }
        }
    }

    /// Follows [`Self::items`].
    pub(super) fn more_of<T>(&self, list: &str, all: &Excerpt<T>) -> Html {
        match all.total.saturating_sub(self.shown(list, all.items.len())) {
            left_out @ 1.. if self.pieces(list) >= all.rest.len() => {
                html!(<p class="hint">{ format!("and {} more, which are too many to list here", whole(left_out as f64)) }</p>)
            }
            _ => self.more(list, all.items.len(), all.total),
        }
    }
}
