package cepplanner.runtime;

/** What makes a split run equal one engine. Only tests turn one off, to show that it matters. */
enum Safeguard {
  EXPIRY,
  LOAD_ORDER,
  TIMER_ORDER,
  CLOCK_STEPS
}
