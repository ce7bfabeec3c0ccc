package cepplanner.runtime.flink;

import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.store.StateKey;
import cepplanner.runtime.store.StateStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ReadableConfig;

/**
 * Where Flink keeps a plan's checkpoints: in the state's folder, or else in the cluster's own
 * storage, on whichever file system that is.
 *
 * @param cluster Flink's configuration, with what the settings change of it
 */
record CheckpointStorage(ReadableConfig cluster) {
  /** For state that is not in a folder. */
  void requireLasting() {
    if (cluster.get(CheckpointingOptions.CHECKPOINTS_DIRECTORY) == null) {
      throw Cluster.ERRORS.failure(
          "this cluster has no checkpoint storage that outlasts its JobManager",
          "set flink.execution.checkpointing.dir to a place that every host can reach, such as"
              + " s3://bucket/cep or hdfs:///cep; or set state=none");
    }
  }

  /** As a URI. */
  String checkpoints(StateStore store) {
    return store.storage() instanceof FolderStorage folder
        ? folder.path(store.key(StateKey.ENGINE_CHECKPOINTS)).toUri().toString()
        : cluster.get(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
  }

  String savepoints(StateStore store) {
    return store.storage() instanceof FolderStorage folder
        ? folder.path(store.key(StateKey.ENGINE_SAVEPOINTS)).toUri().toString()
        : cluster
            .getOptional(CheckpointingOptions.SAVEPOINT_DIRECTORY)
            .orElseGet(() -> checkpoints(store));
  }

  /** The newest checkpoint or savepoint that is complete, or null. */
  static String latest(StateStore store) {
    if (!(store.storage() instanceof FolderStorage folder)) {
      // This host may not have the cluster's file systems.
      return store.read(StateKey.ENGINE_LATEST, String.class);
    }
    List<StateKey> taken = new ArrayList<>();
    for (String job : store.list(StateKey.ENGINE_CHECKPOINTS, "\\w+")) {
      StateKey own = StateKey.ENGINE_CHECKPOINTS.child(job);
      store.list(own, "chk-\\d+").forEach(name -> taken.add(own.child(name)));
    }
    store
        .list(StateKey.ENGINE_SAVEPOINTS, "savepoint-.*")
        .forEach(name -> taken.add(StateKey.ENGINE_SAVEPOINTS.child(name)));
    return taken.stream()
        .map(key -> folder.path(store.key(key.child("_metadata"))))
        .filter(Files::exists)
        .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
        .map(Path::getParent)
        .map(path -> path.toUri().toString())
        .orElse(null);
  }
}
