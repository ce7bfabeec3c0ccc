package ops;

public record Ticket(int number, String host) {}
