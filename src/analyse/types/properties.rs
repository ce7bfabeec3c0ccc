//! Properties whose values follow from an object's fields alone, and the paths through them that can be keys.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::fields::{self, Kind};
use super::{Member, TypeId, Types, jdk};
use crate::drl::code::{Expr, ExprKind, Function, Statement};

/// For all the getters that one property leads to.
const MOST_GETTERS: usize = 32;

/// A class with more has only these taken from it, unless a rule names the others.
const MOST_PATHS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub class: TypeId,
    /// The fields from which it follows.
    pub inputs: BTreeSet<Member>,
    /// The field that it shows as it is, unless it is computed.
    pub field: Option<String>,
}

/// `None` unless it is the same function of the fields whenever it is read.
pub fn find(types: &Types, class: TypeId, name: &str) -> Option<Property> {
    Finder { types, getters_left: Cell::new(MOST_GETTERS) }.property(class, name)
}

/// The same for a path such as `place.till`. The empty path is the object itself.
pub fn at(types: &Types, class: TypeId, path: &str) -> Option<Property> {
    let itself = Property { class, inputs: BTreeSet::new(), field: None };
    path.split('.').filter(|name| !name.is_empty()).try_fold(itself, |owner, name| {
        let own = find(types, owner.class, name)?;
        Some(Property { inputs: &owner.inputs | &own.inputs, ..own })
    })
}

/// `None` unless the path can be a key.
pub fn key_kind(types: &Types, class: TypeId, path: &str) -> Option<Kind> {
    let found = fields::plain(types, class, path).or_else(|| fields::kind_of(types, at(types, class, path)?.class));
    found.filter(|kind| kind.can_be_key())
}

/// The paths that can be keys, of the class and of the objects that it holds.
pub fn key_paths(types: &Types, class: TypeId) -> Vec<String> {
    let own = readable(types, class);
    let nested = own.iter().flat_map(|name| {
        let held = find(types, class, name).into_iter().flat_map(|held| readable(types, held.class));
        held.map(move |inner| format!("{name}.{inner}"))
    });
    own.iter().cloned().chain(nested).filter(|path| key_kind(types, class, path).is_some()).take(MOST_PATHS).collect()
}

/// The property that shows a field as it is.
pub fn showing(types: &Types, class: TypeId, field: &str) -> Option<String> {
    let shows = |name: &String| find(types, class, name).is_some_and(|own| own.field.as_deref() == Some(field));
    let has_getter = types.methods(class).any(|(_, method)| fields::is_getter(method, field));
    let others = if has_getter { Vec::new() } else { readable(types, class) };
    others.into_iter().chain([field.to_owned()]).find(shows)
}

/// Where a class has getters, its other fields are taken to be private.
fn readable(types: &Types, class: TypeId) -> Vec<String> {
    let getters = types.methods(class).filter(|(_, method)| method.parameters.is_empty() && !method.is_static);
    let names = getters.filter_map(|(_, method)| fields::property(&method.name.text, "get"));
    let mut names: BTreeSet<String> = names.take(MOST_PATHS).collect();
    if names.is_empty() || !types[class].field_order.is_empty() {
        names.extend(types.fields(class).take(MOST_PATHS).map(|(name, _)| name.clone()));
    }
    names.into_iter().collect()
}

struct Finder<'a> {
    types: &'a Types,
    getters_left: Cell<usize>,
}

/// A getter that is being read.
struct Getter<'a> {
    owner: TypeId,
    locals: BTreeSet<&'a str>,
    inputs: BTreeSet<Member>,
}

