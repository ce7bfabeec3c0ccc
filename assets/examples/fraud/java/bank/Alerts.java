package bank;

/** Where alarms go. It changes no fact, which data.json states as the role "output". */
public interface Alerts {
  void raise(String reason, Object subject);
}
