//! From what is typed into a cell or a field to JSON, and back.

use serde_json::Value;

const LISTS: [&str; 7] = ["files", "focus", "inserts", "outputs", "reads", "streams", "writes"];

/// Null for nothing, which removes the key.
pub fn parse(key: &str, typed: &str) -> Result<Value, String> {
    match (key, typed.trim()) {
        ("name" | "class", "") => Err(format!("a {key} cannot be empty")),
        (_, "") => Ok(Value::Null),
        ("rate" | "cores" | "speed" | "memory_mb", digits) => {
            let number = digits.parse::<f64>().ok().filter(|number| number.is_finite());
            number.map(Value::from).ok_or_else(|| format!("`{key}` must be a number, such as 3 or 0.7, not `{digits}`"))
        }
        ("drain" | "live" | "read_only", "true") => Ok(true.into()),
        ("session_key", text) if text.starts_with('{') => serde_json::from_str(text).map_err(|error| error.to_string()),
        ("key" | "session_key", text) => {
            items(text).map(|fields| if let [one] = &fields[..] { one.as_str().into() } else { fields.into() })
        }
        (_, text) if LISTS.contains(&key) => items(text).map(Value::from),
        (_, text) => Ok(text.into()),
    }
}

/// Names with commas between them. One that holds a comma is in quotes, as in JSON.
fn items(mut rest: &str) -> Result<Vec<String>, String> {
    let mut items = Vec::new();
    loop {
        rest = rest.trim_start_matches(|character: char| character == ',' || character.is_whitespace());
        if rest.is_empty() {
            return Ok(items);
        }
        let mut quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let (item, end) = match rest.starts_with('"').then(|| quoted.next()).flatten() {
            Some(item) => (item.map_err(|_| format!("a quote is not closed in `{rest}`"))?, quoted.byte_offset()),
            None => {
                let end = rest.find(',').unwrap_or(rest.len());
                (rest[..end].trim_end().to_owned(), end)
            }
        };
        items.push(item);
        rest = &rest[end..];
    }
}

pub fn list_text<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    let text = |item: &str| match item.contains([',', '"']) || item.contains(char::is_control) || item.trim() != item {
        true => Value::from(item).to_string(),
        false => item.to_owned(),
    };
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

fn looks_like_json(typed: &str) -> bool {
    typed.starts_with(['"', '[', '{']) || serde_json::from_str::<Value>(typed).is_ok()
}

/// A global's value as JSON, digit for digit. Plain words are a text.
pub fn json_of(typed: &str) -> Result<String, String> {
    if !looks_like_json(typed) {
        return Ok(Value::from(typed).to_string());
    }
    let checked = serde_json::from_str::<Value>(typed).map(|_| typed.to_owned());
    checked.map_err(|fault| format!("the value starts like JSON, but is none ({fault}); put a text in quotes"))
}

/// What [`json_of`] turns back into this.
pub fn value_text(json: &str) -> String {
    let is_plain = |text: &String| {
        !text.is_empty() && text.trim() == text && !text.contains(char::is_control) && !looks_like_json(text)
    };
    serde_json::from_str(json).ok().filter(is_plain).unwrap_or_else(|| json.to_owned())
}
