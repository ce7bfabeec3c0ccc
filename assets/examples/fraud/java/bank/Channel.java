package bank;

/** How a payment was made. */
public enum Channel {
  IN_STORE,
  ONLINE
}
