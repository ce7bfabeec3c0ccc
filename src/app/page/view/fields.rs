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

/// The keys for undo are then the field's own.
const TYPING: &str = "data-typing";

fn mark_typing(event: &Event, is_typing: bool) -> HtmlInputElement {
    let field: HtmlInputElement = event.target_unchecked_into();
    // It fails only for a name that is not valid.
    let _ = field.toggle_attribute_with_force(TYPING, is_typing);
    field
}

/// Not the `value` attribute, with which each redrawing would undo what is being typed.
#[component]
pub fn Field(props: &FieldProps) -> Html {
    let epoch = use_last_epoch(props.epoch);
    let field = use_element((props.value.clone(), epoch), |field: HtmlInputElement, (value, _)| {
        if !field.has_attribute(TYPING) && field.value() != **value {
            field.set_value(value);
        }
    });
    let onchange = props.onchange.reform(|event: Event| mark_typing(&event, false).value().trim().to_owned());
    html! {
        <input
            ref={field}
            class={props.class.clone()}
            aria-label={props.label.clone()}
            placeholder={props.placeholder.clone()}
            autocomplete="off"
            spellcheck="false"
            data-field=""
            oninput={|event: InputEvent| _ = mark_typing(&event, true)}
            onblur={|event: FocusEvent| _ = mark_typing(&event, false)}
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
    html!(<input type="checkbox" data-field="" ref={field} class={props.class.clone()} aria-label={props.label.clone()} {onchange} />)
}
