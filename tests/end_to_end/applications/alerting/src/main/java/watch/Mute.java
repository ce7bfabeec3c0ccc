package watch;

public record Mute(String host, String signal) {}
