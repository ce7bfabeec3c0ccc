//! Files in a zip.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use super::{Files, layout};

const LARGEST_UNPACKED: u64 = 512 << 20;

/// The project's files in a zip of its folder, or of its bundle.
pub fn unzip(bytes: &[u8]) -> Result<Files, String> {
    let entries = entries(bytes, |path| !layout::is_sample(path))?;
    let mut files = layout::find(entries)?.files;
    files.retain(|path, _| super::is_project_file(path));
    Ok(files)
}

/// A zip that [`unzip`] gives these very files from.
pub fn zip(files: &Files) -> Vec<u8> {
    pack(files.iter().map(|(path, bytes)| (format!("{}/{path}", layout::CARRIED), &bytes[..], 0o644)))
}

/// Paths with their contents and modes. The dates are fixed, so the same files give the same bytes.
pub fn pack<'a>(files: impl Iterator<Item = (String, &'a [u8], u32)>) -> Vec<u8> {
    let write = || {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes, mode) in files {
            let options = SimpleFileOptions::default()
                .compression_method(CompressionMethod::Deflated)
                .last_modified_time(DateTime::default())
                .unix_permissions(mode);
            zip.start_file(path, options)?;
            zip.write_all(bytes)?;
        }
        zip.finish()
    };
    write().expect("writing files of distinct names to memory cannot fail").into_inner()
}

/// Every file's path. Only those that are of use and `wanted` are unpacked; the others are left empty.
pub(super) fn entries(bytes: &[u8], wanted: impl Fn(&str) -> bool) -> Result<Files, String> {
    let unreadable = |error: &dyn std::fmt::Display| format!("the zip cannot be read: {error}");
    let too_large = || format!("the zip unpacks to more than {} MB", LARGEST_UNPACKED >> 20);
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| unreadable(&error))?;
    let names: Vec<String> = archive.file_names().map(|name| name.replace('\\', "/")).collect();
    let (mut files, mut room) = (Files::new(), LARGEST_UNPACKED);
    for (index, name) in names.into_iter().enumerate().filter(|(_, name)| !name.ends_with('/')) {
        let mut contents = Vec::new();
        if layout::is_of_use(&name) && wanted(&name) {
            let entry = archive.by_index(index).map_err(|error| unreadable(&error))?;
            if entry.size() > room {
                return Err(too_large());
            }
            entry.take(room + 1).read_to_end(&mut contents).map_err(|error| unreadable(&error))?;
            room = room.checked_sub(contents.len() as u64).ok_or_else(too_large)?;
        }
        files.insert(name, contents);
    }
    Ok(files)
}
