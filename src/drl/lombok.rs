//! What Lombok's annotations add to a class: accessors, a constructor, and `final` or `static` on its fields.
//!
//! Whatever else Lombok writes has no code here, and is judged by its name like a method in a jar.

use std::collections::BTreeSet;

use super::code::{self, Code, Expr, ExprKind, Function, Parameter, Statement};
use super::syntax::{Annotation, Field, TypeDeclaration};
use crate::source::{Span, Word};

pub fn expand(class: &mut TypeDeclaration) {
    let names: BTreeSet<&str> = class.annotations.iter().map(|annotation| annotation.name.as_str()).collect();
    let on_class = |name: &str| names.contains(name);
    class.takes_fields_in_order |= on_class("allargsconstructor") || on_class("value");
    for field in &mut class.fields {
        field.is_final |= on_class("value") && !field.is_static && find(&field.annotations, "nonfinal").is_none();
        field.is_static |= on_class("utilityclass");
    }
    let mut made = Vec::new();
    for field in &class.fields {
        let own = |name: &str| find(&field.annotations, name);
        let has =
            |name: &str, all: &[&str]| own(name).is_some() || (!field.is_static && all.iter().any(|&a| on_class(a)));
        // `@Accessors` renames them.
        if on_class("accessors") || own("accessors").is_some() {
            continue;
        }
        if has("getter", &["getter", "data", "value"]) {
            made.push(getter(field, own("getter").is_some_and(|getter| getter.value.contains("lazy"))));
        }
        if has("setter", &["setter", "data"]) && !field.is_final {
            made.push(setter(field));
        }
    }
    // Lombok writes none that the class has, whatever the case of its name.
    let signature = |method: &Function| (method.name.text.to_ascii_lowercase(), method.parameters.len());
    let own: BTreeSet<_> = class.methods.iter().map(signature).collect();
    made.retain(|new| !own.contains(&signature(new)));
    class.methods.extend(made);
}

fn find<'a>(annotations: &'a [Annotation], name: &str) -> Option<&'a Annotation> {
    annotations.iter().find(|annotation| annotation.name == name)
}

/// `speed` and `isOn`, if that is a `boolean`, give `getSpeed` and `setOn`.
fn accessor(prefix: &str, field: &Field) -> String {
    let bare = field.name.strip_prefix("is").filter(|rest| is_flag(field) && rest.starts_with(char::is_uppercase));
    code::accessor(prefix, bare.unwrap_or(&field.name))
}

fn is_flag(field: &Field) -> bool {
    field.class.text == "boolean"
}

fn place(field: &Field) -> Expr {
    let node = |kind| Expr { kind, span: field.span };
    node(match field.is_static {
        true => ExprKind::Name(field.name.clone()),
        false => ExprKind::Field(Box::new(node(ExprKind::Name("this".to_owned()))), field.name.clone()),
    })
}

/// A lazy one runs the field's initialiser, and counts as code that was not read.
fn getter(field: &Field, is_lazy: bool) -> Function {
    let (span, statements) = (field.span, (!is_lazy).then(|| vec![Statement::Return(place(field))]));
    Function {
        name: Word { text: accessor(if is_flag(field) { "is" } else { "get" }, field), span },
        returns: Some(field.class.clone()),
        body: Some(Code { span, statements }),
        ..Function::default()
    }
}

fn setter(field: &Field) -> Function {
    // Methods are told apart by the places of their names.
    let (span, name) = (Span { end: field.span.start, ..field.span }, format!("${}", field.name));
    let value = Box::new(Expr { kind: ExprKind::Name(name.clone()), span });
    let assignment = Expr { kind: ExprKind::Assign(Box::new(place(field)), value), span };
    Function {
        name: Word { text: accessor("set", field), span },
        parameters: vec![Parameter { class: Some(field.class.clone()), name }],
        body: Some(Code { span, statements: Some(vec![Statement::Run(assignment)]) }),
        ..Function::default()
    }
}
