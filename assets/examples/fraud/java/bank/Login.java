package bank;

import java.time.Instant;
import org.kie.api.definition.type.Expires;
import org.kie.api.definition.type.Role;
import org.kie.api.definition.type.Timestamp;

/** An attempt to log in to online banking. Drools takes no Instant as a timestamp. */
@Role(Role.Type.EVENT)
@Timestamp("time.toEpochMilli()")
@Expires("3m")
public record Login(Instant time, String account, boolean accepted) {}
