//! Turns what the user dropped, or an example, into a document.

use std::io::{self, Read};

use cep_planner::app::protocol::{Anchor, Arrival, Document, Seed, Settings, Upload};
use cep_planner::diagnostic::some_of;
use cep_planner::edit::{self, Edit};
use cep_planner::examples;
use cep_planner::pipeline::Choices;
use cep_planner::plan::{Method, Plan};
use cep_planner::project::cluster::equal_machines;
use cep_planner::project::limits::check_text_size;
use cep_planner::project::{self, CHOICES, Encoding, Encodings, Files, Opened, Project, Runs, Store, Text};
use js_sys::{Array, Uint8Array};
use web_sys::{Blob, FileReaderSync};

/// Stands for a file of events while the files are sorted out, followed by its index. No text begins so.
const UNREAD: &[u8] = b"\0\0\0";

pub fn example(name: &str) -> Arrival {
    let mut files = examples::project(name).unwrap_or_default();
    files.retain(|path, _| project::is_project_file(path));
    Arrival { name: name.to_owned(), document: document(files), ..Arrival::default() }
}

pub fn open(uploads: Vec<Upload>) -> Result<Arrival, String> {
    let name = name_of(&uploads);
    // Before the rest is read, since detections can be of any size, and a bundle's other files are passed over.
    let runs = Runs::among(uploads.iter().map(|upload| &upload.path));
    let (mut run, uploads): (Vec<_>, Vec<_>) = uploads.into_iter().partition(|upload| runs.hold(&upload.path));
    run.retain(|upload| runs.first_holds(&upload.path));
    let paths: Vec<String> = uploads.iter().map(|upload| upload.path.clone()).collect();
    let mut opened = Opened::of_drop(&paths, &mut Uploads(&uploads))?;
    let mut choices = Choices::of(&opened)?;
    let upload = |(path, bytes): (String, Vec<u8>)| {
        let index = bytes.strip_prefix(UNREAD).and_then(|index| index.try_into().ok()).map(usize::from_le_bytes);
        let dropped = index.and_then(|index| uploads.get(index));
        Upload { path, file: dropped.map_or_else(|| blob(&bytes), |upload| upload.file.clone()) }
    };
    let samples = opened.samples.into_iter().map(upload).collect();
    if run.is_empty() {
        run.extend(opened.run.into_iter().map(upload));
    }
    let (count, changed) = opened.plan.as_ref().and_then(|plan| machines_of_flag(plan, &opened.files)).unzip();
    opened.files.extend(changed.into_iter().flatten());
    let machines =
        count.map(|count| format!("The bundle was made for {count} equal machines, so the project now has those."));
    let edited: Vec<&str> = opened.edited.iter().map(|path| project::file_name(path)).collect();
    let edited =
        (!edited.is_empty()).then(|| format!("The project has your edits to the bundle's {}.", some_of(&edited)));
    let has_choices = opened.choices.is_some() || opened.plan.is_some();
    if let Some(plan) = opened.plan.filter(|_| opened.choices.is_none()) {
        if let Some(Method { strategy, model, objective, seed, effort, no_shards }) = Method::read(&plan) {
            choices.settings = Settings { strategy, model, objective, effort, seed: Seed(seed), no_shards };
        }
        choices.anchor = Some(Anchor { plan: plan.into(), is_exact: true, is_running: false });
    }
    // A bundle is downloaded under the names of its project and its engine.
    let ending = format!("-{}", choices.target.name().to_lowercase());
    let name = name.strip_suffix(&ending).filter(|_| !opened.bundled.is_empty()).unwrap_or(&name);
    let name = if choices.name.is_empty() { name.to_owned() } else { choices.name.clone() };
    let mut document = document(in_utf8(opened.files));
    document.choose(choices);
    let remarks = machines.into_iter().chain(edited).collect();
    Ok(Arrival { name, document, has_choices, samples, run, skipped: opened.skipped, remarks })
}

/// A zip from which [`open`] gives this very project.
pub fn export(name: &str, document: &Document) -> Vec<u8> {
    let mut files = document.files();
    files.insert(CHOICES.to_owned(), document.choices(name).to_json().into_bytes());
    project::zip(&files)
}

/// A file must be where an import of the project's export would put it, and push no other out.
pub fn objection(paths: &[String], old: Option<&String>, new: &str) -> Option<String> {
    let after: Vec<String> = paths.iter().filter(|path| Some(*path) != old).cloned().chain([new.to_owned()]).collect();
    let (before, misplaced) = (project::misplaced(paths), project::misplaced(&after));
    let kind = |path: &str| Some(project::extension(path)).filter(|ending| !project::is_text(path) || ending == "csv");
    let keeps_kind = old.and_then(|old| kind(old)) == kind(new);
    let is_table = kind(new).is_some() && project::may_hold_rules(new);
    let usual =
        "A name is like `rules/cards.drl`, `data.json`, `cluster.json`, `kmodule.xml` or `java/bank/Card.java`.";
    match misplaced.iter().find(|found| !(before.contains(found) || (found.0 == new && is_table))) {
        Some((path, _)) if *path != new => Some(format!("Beside that file, `{path}` would no longer be read.")),
        Some((_, Some(place))) => Some(format!("Name it `{place}`, as an import would.")),
        None if keeps_kind => None,
        _ => Some(usual.to_owned()),
    }
}

