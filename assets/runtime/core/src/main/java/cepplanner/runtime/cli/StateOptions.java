package cepplanner.runtime.cli;

import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.recovery.StoredState;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.store.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import picocli.CommandLine.Option;

/** The flags by which a local run keeps its state. It holds the folder until it is closed. */
final class StateOptions implements AutoCloseable {
  @Option(
      names = "--state",
      paramLabel = "DIR",
      description = "Keep snapshots here. A later run goes on from them, and adds to its output.")
  private Path root;

  @Option(
      names = "--snapshot-every",
      paramLabel = "DURATION",
      defaultValue = RunConfig.SNAPSHOT_MILLIS + "ms",
      converter = RunOptions.Duration.class,
      description = "The time between snapshots. Default: ${DEFAULT-VALUE}.")
  private long millis;

  private FileChannel lock;
  private StoredState folder;

  /** Sets what a run must have in common with the one before it. */
  void prepare(RunOptions options) {
    if (root == null) {
      options.refuse("without --state no snapshot is taken", "--snapshot-every");
      return;
    }
    if (options.isGiven("--readers") && options.readers > 1) {
      String what = "a run with --state has one reader, so that files can be added";
      throw new RunFailure("state", what, null, "drop --readers");
    }
    options.readers = 1;
    lock();
    folder = new StoredState(FolderStorage.at(root));
    options.state = root;
    options.snapshotMillis = millis;
    if (folder.run != null) {
      if (options.start() != null && options.start() != folder.run.start()) {
        String what = "this state has started at " + TimeParser.show(folder.run.start());
        throw new RunFailure("state", what, root.toString(), "drop --start");
      }
      options.resumedStart = folder.run.start();
      options.lateness = options.isGiven("--lateness") ? options.lateness : folder.run.lateness();
    }
  }

  private void lock() {
    try {
      PrivateFiles.createFolders(root);
      lock =
          FileChannel.open(
              root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        throw new OverlappingFileLockException();
      }
    } catch (OverlappingFileLockException e) {
      throw new RunFailure("state", "another run is using this folder", root.toString(), null, e);
    } catch (IOException e) {
      throw RunFailure.io("write to", root, e);
    }
  }

  /** Gives the job its state store, if the flags name one. */
  Job attach(Job job, CommandContext context) {
    return folder == null ? job : folder.attach(job, null, context::note);
  }

  @Override
  public void close() throws IOException {
    if (lock != null) {
      lock.close();
    }
  }
}
