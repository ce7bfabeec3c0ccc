//! The text that a sheet becomes, with the cell of each line.

use super::Fault;
use crate::source::Cell;

#[derive(Debug)]
pub struct Drl {
    pub text: String,
    pub cells: Vec<Cell>,
    room: usize,
}

impl Drl {
    pub(super) fn with_room(room: usize) -> Self {
        Self { text: String::new(), cells: Vec::new(), room }
    }

    pub(super) fn line(&mut self, from: Cell, text: &str) -> Result<(), Fault> {
        if self.text.len() + text.len() > self.room {
            return Fault::at(from, format!("up to here, the rules come to more than {} MB", self.room >> 20));
        }
        self.text.extend([text, "\n"]);
        self.cells.extend(text.split('\n').map(|_| from));
        Ok(())
    }

    pub(super) fn append(&mut self, other: Self) {
        self.text += &other.text;
        self.cells.extend(other.cells);
    }
}