/// Events are left where they are.
struct Uploads<'a>(&'a [Upload]);

impl Store for Uploads<'_> {
    fn size(&mut self, index: usize) -> io::Result<u64> {
        Ok(self.0[index].file.size() as u64)
    }

    fn read(&mut self, index: usize, size: u64) -> io::Result<Vec<u8>> {
        self.head(index, size)
    }

    fn head(&mut self, index: usize, most: u64) -> io::Result<Vec<u8>> {
        let start = self.0[index].file.slice_with_f64_and_f64(0.0, most as f64).map_err(|_| unreadable())?;
        contents(&start).map(|bytes| bytes.to_vec())
    }

    fn events(&mut self, index: usize, _: u64) -> io::Result<Vec<u8>> {
        Ok([UNREAD, &index.to_le_bytes()].concat())
    }
}

pub fn text(upload: &Upload) -> Result<String, String> {
    check_text_size(&upload.path, upload.file.size() as u64)?;
    project::decode_whole(&upload.path, &bytes_of(upload)?)
}

fn bytes_of(Upload { path, file }: &Upload) -> Result<Vec<u8>, String> {
    contents(file).map(|bytes| bytes.to_vec()).map_err(|error| format!("`{path}`: {error}"))
}

/// If the plan is for equal machines that its project does not have: their number, and the files that then change.
pub fn machines_of_flag(plan: &str, files: &Files) -> Option<(usize, Files)> {
    let planned: Vec<String> = Plan::read(plan).ok()?.machines.into_iter().map(|machine| machine.name).collect();
    let (count, own) = (planned.len(), edit::machine_names(files));
    let is_of_flag = own != planned && equal_machines(count).iter().map(|machine| &machine.name).eq(&planned);
    Some((count, is_of_flag.then(|| edit::apply(files, &Edit::ReplaceMachines { count }).ok())??))
}

/// That of the folder or the zip, or else of the first rule file.
fn name_of(uploads: &[Upload]) -> String {
    let paths = || uploads.iter().map(|upload| upload.path.as_str());
    let folder = paths().next().and_then(|path| path.split_inclusive('/').next()).filter(|top| top.ends_with('/'));
    let folder = folder.filter(|top| paths().all(|path| path.starts_with(top))).map(|top| top.trim_end_matches('/'));
    let stem = |ending| paths().find_map(|path| path.rsplit('/').next()?.strip_suffix(ending));
    folder.or_else(|| stem(".zip")).or_else(|| stem(".drl")).unwrap_or("project").to_owned()
}

/// The editor holds text, so a project whose `data.json` names its encoding becomes the copy that a bundle would carry.
fn in_utf8(mut files: Files) -> Files {
    let named = Encodings::named_in(&files).project.map(|_| Project::read(&files));
    if let Some(project) = named.filter(|project| project.diagnostics.iter().all(|one| one.code != "encoding")) {
        files.extend(project.files().map(|(path, bytes)| (path, bytes.to_vec())));
    }
    files
}

/// A file that is not UTF-8, and has no byte-order mark, keeps its bytes, and so its error.
pub fn document(files: Files) -> Document {
    let mut document = Document::default();
    for (path, bytes) in files {
        match project::is_text(&path).then(|| project::decode(&bytes, None)) {
            Some(Text { text, fault: None }) => _ = document.texts.insert(path, text.into()),
            _ => _ = document.binaries.insert(path, bytes[..].into()),
        }
    }
    document
}

pub fn decode_rest(document: &mut Document, encoding: Encoding) -> Result<(), String> {
    let read =
        document.undecoded().map(|(path, bytes)| (path.clone(), project::decode(&bytes.0.to_vec(), Some(encoding))));
    let fitting: Vec<_> = read.filter(|(_, read)| read.fault.is_none()).collect();
    if fitting.is_empty() {
        return Err(format!("Those files are not in {encoding} either."));
    }
    for (path, Text { text, .. }) in fitting {
        document.remove(&path);
        document.texts.insert(path, text.into());
    }
    Ok(())
}

fn blob(bytes: &[u8]) -> Blob {
    Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).expect("bytes make a blob")
}

fn contents(blob: &Blob) -> io::Result<Uint8Array> {
    let buffer = FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(blob));
    buffer.map(|buffer| Uint8Array::new(&buffer)).map_err(|_| unreadable())
}

fn unreadable() -> io::Error {
    io::Error::other("the browser could not read it; it may have been moved or changed since it was chosen")
}

/// Reads a file piece by piece.
pub struct BlobReader<'a> {
    pub blob: &'a Blob,
    pub position: f64,
}

impl Read for BlobReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = self.blob.slice_with_f64_and_f64(self.position, self.position + buffer.len() as f64);
        let bytes = contents(&piece.map_err(|_| unreadable())?)?;
        let length = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..length]);
        self.position += length as f64;
        Ok(length)
    }
}
