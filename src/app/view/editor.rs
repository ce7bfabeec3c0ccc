//! A text area with line numbers, marks on the lines that messages are about, and a caret that can be sent to a place.

use std::fmt::Write;
use std::rc::Rc;

use web_sys::{Element, HtmlTextAreaElement};
use yew::prelude::*;

use crate::app::protocol::Place;

/// `--line` in the style sheet.
const LINE_PIXELS: usize = 20;

#[derive(Properties)]
pub struct Props {
    pub file: String,
    pub text: String,
    /// Lines with the class of their mark.
    pub marks: Vec<(usize, &'static str)>,
    pub jump: Option<Rc<Place>>,
    pub onedit: Callback<String>,
}

impl Props {
    fn jump_id(&self) -> Option<*const Place> {
        self.jump.as_ref().map(Rc::as_ptr)
    }
}

impl PartialEq for Props {
    fn eq(&self, other: &Self) -> bool {
        (&self.file, &self.text, &self.marks, self.jump_id())
            == (&other.file, &other.text, &other.marks, other.jump_id())
    }
}

#[component]
pub fn Editor(props: &Props) -> Html {
    let (area, margin) = (use_node_ref(), use_node_ref());
    let (target, jump) = (area.clone(), props.jump.clone());
    use_effect_with(props.jump_id(), move |_| {
        if let Some((area, place)) = target.cast::<HtmlTextAreaElement>().zip(jump) {
            move_caret(&area, &place);
        }
    });
    let numbers = use_memo(props.text.split('\n').count(), |&lines| {
        let mut numbers = String::new();
        (1..=lines).for_each(|line| _ = writeln!(numbers, "{line}"));
        AttrValue::from(numbers)
    });
    let follower = margin.clone();
    let onscroll = move |event: Event| {
        let top = event.target_unchecked_into::<Element>().scroll_top();
        follower.cast::<Element>().inspect(|margin| margin.set_scroll_top(top));
    };
    let oninput = props.onedit.reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value());
    html! {
        <div class="editor">
            <div class="margin" ref={margin} aria-hidden="true">
                <pre>{ (*numbers).clone() }</pre>
                // The gravest mark is drawn last, over any other on its line.
                for (line, class) in props.marks.iter().rev() {
                    <div class={classes!("mark", *class)} style={format!("--at: {}", line - 1)} />
                }
            </div>
            <textarea
                id="editor"
                ref={area}
                aria-label={props.file.clone()}
                value={props.text.clone()}
                wrap="off"
                spellcheck="false"
                autocapitalize="off"
                autocomplete="off"
                {oninput}
                {onscroll}
            />
        </div>
    }
}

fn move_caret(area: &HtmlTextAreaElement, place: &Place) {
    let text = area.value();
    let mut lines = text.split_inclusive('\n');
    // The browser counts UTF-16 units.
    let before: usize = lines.by_ref().take(place.line - 1).map(|line| line.encode_utf16().count()).sum();
    let within: usize = lines.next().unwrap_or_default().chars().take(place.column - 1).map(char::len_utf16).sum();
    let caret = (before + within) as u32;
    // Neither can fail on a text area that is on show.
    let _ = area.set_selection_range(caret, caret).and_then(|()| area.focus());
    area.set_scroll_top((place.line * LINE_PIXELS) as i32 - area.client_height() / 3);
}
