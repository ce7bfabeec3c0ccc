//! Files in a zip, which are written at once and read one by one.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, SUPPORTED_COMPRESSION_METHODS, ZipArchive, ZipWriter};

use super::limits::{self, LARGEST_ZIP_DIRECTORY, megabytes};
use super::{Files, layout};

/// The record that ends a zip, with the longest comment and the records of a zip64 before it.
const LONGEST_END: u64 = 22 + 65_535 + 20 + 56;

/// Files that are read only when they are asked for, by the index of their path.
pub trait Store {
    /// Whether reading unpacks, so that files of events count towards the limit too.
    const IS_PACKED: bool = false;
    /// Whether the paths may all start with the name of the project's folder.
    const MAY_HAVE_TOP: bool = true;

    fn size(&mut self, index: usize) -> io::Result<u64>;
    fn read(&mut self, index: usize, size: u64) -> io::Result<Vec<u8>>;
    /// So many bytes from the start, or as many as there are.
    fn head(&mut self, index: usize, most: u64) -> io::Result<Vec<u8>>;

    /// What stands for a file of events, which need not be its contents.
    fn events(&mut self, index: usize, size: u64) -> io::Result<Vec<u8>> {
        self.read(index, size)
    }
}

/// A zip that [`super::unzip`] gives these very files from.
pub fn zip(files: &Files) -> Vec<u8> {
    pack(files.iter().map(|(path, bytes)| (format!("{}/{path}", layout::CARRIED), &bytes[..], 0o644)))
}

/// Paths with their contents and modes. The dates are fixed, so the same files give the same bytes.
#[inline(never)] // So that the page can fetch it later.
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

pub(super) type Zip<R> = ZipArchive<Metered<R>>;

/// The paths of the entries, and the store that unpacks those that are wanted.
#[inline(never)] // So that the page can fetch it later.
pub(super) fn open<R: Read + Seek>(mut zip: R) -> Result<(Vec<String>, Zip<R>), String> {
    let count = stated_count(&mut zip).map_err(unreadable)?;
    let count = count.ok_or_else(|| unreadable("it is no zip, or has been cut short"))?;
    limits::check_file_count(count)?;
    let allowance = Rc::new(Cell::new(LARGEST_ZIP_DIRECTORY));
    let mut archive = ZipArchive::new(Metered { inner: zip, allowance: allowance.clone() }).map_err(unreadable)?;
    allowance.set(u64::MAX);
    // Of entries with one name the library keeps the last, and of a damaged zip it may find one that is stored inside.
    if archive.len() as u64 != count {
        return Err(unreadable("it is damaged, or has two files of one name"));
    }
    let mut names: Vec<String> =
        archive.file_names().map(|name| name.map(String::from)).collect::<Result<_, _>>().map_err(unreadable)?;
    // macOS and Linux write UTF-8 without the flag that says so.
    for (index, name) in names.iter_mut().enumerate().filter(|(_, name)| !name.is_ascii()) {
        if let Ok(text) = str::from_utf8(archive.by_index_raw(index).map_err(unreadable)?.name_raw()) {
            text.clone_into(name);
        }
    }
    Ok((names, archive))
}

fn unreadable(reason: impl std::fmt::Display) -> String {
    format!("the zip cannot be read: {reason}")
}

/// How many entries the zip says it has. The library makes room for them all before it can be asked.
fn stated_count(zip: &mut (impl Read + Seek)) -> io::Result<Option<u64>> {
    let (length, mut end) = (zip.seek(SeekFrom::End(0))?, Vec::new());
    zip.seek(SeekFrom::Start(length.saturating_sub(LONGEST_END)))?;
    zip.read_to_end(&mut end)?;
    let Some(at) = end.windows(22).rposition(|record| record.starts_with(b"PK\x05\x06")) else { return Ok(None) };
    let zip64 = at.checked_sub(20 + 56).map(|at| &end[at..]).filter(|record| record.starts_with(b"PK\x06\x06"));
    let count = zip64.map_or(&end[at + 10..at + 12], |record| &record[32..40]);
    Ok(Some(count.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))))
}

/// Ends the library's search for the directory, which a damaged zip can make go over the whole file many times.
pub(super) struct Metered<R> {
    inner: R,
    allowance: Rc<Cell<u64>>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        let left = self.allowance.get().checked_sub(length as u64);
        self.allowance.set(left.unwrap_or(0));
        let too_long =
            || format!("its list of files is damaged, or has more than {}", megabytes(LARGEST_ZIP_DIRECTORY));
        left.map(|_| length).ok_or_else(|| io::Error::other(too_long()))
    }
}

impl<R: Seek> Seek for Metered<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

impl<R: Read + Seek> Store for ZipArchive<R> {
    const IS_PACKED: bool = true;

    fn size(&mut self, index: usize) -> io::Result<u64> {
        let entry = self.by_index_raw(index)?;
        match (entry.encrypted(), entry.is_symlink()) {
            (true, _) => {
                Err(io::Error::other("it is encrypted; unpack the zip with its password, and open the folder"))
            }
            (_, true) => Err(io::Error::other("it is a link; make the zip with the file itself")),
            _ => Ok(entry.size()),
        }
    }

    fn read(&mut self, index: usize, size: u64) -> io::Result<Vec<u8>> {
        let other = "it is packed by another method than Deflate; unpack the zip, and open the folder";
        if !SUPPORTED_COMPRESSION_METHODS.contains(&self.by_index_raw(index)?.compression()) {
            return Err(io::Error::other(other));
        }
        let mut bytes = Vec::new();
        self.by_index(index)?.take(size + 1).read_to_end(&mut bytes)?;
        let damaged = || io::Error::other("it has not the size that the zip states, so the zip is damaged");
        (bytes.len() as u64 == size).then_some(bytes).ok_or_else(damaged)
    }

    fn head(&mut self, index: usize, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.by_index(index)?.take(most).read_to_end(&mut bytes).map(|_| bytes)
    }
}
