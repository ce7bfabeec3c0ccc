//! CodeMirror as a component. Its code is loaded when the first one appears.

use std::cell::RefCell;
use std::rc::Rc;

use cep_planner::app::protocol::{Message, Place, encode};
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::parts::empty;
use crate::glue;
use crate::state::Jump;

/// Equal only to itself, however long and whatever it holds.
pub struct Same<T: ?Sized>(pub Rc<T>);

impl<T: ?Sized> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub path: String,
    pub text: Same<str>,
    /// `None` leaves the marks where typing has taken them.
    #[prop_or_default]
    pub messages: Option<Vec<Message>>,
    /// The lines of what is selected; `None` leaves them as the marks.
    pub shaded: Option<Option<Place>>,
    pub jump: Option<Same<Jump>>,
    /// Without it the text is only shown.
    #[prop_or_default]
    pub onedit: Option<Callback<Rc<str>>>,
    /// Given the caret's line.
    pub oncaret: Callback<usize>,
}

#[component]
pub fn Editor(props: &Props) -> Html {
    let (frame, opened) = (use_node_ref(), use_state(|| None::<Result<glue::Editor, String>>));
    // The props as they are now, with the text that the editor has.
    let latest = use_mut_ref(|| props.clone());
    let held = use_mut_ref(|| None::<(String, Same<str>)>);
    latest.replace(props.clone());

    let (parent, setter, typed) = (frame.clone(), opened.setter(), held.clone());
    use_effect_with((), move |()| {
        let parent = parent.cast::<Element>().expect("the frame is drawn");
        let is_editable = latest.borrow().onedit.is_some();
        let listener = Closure::<dyn Fn(JsValue)>::new(move |news| report(&latest, &typed, &news)).into_js_value();
        spawn_local(async move {
            let editor = glue::open_editor(&parent, is_editable, listener).await;
            let editor: Result<glue::Editor, _> = editor.map(JsCast::unchecked_into).map_err(glue::reason);
            match editor {
                Ok(editor) if !parent.is_connected() => editor.destroy(),
                editor => setter.set(Some(editor)),
            }
        });
    });
    let editor = (*opened).clone().and_then(Result::ok);
    use_effect_with(editor.clone(), |editor| {
        let editor = editor.clone();
        move || editor.iter().for_each(glue::Editor::destroy)
    });
    let place = (editor, props.path.clone());
    use_effect_with((place.clone(), props.text.clone()), move |((editor, path), text)| {
        let shown = Some((path.clone(), text.clone()));
        if let Some(editor) = editor
            && held.replace(shown.clone()) != shown
        {
            editor.show(path, &text.0);
        }
    });
    use_effect_with((place.clone(), props.messages.clone()), |((editor, _), messages)| {
        editor.as_ref().zip(messages.as_ref()).inspect(|(editor, messages)| editor.mark(encode(messages)));
    });
    use_effect_with((place.clone(), props.shaded.clone()), |((editor, _), shaded)| {
        editor.as_ref().zip(shaded.as_ref()).inspect(|(editor, place)| editor.shade(encode(place)));
    });
    use_effect_with((place, props.jump.clone()), |((editor, _), jump)| {
        if let Some((editor, Same(jump))) = editor.as_ref().zip(jump.as_ref()) {
            editor.reveal(encode(&jump.place), jump.takes_focus);
        }
    });
    html! {
        <>
            if let Some(Err(reason)) = &*opened {
                { empty(&format!("The editor did not load: {reason}. Check the network, and reload the page.")) }
            }
            <div class="editor" ref={frame} />
        </>
    }
}

/// `news` is the new text, or else the caret's line.
fn report(props: &RefCell<Props>, held: &RefCell<Option<(String, Same<str>)>>, news: &JsValue) {
    let Props { path, onedit, oncaret, .. } = props.borrow().clone();
    if let Some((text, onedit)) = news.as_string().map(Rc::<str>::from).zip(onedit) {
        held.replace(Some((path, Same(text.clone()))));
        onedit.emit(text);
    } else if let Some(line) = news.as_f64() {
        oncaret.emit(line as usize);
    }
}
