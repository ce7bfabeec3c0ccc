package cepplanner.runtime.session;

import cepplanner.runtime.manifest.Manifest;
import java.io.IOException;
import java.util.Map;

/** Makes the kind of session that a rule base asks for. */
public final class SessionFactory {
  private SessionFactory() {}

  public static Session open(SessionContext context) {
    Manifest.Base base = context.ruleBase().base;
    if (base.perKey() != null) {
      return new PerKeySessions(context);
    }
    return base.perEvent() ? new PerEventSession(context) : new ContinuousSession(context);
  }

  /** From what {@link Session#save} gave. */
  public static Session restore(SessionContext context, Map<String, byte[]> snapshot)
      throws IOException {
    Manifest.Base base = context.ruleBase().base;
    if (base.perKey() != null) {
      return new PerKeySessions(context, snapshot);
    }
    return base.perEvent()
        ? new PerEventSession(context, snapshot)
        : new ContinuousSession(context, snapshot);
  }
}
