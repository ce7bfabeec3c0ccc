//! Keeps users' text as text in the languages that the planner writes.

use std::fmt::Write;

/// A quoted literal for Java and DRL alike.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            '\n' => literal.push_str("\\n"),
            '\r' => literal.push_str("\\r"),
            // Java decodes `\u` before it reads the literal, so this form would not do for the four above.
            _ if breaks_lines(character) => _ = write!(literal, "\\u{:04x}", u32::from(character)),
            _ => literal.push(character),
        }
    }
    literal + "\""
}

/// For element text and quoted attributes of XML and SVG. Characters that XML forbids are replaced.
pub fn xml(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            '\t' | '\n' | '\r' => escaped.push(' '),
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => escaped.push('\u{fffd}'),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// For a cell of a Markdown table.
pub fn markdown(text: &str) -> String {
    let escape = |character: char| character.is_ascii_punctuation().then_some('\\').into_iter().chain([character]);
    one_line(text).chars().flat_map(escape).collect()
}

/// For a `//` comment in DRL, and for a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(breaks_lines, " ")
}

fn breaks_lines(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_place() {
        let text = "a\"b\\u000a\n</script>&'|é\u{1}";
        assert_eq!(quoted(text), r#""a\"b\\u000a\n</script>&'|é\u0001""#);
        assert_eq!(xml(text), "a&quot;b\\u000a &lt;/script&gt;&amp;&#39;|é\u{fffd}");
        assert_eq!(markdown("<b>|\n*"), r"\<b\>\| \*");
    }
}