impl Finder<'_> {
    fn property(&self, class: TypeId, name: &str) -> Option<Property> {
        let types = self.types;
        if fields::is_opaque(types, types.family(class), name) {
            return None;
        }
        let family = types.family(class).flat_map(|class| types.own_methods(class));
        let getters = family.filter(|(_, method)| fields::is_getter(method, name) && method.body.is_some());
        let found: Vec<Property> = getters.map(|(owner, method)| self.getter(owner, method)).collect::<Option<_>>()?;
        // A pattern on the class itself may read its field, where one on a subclass calls that class's getter.
        let is_declared = types.methods(class).any(|(_, method)| fields::is_getter(method, name));
        if !is_declared
            && found.iter().any(|own| own.field.as_deref() != Some(name) || types.field(class, name).is_none())
        {
            return None;
        }
        let generated = types.descendants(class).into_iter().filter(|&own| {
            own != class
                && types[own].fields.contains_key(name)
                && !types.own_methods(own).any(|(_, method)| fields::is_getter(method, name))
        });
        let mut found =
            found.into_iter().chain(generated.map(|own| self.field(own, name)).collect::<Option<Vec<_>>>()?);
        let first = found.next().or_else(|| self.field(class, name)).filter(|_| !types[class].is_disputed)?;
        found.try_fold(first, |all, own| {
            let field = all.field.filter(|field| Some(field) == own.field.as_ref());
            (all.class == own.class).then(|| Property { class: own.class, inputs: &all.inputs | &own.inputs, field })
        })
    }

    /// Where one field hides another, a pattern on the supertype reads the hidden one.
    fn field(&self, class: TypeId, name: &str) -> Option<Property> {
        let types = self.types;
        let held = types.field(class, name).filter(|field| !field.is_static)?.class;
        let owners = types.family(class).filter(|&own| types[own].is_source() && types[own].fields.contains_key(name));
        let inputs = BTreeSet::from([(class, name.to_owned())]);
        (owners.count() <= 1).then(|| Property { class: held, inputs, field: Some(name.to_owned()) })
    }

    fn getter(&self, owner: TypeId, method: &Function) -> Option<Property> {
        self.getters_left.set(self.getters_left.get().checked_sub(1)?);
        let class = self.types.meaning(self.types[owner].scope, &method.returns.as_ref()?.text)?;
        let statements = method.body.as_ref()?.statements.as_deref()?;
        if let [Statement::Return(value)] = statements
            && let Some(own) = fields::own_field(value).and_then(|name| self.field(owner, name))
        {
            let is_same = fields::kind_of(self.types, class) == fields::kind_of(self.types, own.class);
            return Some(Property { class, inputs: own.inputs, field: own.field.filter(|_| is_same) });
        }
        let mut getter = Getter { owner, locals: BTreeSet::new(), inputs: BTreeSet::new() };
        for statement in statements {
            self.follow(&mut getter, statement.value()?).filter(Option::is_none)?;
            if let Statement::Local { name, .. } = statement {
                getter.locals.insert(name);
            }
        }
        Some(Property { class, inputs: getter.inputs, field: None })
    }

    /// The class of the object that it gives, or none for a number, a text or the like; `None` if it may vary.
    fn follow(&self, getter: &mut Getter, value: &Expr) -> Option<Option<TypeId>> {
        let types = self.types;
        let found = match (&value.kind, fields::step(value)) {
            (ExprKind::Name(name), _) if getter.locals.contains(name.as_str()) => return Some(None),
            (ExprKind::Call { target: Some(target), name, arguments }, step) if target.name() != Some("this") => {
                self.all_plain(getter, arguments)?;
                let class = target.path().and_then(|path| types.qualify(types[getter.owner].scope, &path));
                if let Some(class) = class.filter(|class| jdk::is_jdk(class) && jdk::is_value(class)) {
                    return (!jdk::draws_at_random(&class, name) && !jdk::reads_wall_clock(&class, name))
                        .then_some(None);
                }
                let Some(owner) = self.follow(getter, target)? else { return Some(None) };
                self.property(owner, &step?.1)?
            }
            (ExprKind::Call { .. }, step) => self.property(getter.owner, &step?.1)?,
            (_, Some((None, name))) => match types.field(getter.owner, &name)? {
                own if own.is_static => return (own.is_final && types.is_value(own.class)).then_some(None),
                _ => self.field(getter.owner, &name)?,
            },
            (_, Some((Some(owner), name))) => match self.follow(getter, owner)? {
                Some(owner) => self.field(owner, &name)?,
                None => return Some(None),
            },
            (ExprKind::New { .. } | ExprKind::Assign(..) | ExprKind::Lambda { .. } | ExprKind::Switch(_), _) => {
                return None;
            }
            // Comparing an object with null says nothing that its fields do not.
            (ExprKind::Compare { left: Some(left), right, .. }, _) if matches!(right.kind, ExprKind::Constant) => {
                return self.follow(getter, left).map(|_| None);
            }
            _ => return self.all_plain(getter, value.parts()).map(|()| None),
        };
        getter.inputs.extend(found.inputs);
        Some(Some(found.class).filter(|&class| !types.is_value(class)))
    }

    fn all_plain<'e>(&self, getter: &mut Getter, values: impl IntoIterator<Item = &'e Expr>) -> Option<()> {
        values.into_iter().all(|value| self.follow(getter, value) == Some(None)).then_some(())
    }
}
