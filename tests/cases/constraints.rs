//! A constraint has one answer, whatever shares its session and however often it has run.

use crate::case::Case;

#[test]
fn three_of_ten_is_over_a_fifth_for_all_300_lots() {
    Case::named("int-division").built(&[]).verifies(&[("Too many rejects", 300)]);
}

/// There is one payment of each price, so the lowest band has all ten and the highest has one.
#[test]
fn a_payment_of_just_the_price_is_in_its_band() {
    let names: Vec<String> = (1..=10).map(|band| format!("From {}.99", 10 * band - 1)).collect();
    let expected: Vec<(&str, usize)> = names.iter().map(String::as_str).zip((1..=10).rev()).collect();
    Case::named("alpha-index").built(&["--machines", "4"]).verifies(&expected);
}

/// Of 500, 2,000 and 9,000, two are over 1,000 and one is over 5,000.
#[test]
fn each_package_has_its_own_limit() {
    let case = Case::named("same-text-two-packages").built(&["--machines", "4"]);
    case.verifies(&[("Over the audit limit", 2), ("Over the fraud limit", 1)]);
}
