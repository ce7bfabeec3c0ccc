package cepplanner.runtime.config;

/** What makes a split run equal one engine. Only tests turn one off, to show that it matters. */
public enum Safeguard {
  EXPIRY,
  LOAD_ORDER,
  TIMER_ORDER,
  CLOCK_STEPS,
  LINKING,
  WINDOW_ORDER,
  KEY_TURNS
}
