package ops;

import org.kie.api.definition.type.Expires;
import org.kie.api.definition.type.Role;
import org.kie.api.definition.type.Timestamp;

@Role(Role.Type.EVENT)
@Timestamp("time")
@Expires("20s")
public record Login(long time, String user, boolean accepted) {}
