//! Line icons on a grid of 16. They are decoration: a name or a label always goes with one.

use yew::prelude::*;

pub const ADD: &str = "M8 3v10M3 8h10";
pub const CHECK: &str = "M3 8.5l3.2 3.2L13 4.8";
pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
pub const DOWN: &str = "M4 6.5l4 4 4-4";
pub const DOWNLOAD: &str = "M8 2.5v8M4.7 7.4L8 10.7l3.3-3.3M3 13.5h10";
pub const FIT: &str = "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
pub const FOLDER: &str = "M2 4h4.2l1.5 1.7H14V13H2z";
pub const IMPORT: &str = "M8 10.7v-8M4.7 5.8L8 2.5l3.3 3.3M3 13.5h10";
pub const LEFT: &str = "M10 4L6 8l4 4";
pub const LESS: &str = "M3 8h10";
pub const NARROW: &str = "M13.5 6.5h-4v-4M2.5 9.5h4v4M9.5 6.5L14 2M6.5 9.5L2 14";
pub const PENCIL: &str = "M3 13l.7-3L11 2.7 13.3 5 6 12.3z";
pub const REDO: &str = "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3";
pub const RIGHT: &str = "M6 4l4 4-4 4";
pub const SEARCH: &str = "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3L14 14";
pub const SLIDERS: &str = "M2 5h12M2 11h12M10.5 3v4M5.5 9v4";
pub const THEME: &str = "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.7 4.7 0 0 0 7 7z";
pub const TRASH: &str = "M3 4.5h10M6.3 4.5v-2h3.4v2M4.3 4.5l.6 9h6.2l.6-9";
pub const UNDO: &str = "M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7";
pub const WARNING: &str = "M8 2.3l6.3 11.2H1.7zM8 6.5v3.3M8 11.6v.1";
pub const WIDEN: &str = "M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5L9.3 6.7M2.5 13.5l4.2-4.2";

pub fn icon(path: &'static str) -> Html {
    html!(<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg>)
}

/// A button that shows only an icon. Without a listener it is disabled.
pub fn icon_button(
    class: &'static str,
    path: &'static str,
    label: &str,
    onclick: Option<Callback<MouseEvent>>,
) -> Html {
    let label = AttrValue::from(label.to_owned());
    html! {
        <button type="button" class={classes!("plain", class)} title={label.clone()} aria-label={label} disabled={onclick.is_none()} {onclick}>
            { icon(path) }
        </button>
    }
}
