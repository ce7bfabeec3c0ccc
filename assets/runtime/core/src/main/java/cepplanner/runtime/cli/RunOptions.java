package cepplanner.runtime.cli;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.config.ArrivalTimes;
import cepplanner.runtime.config.RunConfig;
import cepplanner.runtime.config.TransportConfig;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.formats.LineReader.Content;
import cepplanner.runtime.formats.Notation;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.job.Job;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.source.file.EventFile;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.store.PrivateFiles;
import cepplanner.runtime.task.ResultFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** The flags that the commands that read files share, and the job that they describe. */
public final class RunOptions {
  @Option(
      names = "--events",
      required = true,
      paramLabel = "PATH",
      description = "A .jsonl or .csv file, or a folder of them.")
  Path events;

  @Option(
      names = "--start",
      paramLabel = "TIME",
      description = "Where the clock starts, as a date or a number. Default: the first event.")
  private String startText;

  @Option(
      names = "--lateness",
      paramLabel = "DURATION",
      converter = Duration.class,
      description = "Put each file's events in order within this time, such as 500ms or 2s.")
  long lateness;

  @Option(
      names = "--decimal-mark",
      paramLabel = "point|comma",
      description = "The decimal mark of CSV files. Default: learnt from each file.")
  private Notation.Mark decimalMark;

  @Option(
      names = "--date-order",
      paramLabel = "day-first|month-first|year-first",
      converter = Notation.OrderConverter.class,
      description = "How to read 03/04/2026, or 20260403. Default: learnt from each file.")
  private Notation.Order dateOrder;

