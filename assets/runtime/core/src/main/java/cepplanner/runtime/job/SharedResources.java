package cepplanner.runtime.job;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.status.StatusBoard;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceMap;

/**
 * What the tasks of one run share within a JVM: the compiled rules, the status board and the
 * result. An engine gives each task a copy of the job, and all those copies find the same one here.
 */
public final class SharedResources implements Serializable {
  private static final long serialVersionUID = 1;

  /** By the run's id, for as long as a copy of its job lives. */
  private static final Map<String, SharedResources> IN_THIS_JVM =
      Collections.synchronizedMap(
          new ReferenceMap<>(ReferenceStrength.HARD, ReferenceStrength.WEAK));

  final String id = UUID.randomUUID().toString();
  private final String folder;
  private transient Bundle bundle;
  private transient StatusBoard board;
  transient CompletableFuture<RunResult> result = new CompletableFuture<>();

  SharedResources(Bundle bundle) {
    this.bundle = bundle;
    folder = bundle.files().folder() == null ? null : bundle.files().folder().toString();
    IN_THIS_JVM.put(id, this);
  }

  private Object readResolve() {
    result = new CompletableFuture<>();
    return IN_THIS_JVM.computeIfAbsent(id, key -> this);
  }

  synchronized Bundle bundle() {
    bundle = bundle != null ? bundle : new Bundle(folder == null ? null : Path.of(folder));
    return bundle;
  }

  synchronized StatusBoard board(Supplier<StatusBoard> empty) {
    board = board != null ? board : empty.get();
    return board;
  }
}
