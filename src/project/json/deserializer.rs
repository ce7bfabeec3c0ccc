//! Lets serde read a type from a file as people write it, with numbers or `true` in quotes, and with the messages of
//! the other settings. serde asks for each value by its type, and names the keys that it knows.

use std::cell::RefCell;
use std::fmt;

use jsonc_parser::ast::Value;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, Visitor};

use super::{Reader, digits};
use crate::diagnostic::Severity;

/// A value that is of the wrong kind is reported and replaced by an empty one, so that it does not hide the next.
#[derive(Clone, Copy)]
pub struct Node<'a, 'd> {
    pub value: &'a Value<'a>,
    /// The nearest key above it.
    pub key: &'a str,
    pub reader: &'a RefCell<Reader<'d>>,
}

/// Why reading cannot go on.
#[derive(Debug)]
pub enum Stop {
    Reported,
    Missing(&'static str),
    /// What a type demands of its value, such as "must be at least 0".
    Unfit(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

impl std::error::Error for Stop {}

impl de::Error for Stop {
    fn custom<T: fmt::Display>(demand: T) -> Self {
        Self::Unfit(demand.to_string())
    }

    fn missing_field(key: &'static str) -> Self {
        Self::Missing(key)
    }
}

impl<'a> Node<'a, '_> {
    fn reject<T>(self, message: impl Into<String>) -> Option<T> {
        self.reader.borrow_mut().reject(self.value, message)
    }

    fn number(self) -> Option<f64> {
        self.reader.borrow_mut().number(self.value, &format!("`{}`", self.key))
    }

    fn whole<T: TryFrom<i128> + fmt::Display>(self, least: T, most: T) -> Option<T> {
        let (number, written) = (self.number()?, digits(self.value));
        // A seed has more digits than a fraction holds.
        let demand = match T::try_from(written.parse().unwrap_or(number as i128)) {
            _ if number.fract() != 0.0 => "must be a whole number".to_owned(),
            Ok(whole) => return Some(whole),
            Err(_) if number < 0.0 => format!("must be at least {least}"),
            Err(_) => format!("can be at most {most}"),
        };
        self.reject(format!("`{}` is {written}, but {demand}", self.key))
    }

    fn text(self) -> Option<&'a str> {
        self.value.as_string_lit().map(|text| &*text.value).or_else(|| self.reject("expected a text in quotes"))
    }
}

impl<'de> Deserializer<'de> for Node<'_, '_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match self.value {
            Value::Object(_) => self.deserialize_map(visitor),
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::StringLit(_) => self.deserialize_string(visitor),
            Value::NumberLit(_) => self.deserialize_f64(visitor),
            Value::BooleanLit(_) => self.deserialize_bool(visitor),
            Value::NullKeyword(_) => visitor.visit_unit(),
        }
    }

    /// A key with `null` counts as left out, and one that the type lacks is worth only a warning.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let mut object = self.reader.borrow_mut().object(self.value).ok_or(Stop::Reported)?;
        let known =
            Vec::from_iter(keys.iter().filter_map(|&key| Some((key, Node { value: object.get(key)?, key, ..self }))));
        self.reader.borrow_mut().finish_with(object, Severity::Warning);
        visitor.visit_map(MapDeserializer::new(known.into_iter()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        let entries = self.reader.borrow_mut().entries(Some(self.value));
        let entries = entries.iter().map(|(key, value)| (&*key.text, Node { value, key: &key.text, ..self }));
        visitor.visit_map(MapDeserializer::new(entries))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        let items = self.reader.borrow_mut().array(Some(self.value));
        visitor.visit_seq(SeqDeserializer::new(items.iter().map(|value| Node { value, ..self })))
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, choices: &[&str], visitor: V) -> Result<V::Value, Stop> {
        let other = |text| format!("`{}` is \"{text}\", but must be one of {}", self.key, choices.join(", "));
        let choice =
            self.text().and_then(|text| choices.contains(&text).then_some(text).or_else(|| self.reject(other(text))));
        visitor.visit_enum(choice.unwrap_or(choices[0]).into_deserializer())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_some(self)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_str(self.text().unwrap_or_default())
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_bool(self.reader.borrow_mut().flag(self.value).unwrap_or_default())
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_f64(self.number().unwrap_or_default())
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_i64(self.whole(i64::MIN, i64::MAX).unwrap_or_default())
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_u64(self.whole(0, u64::MAX).unwrap_or_default())
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        self.deserialize_u64(visitor)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 f32 char str bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct identifier
        ignored_any
    }
}

impl IntoDeserializer<'_, Stop> for Node<'_, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
