//! Numbers as the page words them.

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// For a share that is read at a glance; loads have more digits.
pub fn rough_percent(share: f64) -> String {
    format!("{:.*}%", usize::from(share < 0.1), share * 100.0)
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..0.001 => "<1 ms".to_owned(),
        ..1.0 => format!("{:.0} ms", seconds * 1000.0),
        _ => format!("{seconds:.1} s"),
    }
}

pub fn size(bytes: usize) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// "12% lower", "the same" or "3.1% higher".
pub fn against(value: f64, other: f64) -> String {
    match if other > 0.0 { value / other - 1.0 } else { value } {
        ..-0.0005 => format!("{} lower", rough_percent(1.0 - value / other)),
        0.0005.. if other > 0.0 => format!("{} higher", rough_percent(value / other - 1.0)),
        0.0005.. => "higher".to_owned(),
        _ => "the same".to_owned(),
    }
}
