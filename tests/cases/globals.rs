//! Rules that reach each other through services share a session.

use crate::case::Case;

#[test]
fn a_card_that_one_global_blocks_is_found_through_another() {
    // Of the payments at 1000, 3000 and 4000, only the second is by the card that is blocked at 2000.
    Case::named("linked-globals").built(&["--machines", "4"]).verifies(&[("Block", 1), ("Blocked card used", 1)]);
}

#[test]
fn what_a_service_inserts_at_an_entry_point_reaches_its_readers() {
    // 19 of the sales are above 50.
    Case::named("service-entry-point").built(&["--machines", "3"]).verifies(&[("Book", 19), ("Booked", 19)]);
}
