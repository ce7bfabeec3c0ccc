//! A class file as a Java source with its supertypes, annotations, fields and accessors, all by their full names. A
//! getter that only returns a field has that as its body.

use std::collections::BTreeMap;

use cafebabe::attributes::{Annotation, AnnotationElementValue as Value, AttributeData, AttributeInfo};
use cafebabe::bytecode::Opcode;
use cafebabe::descriptors::{FieldDescriptor, FieldType, ReturnDescriptor};
use cafebabe::{ClassAccessFlags, ClassFile, FieldAccessFlags, FieldInfo, MethodAccessFlags, MethodInfo};

use crate::escape::quoted;
use crate::project::java_names::{is_class_name, is_field_name};

fn dotted(name: &str) -> String {
    Some(name.replace(['/', '$'], "."))
        .filter(|name| is_class_name(name))
        .unwrap_or_else(|| "java.lang.Object".to_owned())
}

pub fn supertypes(class: &ClassFile) -> Vec<String> {
    let all = class.super_class.iter().chain(&class.interfaces).map(|name| dotted(name));
    all.filter(|name| !matches!(&**name, "java.lang.Object" | "java.lang.Record" | "java.lang.Enum")).collect()
}

pub fn write(class: &ClassFile) -> String {
    let (package, name) = class.this_class.rsplit_once('/').unwrap_or(("", &class.this_class));
    // What stands before a nested class is taken for its package, which gives it its full name.
    let (outer, name) =
        name.rsplit_once('$').map_or((package.to_owned(), name), |(outer, name)| (format!("{package}/{outer}"), name));
    let mut text =
        if outer.is_empty() { String::new() } else { format!("package {};\n", dotted(outer.trim_start_matches('/'))) };
    let has = |flag| class.access_flags.contains(flag);
    let is_sealed = class.attributes.iter().any(|one| matches!(one.data, AttributeData::PermittedSubclasses(_)));
    let keyword = if has(ClassAccessFlags::ENUM) {
        "enum"
    } else if has(ClassAccessFlags::ABSTRACT) {
        "abstract class"
    } else {
        "class"
    };
    text += &format!("{}{}{keyword} {name}", annotations(&class.attributes), if is_sealed { "sealed " } else { "" });
    text.extend(
        Some(supertypes(class).join(", ")).filter(|list| !list.is_empty()).map(|list| format!(" implements {list}")),
    );
    text += " {;\n";
    let is_shown = |method: &&MethodInfo| {
        let is_hidden = method.access_flags.intersects(MethodAccessFlags::SYNTHETIC | MethodAccessFlags::PRIVATE);
        let is_accessor =
            method.descriptor.parameters.is_empty() && !method.access_flags.contains(MethodAccessFlags::STATIC);
        is_field_name(&method.name) && (is_accessor && !is_hidden || !annotations(&method.attributes).is_empty())
    };
    let methods: Vec<&MethodInfo> = class.methods.iter().filter(is_shown).collect();
    let names = property_names(class, &methods);
    let is_written =
        |field: &&FieldInfo| !field.access_flags.intersects(FieldAccessFlags::SYNTHETIC | FieldAccessFlags::ENUM);
    for field in class.fields.iter().filter(is_written).filter(|field| is_field_name(&field.name)) {
        let flags = [
            (FieldAccessFlags::STATIC, "static "),
            (FieldAccessFlags::FINAL, "final "),
            (FieldAccessFlags::TRANSIENT, "transient "),
        ];
        let flags = String::from_iter(
            flags.iter().filter(|(flag, _)| field.access_flags.contains(*flag)).map(|(_, word)| *word),
        );
        let name = names.get(&*field.name).map_or(&*field.name, String::as_str);
        text += &format!(
            "  {}{flags}{}{} {name};\n",
            annotations(&field.attributes),
            type_name(&field.descriptor),
            elements(field)
        );
    }
    for method in methods {
        let body = match returned_field(method) {
            Some(field) => format!(" {{ return this.{}; }}", names.get(field).map_or(field, String::as_str)),
            None if method.access_flags.contains(MethodAccessFlags::ABSTRACT) => ";".to_owned(),
            None => " { throw null; }".to_owned(),
        };
        let result = if let ReturnDescriptor::Return(result) = &method.descriptor.return_type {
            type_name(result)
        } else {
            "void".to_owned()
        };
        let parameters =
            method.descriptor.parameters.iter().enumerate().map(|(at, one)| format!("{} p{at}", type_name(one)));
        let flag = if method.access_flags.contains(MethodAccessFlags::STATIC) { "static " } else { "" };
        text += &format!(
            "  {}{flag}{result} {}({}){body}\n",
            annotations(&method.attributes),
            method.name,
            Vec::from_iter(parameters).join(", ")
        );
    }
    text + "}\n"
}

