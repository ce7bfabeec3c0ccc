//! Turns what the user dropped, or an example, into a document.

use std::io::{self, Read};

use cep_planner::app::protocol::{Anchor, Arrival, Document, Seed, Settings, Upload};
use cep_planner::bundle::Target;
use cep_planner::edit::{self, Edit};
use cep_planner::examples;
use cep_planner::plan::{Method, Plan};
use cep_planner::project::cluster::equal_machines;
use cep_planner::project::{self, Files, Project, Runs};
use js_sys::{Array, Uint8Array};
use web_sys::{Blob, FileReaderSync};

/// A longer file of events is never held whole.
const LONGEST_HELD_SAMPLE: f64 = 4e6;
const SAMPLE_ENDINGS: [&str; 4] = [".csv", ".tsv", ".jsonl", ".ndjson"];
/// The worker's memory ends at 4 GB.
const MOST_BYTES: f64 = 1e9;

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
    let (mut samples, held): (Vec<_>, Vec<_>) = uploads.into_iter().partition(|upload| {
        let path = upload.path.to_lowercase();
        upload.file.size() > LONGEST_HELD_SAMPLE && SAMPLE_ENDINGS.iter().any(|ending| path.ends_with(ending))
    });
    if held.iter().map(|upload| upload.file.size()).sum::<f64>() > MOST_BYTES {
        return Err("These files come to more than 1 GB. Choose just the rules, their classes and the events.".into());
    }
    if held.is_empty() {
        return Ok(Arrival { name, samples, run, ..Arrival::default() });
    }
    let read = |Upload { path, file }| match contents(&file) {
        Ok(bytes) => Ok((path, bytes.to_vec())),
        Err(error) => Err(format!("`{path}`: {error}")),
    };
    let mut opened = project::open(held.into_iter().map(read).collect::<Result<_, _>>()?)?;
    let upload = |(path, bytes): (String, Vec<u8>)| Upload { path, file: blob(&bytes) };
    samples.extend(opened.samples.into_iter().map(upload));
    if run.is_empty() {
        run.extend(opened.run.into_iter().map(upload));
    }
    let (count, changed) = opened.plan.as_ref().and_then(|plan| machines_of_flag(plan, &opened.files)).unzip();
    opened.files.extend(changed.into_iter().flatten());
    let remark =
        count.map(|count| format!("The bundle was made with `--machines {count}`, so the project now has those."));
    let mut document = document(opened.files);
    let has_adapter = |target: &Target| opened.bundled.iter().any(|path| path.starts_with(&target.adapter()));
    document.target = Target::ALL.into_iter().find(has_adapter).unwrap_or_default();
    if let Some(plan) = opened.plan {
        if let Ok(Method { strategy, model, objective, seed, effort, no_shards }) = serde_json::from_str(&plan) {
            document.settings = Settings { strategy, model, objective, effort, seed: Seed(seed), no_shards };
        }
        document.anchor = Some(Anchor { plan: plan.into(), is_exact: true, is_running: false });
    }
    Ok(Arrival { name, document, samples, run, skipped: opened.skipped, remark })
}

/// If the plan is for equal machines that its project does not have: their number, and the files that then change.
fn machines_of_flag(plan: &str, files: &Files) -> Option<(usize, Files)> {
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

/// Texts are decoded as the planner decodes them. One that cannot be keeps its bytes, and so its error.
pub fn document(files: Files) -> Document {
    let mut document = Document::default();
    for (path, bytes) in files {
        let mut scratch = Project::default();
        let file = (!path.to_lowercase().ends_with(".jar")).then(|| scratch.add_text(&path, &bytes));
        match file.filter(|_| scratch.diagnostics.is_empty()) {
            Some(file) => _ = document.texts.insert(path, scratch.sources.file(file).text.as_str().into()),
            None => _ = document.binaries.insert(path, bytes[..].into()),
        }
    }
    document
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
