package watch;

public record Alert(String cause, String host, long time) {}
