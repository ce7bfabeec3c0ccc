//! Several files in one run of bytes, each after a line `-- path --`.

use cep_planner::project::Files;

/// What stands before the first such line is the file `first`.
pub fn split(input: &[u8], first: &str) -> Files {
    let (mut files, mut path) = (Files::new(), first);
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        let named = line.strip_prefix(b"-- ").and_then(|rest| str::from_utf8(rest.strip_suffix(b" --\n")?).ok());
        match named {
            Some(name) => path = name,
            None => files.entry(path.to_owned()).or_default().extend(line),
        }
    }
    files
}

pub fn join<'a>(files: impl IntoIterator<Item = (&'a String, &'a Vec<u8>)>) -> Vec<u8> {
    let part = |(path, bytes): (&String, &Vec<u8>)| {
        let end = if bytes.ends_with(b"\n") { "" } else { "\n" };
        [format!("-- {path} --\n").as_bytes(), bytes, end.as_bytes()].concat()
    };
    files.into_iter().flat_map(part).collect()
}