  @Option(
      names = "--time-unit",
      paramLabel = "h|min|s|ms|us|ns",
      description = "What a time that is a number counts. Default: told by its size, or else ms.")
  private Notation.Unit timeUnit;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      converter = Encodings.Name.class,
      description = "Of the events, such as windows-1250. Default: as data.json says, or utf-8.")
  private String encoding;

  private ZoneId zone = ZoneOffset.UTC;

  @Option(
      names = "--max-firings",
      paramLabel = "N",
      converter = Positive.class,
      description = "Stop when a rule fires more often for one event. Default: ${DEFAULT-VALUE}.")
  long maxFirings = RunConfig.MAX_FIRINGS;

  @Option(
      names = "--readers",
      paramLabel = "N",
      converter = Positive.class,
      description = "For local and verify: how many readers share the files. Default: 1.")
  long readers = 1;

  @Option(
      names = "--batch",
      paramLabel = "N",
      converter = Positive.class,
      description = "Not for single: the most events in a tuple. Default: ${DEFAULT-VALUE}.")
  long batch = TransportConfig.BATCH;

  @Option(
      names = "--batch-delay",
      paramLabel = "DURATION",
      converter = Duration.class,
      description =
          "Not for single: the longest wait for a tuple to fill. Default: ${DEFAULT-VALUE}ms.")
  long batchDelay = TransportConfig.DELAY_MILLIS;

  @Option(
      names = "--serialise",
      description =
          "For local: serialise tuples even within a worker. `verify` always does, as does Flink.")
  boolean serialise;

  @Option(
      names = "--workers",
      paramLabel = "N",
      converter = Positive.class,
      description = "For local and verify on Storm: workers that talk through sockets. Default: 1.")
  long workers = 1;

  @Option(
      names = "--arrivals",
      paramLabel = "FILE",
      description = "An earlier run's arrivals.jsonl, for streams whose time is \"@arrival\".")
  Path recorded;

  /** Both are null in a run without state. */
  Long snapshotMillis;

  Path state;

  /** The start of the run that this one resumes. */
  Long resumedStart;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  private CommandContext context;
  private Bundle bundle;
  private List<EventFile> files;
  private ArrivalTimes arrivals;

  /** Finds the event files, once for all runs of a command. */
  void findEvents() {
    files = EventFile.find(events, bundle.manifest(), context::note);
    if (bundle.manifest().streams().stream()
        .noneMatch(each -> Manifest.ARRIVAL.equals(each.time()))) {
      refuse("no stream's time is \"@arrival\"", "--arrivals");
      return;
    }
    Path kept = state == null ? null : state.resolve(ArrivalTimes.FILE);
    if (recorded != null) {
      arrivals = ArrivalTimes.read(recorded);
    } else {
      arrivals = kept != null && Files.exists(kept) ? ArrivalTimes.read(kept) : new ArrivalTimes();
      files.forEach(
          file -> {
            var content = file.isDecoded(bundle.manifest()) ? Content.TEXT : Content.RECORDS;
            arrivals.addNew(file.name(), Path.of(file.path()), encoding, content, context.clock);
          });
    }
    if (kept != null) {
      FolderStorage.at(state).write(ArrivalTimes.FILE, arrivals.bytes());
    }
  }

  Job job(RunConfig config, Path dir) {
    return job(bundle, config, dir, context::note);
  }

  /** A run of a copy of the bundle on the events that were found, whose results go to `dir`. */
  Job job(Bundle copy, RunConfig config, Path dir, Consumer<String> notes) {
    Job job = Job.onFiles(copy, context.services, files, config, dir, notes);
    if (readers > Math.max(1, files.size())) {
      notes.accept("each file has one reader, so --readers comes to " + job.readers());
    }
    try {
      PrivateFiles.createFolders(dir);
      for (String name : ResultFiles.FILES) {
        Path output = dir.resolve(name);
        if (Files.isSameFile(dir, events)
            || (Files.exists(output) && Files.isSameFile(output, events))) {
          String what = "the output would be written among the events, in " + dir;
          throw new RunFailure("out", what, null, "give --out another folder");
        }
      }
    } catch (IOException e) {
      throw RunFailure.io("write to", dir, e);
    }
    if (arrivals != null) {
      FolderStorage.at(dir).write(ArrivalTimes.FILE, arrivals.bytes());
    }
    return job;
  }

  /** Opens the bundle, in whose zone and encoding the flags and the events are then read. */
  Bundle open(CommandContext given) {
    context = given;
    bundle = context.openBundle();
    zone = bundle.manifest().zone().id();
    encoding = encoding == null ? bundle.manifest().encoding() : encoding;
    return bundle;
  }

  /** Ends the command as a wrong call if it was given one of these flags. */
  void refuse(String why, String... flags) {
    List<String> given = Arrays.stream(flags).filter(this::isGiven).toList();
    if (!given.isEmpty()) {
      throw new ParameterException(
          command.commandLine(), why + ", so drop " + String.join(", ", given));
    }
  }

  boolean isGiven(String flag) {
    return command.commandLine().getParseResult().hasMatchedOption(flag);
  }

  private Notation notation() {
    return new Notation(decimalMark, dateOrder, timeUnit, null, encoding).in(zone);
  }

  /** Null without the flag. It is read only now, since other flags say how. */
  Long start() {
    try {
      return startText == null ? null : TimeParser.start(startText, notation());
    } catch (TypeConversionException e) {
      throw new ParameterException(
          command.commandLine(), "Invalid value for option '--start': " + e.getMessage(), e);
    }
  }

  /** `speed` is 0 for a run that is not paced. */
  public RunConfig settings(boolean verify, double speed) {
    return new RunConfig(
        resumedStart == null ? start() : resumedStart,
        lateness,
        notation(),
        maxFirings,
        small(readers),
        verify,
        Set.of(),
        transport(verify, speed),
        false,
        arrivals,
        snapshotMillis);
  }

  TransportConfig transport(boolean verify, double speed) {
    return new TransportConfig(
        small(batch), batchDelay, serialise || verify, small(workers), speed);
  }

  private static int small(long count) {
    return (int) Math.min(count, Integer.MAX_VALUE);
  }

  static final class Speed implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      if (!text.matches("\\d{1,9}(\\.\\d{1,9})?") || Double.parseDouble(text) == 0) {
        throw new TypeConversionException("write a number above 0, such as 60 or 0.5");
      }
      return Double.valueOf(text);
    }
  }

  /** In milliseconds. */
  public static final class Duration implements ITypeConverter<Long> {
    private static final Map<String, Integer> UNITS =
        Map.of("s", 1000, "m", 60_000, "h", 3_600_000, "d", 86_400_000);

    @Override
    public Long convert(String text) {
      Matcher parts = Pattern.compile("(\\d{1,9})(ms|s|m|h|d|)").matcher(text);
      if (!parts.matches()) {
        throw new TypeConversionException("write a whole number and ms, s, m, h or d");
      }
      return Long.parseLong(parts.group(1)) * UNITS.getOrDefault(parts.group(2), 1);
    }
  }

  /** A whole number above 0. */
  public static final class Positive implements ITypeConverter<Long> {

    @Override
    public Long convert(String text) {
      if (!text.matches("[1-9]\\d{0,17}")) {
        throw new TypeConversionException("write a whole number above 0");
      }
      return Long.valueOf(text);
    }
  }
}
