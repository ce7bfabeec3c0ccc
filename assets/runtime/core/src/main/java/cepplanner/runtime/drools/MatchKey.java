package cepplanner.runtime.drools;

import java.util.List;
import org.drools.core.marshalling.MarshallerReaderContext;
import org.drools.core.reteoo.TupleImpl;
import org.drools.serialization.protobuf.PersisterHelper;
import org.drools.serialization.protobuf.ProtobufMessages.Tuple;

/** A rule's or a node's tuple by its facts. Results of `accumulate` or `from` get other ids. */
record MatchKey(Object owner, List<Long> facts) {
  static MatchKey of(MarshallerReaderContext context, Object owner, Tuple saved) {
    var facts = saved.getHandleIdList().stream().filter(context.getHandles()::containsKey);
    return new MatchKey(owner, facts.toList());
  }

  static MatchKey of(MarshallerReaderContext context, Object owner, TupleImpl tuple) {
    return of(context, owner, PersisterHelper.createTuple(tuple));
  }
}
