package bank;

/** Who was paid. */
public record Merchant(String name, String country) {}