/// The names that getters give to private fields of other names: `speed` for an `mSpeed` that `getSpeed` returns.
fn property_names<'c>(class: &ClassFile, methods: &[&'c MethodInfo]) -> BTreeMap<&'c str, String> {
    let named = |method: &&'c MethodInfo| {
        let mut rest = method.name.strip_prefix("get").or(method.name.strip_prefix("is"))?.chars();
        let name: String = rest.next().filter(|first| first.is_uppercase())?.to_lowercase().chain(rest).collect();
        Some((returned_field(method)?, name))
    };
    let all: Vec<(&str, String)> = methods.iter().filter_map(named).collect();
    let is_other = |(field, name): &&(&str, String)| {
        let is_private = |own: &FieldInfo| own.name == *field && own.access_flags.contains(FieldAccessFlags::PRIVATE);
        is_field_name(name)
            && class.fields.iter().any(is_private)
            && class.fields.iter().all(|own| !own.name.eq_ignore_ascii_case(name))
            && all.iter().filter(|other| other.0 == *field).count() == 1
    };
    all.iter().filter(is_other).cloned().collect()
}

fn returned_field<'m>(method: &'m MethodInfo) -> Option<&'m str> {
    let code = method
        .attributes
        .iter()
        .find_map(|one| if let AttributeData::Code(code) = &one.data { code.bytecode.as_ref() } else { None })?;
    let [(_, Opcode::Aload(0)), (_, Opcode::Getfield(field)), (_, last)] = &code.opcodes[..] else { return None };
    let returns =
        matches!(last, Opcode::Areturn | Opcode::Ireturn | Opcode::Lreturn | Opcode::Freturn | Opcode::Dreturn);
    let is_as_it_is = field.name_and_type.descriptor == method.descriptor.return_type.to_string();
    let is_own = method.descriptor.parameters.is_empty() && !method.access_flags.contains(MethodAccessFlags::STATIC);
    Some(&*field.name_and_type.name).filter(|name| returns && is_as_it_is && is_own && is_field_name(name))
}

fn type_name(descriptor: &FieldDescriptor) -> String {
    let name = match &descriptor.field_type {
        FieldType::Object(class) => return dotted(class) + &"[]".repeat(descriptor.dimensions.into()),
        FieldType::Byte => "byte",
        FieldType::Char => "char",
        FieldType::Double => "double",
        FieldType::Float => "float",
        FieldType::Integer => "int",
        FieldType::Long => "long",
        FieldType::Short => "short",
        FieldType::Boolean => "boolean",
    };
    name.to_owned() + &"[]".repeat(descriptor.dimensions.into())
}

/// The `<…>` of a field's type, with all classes in it side by side. What is no plain class counts as any object.
fn elements(field: &FieldInfo) -> String {
    let signature = field
        .attributes
        .iter()
        .find_map(|one| if let AttributeData::Signature(text) = &one.data { text.split_once('<') } else { None });
    let Some((_, within)) = signature.filter(|_| field.descriptor.dimensions == 0) else { return String::new() };
    let names = within.split(['<', '>', ';']).filter(|part| !part.is_empty());
    format!(
        "<{}>",
        Vec::from_iter(names.map(|part| dotted(part.trim_start_matches('+').strip_prefix('L').unwrap_or_default())))
            .join(", ")
    )
}

fn annotations(attributes: &[AttributeInfo]) -> String {
    let lists = attributes.iter().filter_map(|one| {
        if let AttributeData::RuntimeVisibleAnnotations(list) = &one.data { Some(list) } else { None }
    });
    lists.flatten().map(|one| annotation(one) + " ").collect()
}

fn annotation(annotation: &Annotation) -> String {
    let elements = annotation.elements.iter().map(|element| match &*element.name {
        "value" if annotation.elements.len() == 1 => value(&element.value),
        name => format!("{} = {}", if is_field_name(name) { name } else { "other" }, value(&element.value)),
    });
    format!("@{}({})", type_name(&annotation.type_descriptor), Vec::from_iter(elements).join(", "))
}

fn value(given: &Value) -> String {
    match given {
        Value::StringConstant(text) => quoted(text),
        Value::BooleanConstant(flag) => (*flag != 0).to_string(),
        Value::EnumConstant { const_name, .. } => dotted(const_name),
        Value::ClassLiteral { class_name } => {
            format!("{}.class", dotted(class_name.strip_prefix('L').unwrap_or_default().trim_end_matches(';')))
        }
        Value::AnnotationValue(inner) => annotation(inner),
        Value::ArrayValue(values) => format!("{{{}}}", Vec::from_iter(values.iter().map(value)).join(", ")),
        _ => "0".to_owned(),
    }
}
