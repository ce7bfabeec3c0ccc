package cepplanner.runtime.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOBiFunction;

/** Reads files named `STREAM-NUMBER.jsonl` in the order of their records' times. */
final class MergedFiles {
  record Timed<T>(long time, T value) {}

  /** The time of a reference fact. */
  static final long FIRST = 0;

  private record Head<T>(String stream, BufferedReader lines, Timed<T> next) {}

  private MergedFiles() {}

  /** `parse` gets a stream's name and a line. */
  static <T> void read(
      Path folder, String glob, IOBiFunction<String, String, Timed<T>> parse, Consumer<Timed<T>> to)
      throws IOException {
    Queue<Head<T>> heads = new PriorityQueue<>(Comparator.comparingLong(head -> head.next.time));
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
      for (Path file : files) {
        String stream = file.getFileName().toString().split("-")[0];
        advance(stream, Files.newBufferedReader(file), parse, heads);
      }
    }
    for (Head<T> head; (head = heads.poll()) != null; ) {
      to.accept(head.next);
      advance(head.stream, head.lines, parse, heads);
    }
  }

  private static <T> void advance(
      String stream,
      BufferedReader lines,
      IOBiFunction<String, String, Timed<T>> parse,
      Queue<Head<T>> heads)
      throws IOException {
    String line = lines.readLine();
    if (line == null) {
      lines.close();
    } else {
      heads.add(new Head<>(stream, lines, parse.apply(stream, line)));
    }
  }
}
