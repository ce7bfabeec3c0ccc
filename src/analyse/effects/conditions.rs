//! The variables that a rule's conditions bind, and the code that runs inside them.

use super::value::{Origin, Value};
use super::walk::{Frame, Walker};
use crate::analyse::items::Scoped;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Accumulate, Condition, Pattern, PatternSource, Query};

const NUMERIC_FUNCTIONS: [&str; 7] = ["count", "sum", "average", "variance", "standardDeviation", "sumBD", "averageBD"];

impl Walker<'_, '_> {
    pub fn condition(&mut self, frame: &mut Frame, condition: &Condition) {
        self.descend(|walker| walker.condition_kind(frame, condition));
    }

    fn condition_kind(&mut self, frame: &mut Frame, condition: &Condition) {
        match condition {
            Condition::Pattern(pattern) => _ = self.pattern(frame, pattern),
            Condition::And(_) | Condition::Or(_) | Condition::Forall(_) | Condition::Not(_) | Condition::Exists(_) => {
                condition.parts().iter().for_each(|part| self.condition(frame, part));
            }
            Condition::Eval(test) => self.test(frame, test),
            Condition::Accumulate(accumulate) => _ = self.accumulate(frame, accumulate),
        }
    }

    /// Gives what the pattern matches.
    fn pattern(&mut self, frame: &mut Frame, pattern: &Pattern) -> Value {
        self.move_to(pattern.class.span);
        let queries = self.items.queries_called(pattern, frame.scope);
        let is_query = !queries.is_empty();
        let matched = if !is_query {
            self.matched(frame, pattern)
        } else {
            let arguments = pattern.positional.iter().map(|argument| self.value(frame, argument));
            let given: Value = arguments.collect();
            queries.into_iter().map(|query| self.query(query, &given)).collect()
        };
        if let Some(name) = &pattern.binding {
            frame.assign(name, matched.clone());
        }
        let outer = frame.this.replace(matched.clone());
        for argument in pattern.positional.iter().chain(pattern.constraints.iter().filter(|_| is_query)) {
            match &argument.kind {
                // An unbound name takes the value of a field, or of the query's parameter.
                ExprKind::Name(name) | ExprKind::Bind(name, _) if !self.items.globals.contains_key(name.as_str()) => {
                    let value = if is_query { matched.clone() } else { self.member(&matched, true) };
                    frame.assign(name, value);
                }
                _ => self.test(frame, argument),
            }
        }
        pattern.constraints.iter().for_each(|constraint| self.test(frame, constraint));
        frame.this = outer;
        matched
    }

    fn matched(&mut self, frame: &mut Frame, pattern: &Pattern) -> Value {
        let class = self.resolve(frame, Some(&pattern.class));
        let value = match &pattern.source {
            PatternSource::Expression(source) => {
                // `from` takes the elements of a collection, and anything else as it is.
                let mut value = self.value(frame, source);
                let elements = self.member(&value, true);
                value.join(elements);
                Value { class: None, ..value }
            }
            PatternSource::Collect(input) => {
                let gathered = match &**input {
                    Condition::Pattern(inner) => self.pattern(frame, inner),
                    other => {
                        self.condition(frame, other);
                        self.member(&Origin::Match.into(), true)
                    }
                };
                self.store(&gathered);
                Origin::Held.into()
            }
            PatternSource::Accumulate(accumulate) => self.accumulate(frame, accumulate),
            _ => {
                for window in self.items.windows_read(pattern, frame.scope) {
                    if !matches!(window.item.source, PatternSource::Window(_)) && self.call_depth < 2 {
                        self.call_depth += 1;
                        self.pattern(&mut Frame::new(window.scope), window.item);
                        self.call_depth -= 1;
                    }
                }
                let facts = self.items.facts_read(self.types, pattern, frame.scope).into_iter();
                return Value { class, ..facts.map(Value::fact).collect() };
            }
        };
        value.with_class(class, self.types)
    }

    /// Gives whatever the query's parameters may come to hold.
    fn query(&mut self, query: Scoped<&Query>, given: &Value) -> Value {
        let key = (query.item.name.span, vec![given.clone()]);
        if let Some(result) = self.recall(&key) {
            return result;
        }
        self.call_depth += 1;
        let mut frame = Frame::new(query.scope);
        for parameter in &query.item.parameters {
            self.declare(&mut frame, parameter.class.as_ref(), &parameter.name, Value { class: None, ..given.clone() });
        }
        query.item.conditions.iter().for_each(|condition| self.condition(&mut frame, condition));
        self.call_depth -= 1;
        let bound = query.item.parameters.iter().filter_map(|parameter| frame.variables.remove(&parameter.name));
        self.learn(key, |result| result.origins.extend(bound.flat_map(|value| value.origins)))
    }

    fn accumulate(&mut self, frame: &mut Frame, accumulate: &Accumulate) -> Value {
        self.condition(frame, &accumulate.input);
        let mut result: Value =
            accumulate.functions.iter().map(|function| self.accumulate_function(frame, function)).collect();
        if !accumulate.code.is_empty() {
            accumulate.code.iter().for_each(|code| _ = self.code(frame, code));
            // The result is one of the variables, or made from them.
            let variables: Value = frame.variables.values().cloned().collect();
            self.store(&variables);
            result = self.member(&Origin::Held.into(), true);
        }
        accumulate.constraints.iter().for_each(|constraint| self.test(frame, constraint));
        result
    }

    fn accumulate_function(&mut self, frame: &mut Frame, function: &Expr) -> Value {
        match &function.kind {
            ExprKind::Bind(name, call) => {
                let value = self.accumulate_function(frame, call);
                frame.assign(name, value.clone());
                value
            }
            ExprKind::Call { target: None, name, arguments } => {
                let given: Value = arguments.iter().map(|argument| self.value(frame, argument)).collect();
                self.observe(&given);
                if NUMERIC_FUNCTIONS.contains(&name.as_str()) {
                    return Value::default();
                }
                if matches!(name.as_str(), "min" | "max") {
                    return given;
                }
                self.store(&given);
                if matches!(name.as_str(), "collectList" | "collectSet") {
                    return Origin::Held.into();
                }
                self.hand(&given, None);
                self.member(&Origin::Held.into(), true)
            }
            _ => self.value(frame, function),
        }
    }
}
