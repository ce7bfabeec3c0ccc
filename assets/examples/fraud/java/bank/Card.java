package bank;

/** A reference fact: the cards are loaded before any event. */
public record Card(String number, double limit, boolean blocked) {}
