//! Text to syntax: DRL, the paper's shorthand, and as much Java as it takes to see what code does.
//!
//! Parsing cannot fail. Errors are part of the result, and the parser goes on at the next rule.

pub mod choices;
pub mod code;
mod conditions;
mod declare;
pub mod duration;
mod expression;
mod items;
pub mod java;
mod lexer;
mod limits;
mod lombok;
mod operand;
mod parser;
mod rule;
mod shorthand;
mod statement;
pub mod syntax;
pub mod table;
#[cfg(test)]
mod tests;
pub mod traversal;

pub use expression::is_temporal;
pub use items::{parse, refuse_dsl};
pub use lexer::{is_identifier, unquote, words};
pub use limits::{MOST_PATTERNS, too_many_patterns};
