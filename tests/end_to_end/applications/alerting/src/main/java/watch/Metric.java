package watch;

public record Metric(long time, String host, String signal, int value) {}
