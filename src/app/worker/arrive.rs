//! Turns what the user dropped, or an example, into a document.

use std::io::{self, Read};

use cep_planner::app::protocol::{Anchor, Arrival, Document, Seed, Settings, Upload};
use cep_planner::bundle::Target;
use cep_planner::edit::{self, Edit};
use cep_planner::examples;
use cep_planner::plan::{Method, Plan};
use cep_planner::project::cluster::equal_machines;
use cep_planner::project::limits::check_text_size;
use cep_planner::project::{self, Encoding, Encodings, Files, Opened, Project, Runs, Store, Text};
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
    let remark =
        count.map(|count| format!("The bundle was made with `--machines {count}`, so the project now has those."));
    let mut document = document(in_utf8(opened.files));
    let has_files_in = |folder: &str| opened.bundled.iter().any(|path| path.starts_with(folder));
    document.target = Target::of_bundle(has_files_in).unwrap_or_default();
    if let Some(plan) = opened.plan {
        if let Some(Method { strategy, model, objective, seed, effort, no_shards }) = Method::read(&plan) {
            document.settings = Settings { strategy, model, objective, effort, seed: Seed(seed), no_shards };
        }
        document.anchor = Some(Anchor { plan: plan.into(), is_exact: true, is_running: false });
    }
    let remarks = remark.into_iter().collect();
    Ok(Arrival { name, document, samples, run, skipped: opened.skipped, remarks })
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
