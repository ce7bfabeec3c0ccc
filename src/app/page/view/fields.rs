//! Form controls that show a value of the state.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::hooks::use_element;

#[derive(PartialEq, Properties)]
pub struct FieldProps {
    pub label: AttrValue,
    pub value: AttrValue,
    #[prop_or_default]
    pub placeholder: AttrValue,
    #[prop_or_default]
    pub class: Classes,
    /// The field goes back to `value` whenever this changes to more than 0, unless it is being typed in.
    #[prop_or_default]
    pub epoch: u32,
    pub onchange: Callback<String>,
}

/// Not the `value` attribute, with which each redrawing would undo what is being typed.
#[component]
pub fn Field(props: &FieldProps) -> Html {
    let (is_typed_in, epoch) = (use_mut_ref(|| false), use_last_epoch(props.epoch));
    let is_busy = is_typed_in.clone();
    let field = use_element((props.value.clone(), epoch), move |field: HtmlInputElement, (value, _)| {
        if !*is_busy.borrow() && field.value() != **value {
            field.set_value(value);
        }
    });
    let (typing, left) = (is_typed_in.clone(), is_typed_in.clone());
    let onchange = props.onchange.reform(move |event: Event| {
        is_typed_in.replace(false);
        event.target_unchecked_into::<HtmlInputElement>().value().trim().to_owned()
    });
    html! {
        <input
            ref={field}
            class={props.class.clone()}
            aria-label={props.label.clone()}
            placeholder={props.placeholder.clone()}
            autocomplete="off"
            spellcheck="false"
            oninput={move |_| _ = typing.replace(true)}
            onblur={move |_| _ = left.replace(false)}
            {onchange}
        />
    }
}

#[derive(PartialEq, Properties)]
pub struct ChoiceProps {
    #[prop_or_default]
    pub id: Option<AttrValue>,
    pub label: AttrValue,
    /// The name of a first option, whose value is empty.
    #[prop_or_default]
    pub none: Option<AttrValue>,
    pub options: Vec<AttrValue>,
    pub value: AttrValue,
    /// The choice goes back to `value` whenever this changes to more than 0.
    #[prop_or_default]
    pub epoch: u32,
    pub onchange: Callback<String>,
}

/// A `select` that shows `value`, whatever the user chose before.
#[component]
pub fn Choice(props: &ChoiceProps) -> Html {
    let shown = (props.value.clone(), props.options.clone(), use_last_epoch(props.epoch));
    let select = use_element(shown, |select: HtmlSelectElement, (value, ..)| select.set_value(value));
    let onchange = props.onchange.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <select id={props.id.clone()} ref={select} aria-label={props.label.clone()} autocomplete="off" {onchange}>
            if let Some(none) = &props.none {
                <option value="">{ none.clone() }</option>
            }
            for option in &props.options {
                <option value={option.clone()}>{ option.clone() }</option>
            }
        </select>
    }
}

/// Passes over 0, so that what was chosen stays on show while its edit is on its way.
#[hook]
fn use_last_epoch(epoch: u32) -> u32 {
    let last = use_mut_ref(|| epoch);
    if epoch > 0 {
        last.replace(epoch);
    }
    *last.borrow()
}

/// A check box, whose value is `true` or empty.
#[component]
pub fn Tick(props: &FieldProps) -> Html {
    let shown = (props.value == "true", use_last_epoch(props.epoch));
    let field = use_element(shown, |field: HtmlInputElement, &(is_on, _)| field.set_checked(is_on));
    let onchange = props.onchange.reform(|event: Event| {
        if event.target_unchecked_into::<HtmlInputElement>().checked() { "true" } else { "" }.to_owned()
    });
    html!(<input type="checkbox" ref={field} class={props.class.clone()} aria-label={props.label.clone()} {onchange} />)
}
