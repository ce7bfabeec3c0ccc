//! Makes JSON lines of an array of objects, or of objects over several lines, as the runtime's `JsonDocuments` does.

/// Whether a file that begins so needs it. In other files, a broken line costs only itself.
pub fn is_needed(start: &str, is_named_json: bool) -> bool {
    let start = start.trim_start_matches(|first: char| first.is_whitespace() || first == '\u{feff}');
    let line = start.split(['\n', '\r']).next().unwrap_or_default().trim_end();
    match start.strip_prefix('[') {
        Some(rest) => line == "[" || rest.trim_start().starts_with(['{', ']']),
        None => line == "{" || (is_named_json && line.starts_with('{') && !line.trim_end_matches(',').ends_with('}')),
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Within {
    #[default]
    Json,
    Text,
    Escape,
    LineComment,
    BlockComment,
}

/// Each record stays on the line where it begins, unless the one before it has that line.
#[derive(Default)]
pub struct Documents {
    within: Within,
    depth: usize,
    before: char,
    /// The line ends that have been read, and those that have been written.
    read: usize,
    written: usize,
}

impl Documents {
    /// The error is the line of a record that does not end where it should.
    pub fn push(&mut self, text: &str, is_last: bool, out: &mut String) -> Result<(), usize> {
        for character in text.chars() {
            let before = std::mem::replace(&mut self.before, character);
            let ends_line = matches!(character, '\n' | '\r');
            self.read += usize::from(ends_line && (before, character) != ('\r', '\n'));
            match (self.within, character) {
                (Within::Text | Within::Escape, _) if ends_line => return Err(self.written + 1),
                (Within::Text, '"') => self.within = Within::Json,
                (Within::Text, '\\') => self.within = Within::Escape,
                (Within::Text | Within::Escape, _) => self.within = Within::Text,
                (Within::LineComment, _) if ends_line => self.within = Within::Json,
                (Within::BlockComment, '/') if before == '*' => (self.within, self.before) = (Within::Json, ' '),
                (Within::LineComment | Within::BlockComment, _) => {}
                (Within::Json, '/') if before == '/' => self.within = Within::LineComment,
                (Within::Json, '*') if before == '/' => (self.within, self.before) = (Within::BlockComment, ' '),
                (Within::Json, '/') => {}
                (Within::Json, _) => {
                    self.outside_texts(character, out)?;
                    continue;
                }
            }
            let is_text =
                matches!(self.within, Within::Text | Within::Escape) || (self.within, character) == (Within::Json, '"');
            out.push(if is_text { character } else { ' ' });
        }
        if is_last && self.depth > 0 { Err(self.written + 1) } else { Ok(()) }
    }

    fn outside_texts(&mut self, character: char, out: &mut String) -> Result<(), usize> {
        if self.depth == 0 {
            while self.written < self.read {
                self.written += 1;
                out.push('\n');
            }
        }
        match (self.depth, character) {
            (0, '[' | ']' | ',') => return Ok(()),
            (0, '\u{feff}') | (_, ' ' | '\t' | '\n' | '\r') => {
                out.push(' ');
                return Ok(());
            }
            (_, '{' | '[') => self.depth += 1,
            (0, _) => return Err(self.written + 1),
            (_, '}' | ']') => self.depth -= 1,
            (_, '"') => self.within = Within::Text,
            _ => {}
        }
        out.push(character);
        if self.depth == 0 {
            self.written += 1;
            out.push('\n');
        }
        Ok(())
    }
}
