//! Lengths of time as DRL writes them: `500ms`, `1m30s`, `2d`.

const UNITS: [(&str, i64); 5] = [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];

/// Stands for no bound. It is far from overflowing when a few are added up.
pub const FOREVER: i64 = i64::MAX / 8;

/// Milliseconds, with `*` as [`FOREVER`]. A bare number is in milliseconds.
pub fn parse(text: &str) -> Option<i64> {
    let text: String = text.chars().filter(|c| !c.is_whitespace() && *c != '"').collect::<String>().to_lowercase();
    let (sign, mut rest) = text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    if rest == "*" {
        return Some(sign * FOREVER);
    }
    let mut total: Option<i64> = None;
    while !rest.is_empty() {
        let (digits, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
        let scale = if unit.is_empty() { 1 } else { UNITS.iter().find(|(name, _)| *name == unit)?.1 };
        total = Some(total.unwrap_or(0).saturating_add(digits.parse::<i64>().ok()?.saturating_mul(scale)));
        rest = tail;
    }
    total.map(|total| sign * total.min(FOREVER))
}

pub fn format(milliseconds: i64) -> String {
    let (unit, scale) =
        UNITS.into_iter().find(|(_, scale)| milliseconds % scale == 0 && milliseconds != 0).unwrap_or(UNITS[4]);
    format!("{}{unit}", milliseconds / scale)
}
