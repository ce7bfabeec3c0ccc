//! The class files in a project's jars, which are unpacked only when they are asked for.

use std::collections::BTreeMap;
use std::io::Cursor;

use cafebabe::{ClassFile, ParseOptions};

use super::{imports, stub};
use crate::project::Files;
use crate::project::archive::{self, Store};
use crate::project::java_names::is_class_name;
use crate::project::limits::{LARGEST_CLASS, LARGEST_PROJECT, megabytes};
use crate::project::paths::{Role, role};

struct Entry {
    name: String,
    jar: usize,
    index: usize,
}

pub struct Jars<'f> {
    jars: Vec<(&'f str, archive::Zip<Cursor<&'f [u8]>>)>,
    classes: Vec<Entry>,
    /// How much may still be unpacked.
    room: u64,
    /// The first of each jar.
    pub faults: BTreeMap<&'f str, String>,
}

impl<'f> Jars<'f> {
    pub fn open(files: &'f Files) -> Self {
        let mut all = Self { jars: Vec::new(), classes: Vec::new(), room: LARGEST_PROJECT, faults: BTreeMap::new() };
        for (path, bytes) in files.iter().filter(|(path, _)| role(path) == Some(Role::Jar)) {
            match archive::open(Cursor::new(&bytes[..])) {
                Ok((names, zip)) => {
                    let entry = |(index, name): (usize, &String)| {
                        let name = name.strip_suffix(".class")?.replace(['/', '$'], ".");
                        (is_class_name(&name) && !imports::is_provided(&name)).then_some(Entry {
                            name,
                            jar: all.jars.len(),
                            index,
                        })
                    };
                    all.classes.extend(names.iter().enumerate().filter_map(entry));
                    all.jars.push((path, zip));
                }
                Err(fault) => _ = all.faults.insert(path, format!("{path} is not read: {fault}")),
            }
        }
        all
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// With dots before a nested class too.
    pub fn name(&self, class: usize) -> &str {
        &self.classes[class].name
    }

    /// A path for messages, and the outline of the class as a Java source.
    pub fn stub(&mut self, class: usize) -> Option<(String, String)> {
        let text = self.read(class, true, stub::write)?;
        Some((format!("{}!{}", self.jars[self.classes[class].jar].0, self.name(class)), text))
    }

    pub fn supertypes(&mut self, class: usize) -> Vec<String> {
        self.read(class, false, stub::supertypes).unwrap_or_default()
    }

    fn read<T>(&mut self, class: usize, with_code: bool, take: impl Fn(&ClassFile) -> T) -> Option<T> {
        let Entry { name, jar, index } = &self.classes[class];
        let (path, zip) = &mut self.jars[*jar];
        let mut read = || {
            let size = zip.size(*index).map_err(|error| error.to_string())?;
            let too_large =
                || format!("a class can have {}, and all {}", megabytes(LARGEST_CLASS), megabytes(LARGEST_PROJECT));
            self.room = self.room.checked_sub(size).filter(|_| size <= LARGEST_CLASS).ok_or_else(too_large)?;
            let bytes = zip.read(*index, size).map_err(|error| error.to_string())?;
            let parsed = cafebabe::parse_class_with_options(&bytes, ParseOptions::default().parse_bytecode(with_code));
            parsed.map(|parsed| take(&parsed)).map_err(|error| error.to_string())
        };
        read()
            .map_err(|fault| _ = self.faults.entry(path).or_insert(format!("`{name}` in {path} is not read: {fault}")))
            .ok()
    }
}
