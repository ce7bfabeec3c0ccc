package ops;

public record Digest(long time, int tickets) {}
