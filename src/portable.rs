//! Names of files that every system can keep.

/// Windows takes these for devices, whatever follows a dot.
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}

pub fn no_device(mut name: String) -> String {
    if is_device_name(&name) {
        name.insert(name.find('.').unwrap_or(name.len()), '_');
    }
    name
}

/// Windows refuses these characters, and drops dots and spaces from the end.
pub fn name(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || r#"\:*?"<>|"#.contains(c), "_");
    if name.is_empty() || name.ends_with(['.', ' ']) { name + "_" } else { name }
}

/// With `/` between folders.
pub fn path(path: &str) -> String {
    path.split('/').map(|part| no_device(name(part))).collect::<Vec<_>>().join("/")
}
