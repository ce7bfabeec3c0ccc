package cepplanner.runtime.drools;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.drools.core.WorkingMemoryEntryPoint;
import org.drools.core.common.InternalFactHandle;
import org.drools.core.common.InternalWorkingMemory;
import org.drools.core.reteoo.ObjectTypeNode;
import org.drools.serialization.protobuf.ProtobufInputMarshaller;
import org.drools.serialization.protobuf.ProtobufMarshallerReaderContext;
import org.drools.serialization.protobuf.ProtobufMessages.FactHandle;
import org.drools.serialization.protobuf.ProtobufMessages.KnowledgeSession;

/**
 * An event that rules read as several types leaves all rules when it expires as the first, and the
 * session when it does as the last. Drools' snapshot forgets that, and lets it match again.
 */
final class ExpiringEvents {
  private final ProtobufMarshallerReaderContext reader;
  private final List<Long> ids = new ArrayList<>();

  ExpiringEvents(ProtobufMarshallerReaderContext reader) {
    this.reader = reader;
  }

  /** Drools' reader then makes their handles, and does no more with them. */
  void takeFrom(KnowledgeSession.Builder saved, InternalWorkingMemory session)
      throws IOException, ClassNotFoundException {
    for (var entry : saved.getRuleDataBuilder().getEntryPointBuilderList()) {
      WorkingMemoryEntryPoint point = session.getEntryPoint(entry.getEntryPointId());
      List<ObjectTypeNode> expiring =
          point.getEntryPointNode().getObjectTypeNodes().values().stream()
              .filter(node -> node.getExpirationOffset() >= 0)
              .toList();
      for (FactHandle.Builder fact : entry.getHandleBuilderList()) {
        long age = saved.getTime() - fact.getTimestamp() - fact.getDuration();
        var due = expiring.stream().filter(node -> node.getExpirationOffset() <= age).toList();
        boolean isLiving = !fact.getIsJustified() && !fact.getIsExpired();
        if (fact.getType() == FactHandle.HandleType.EVENT && isLiving && !due.isEmpty()) {
          Class<?> type =
              ProtobufInputMarshaller.readFactHandle(reader, point, fact.build())
                  .getObject()
                  .getClass();
          if (due.stream().anyMatch(node -> node.getObjectType().isAssignableFrom(type))) {
            ids.add(fact.setIsJustified(true).getId());
          }
        }
      }
    }
  }

  void store(InternalWorkingMemory session) {
    for (long id : ids) {
      InternalFactHandle event = reader.getHandles().get(id);
      event.getEntryPoint(session).getObjectStore().addHandle(event, event.getObject());
    }
  }
}
