package watch;

public record Trigger(String tenant, String name, String signal, int limit) {}
