//! A project in a zip.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::Files;

const LARGEST_UNPACKED: u64 = 512 << 20;

/// The project's files in a zip, without the folder that holds them all, if there is one.
pub fn unzip(bytes: &[u8]) -> Result<Files, String> {
    let unreadable = |error: &dyn std::fmt::Display| format!("the zip cannot be read: {error}");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| unreadable(&error))?;
    let names: Vec<String> = archive.file_names().map(|name| name.replace('\\', "/")).collect();
    let mut listed = names.iter().filter(|name| !name.starts_with("__MACOSX") && !name.starts_with('.'));
    let top = listed.clone().next().and_then(|name| name.split_inclusive('/').next());
    let top = top.filter(|top| top.ends_with('/') && listed.all(|name| name.starts_with(top))).unwrap_or_default();
    let (mut files, mut room) = (Files::new(), LARGEST_UNPACKED);
    for (index, name) in names.iter().enumerate() {
        let Some(path) = name.strip_prefix(top).filter(|path| super::is_project_file(path)) else { continue };
        let mut contents = Vec::new();
        let entry = archive.by_index(index).map_err(|error| unreadable(&error))?;
        entry.take(room + 1).read_to_end(&mut contents).map_err(|error| unreadable(&error))?;
        room = room
            .checked_sub(contents.len() as u64)
            .ok_or_else(|| format!("the zip unpacks to more than {} MB", LARGEST_UNPACKED >> 20))?;
        files.insert(path.to_owned(), contents);
    }
    Ok(files)
}
