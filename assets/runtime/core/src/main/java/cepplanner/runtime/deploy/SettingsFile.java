package cepplanner.runtime.deploy;

import cepplanner.runtime.cli.RunOptions;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.formats.Encodings;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import org.apache.commons.collections4.sequence.SequencesComparator;
import org.apache.commons.io.IOUtils;
import picocli.CommandLine.ITypeConverter;

/**
 * The operator's settings: a properties file, overridden by the environment, where `a.b-c` is
 * CEP_A_B_C. Any of it may be secret, so a message names a place and not what is written there.
 */
public final class SettingsFile {
  private final Path path;
  private final Map<String, String> environment;
  private final Map<String, String> values = new TreeMap<>();
  private final Set<String> used = new HashSet<>();

  /** The variables that have been asked for, and those that `./run` reads besides. */
  private final Set<String> variables = new TreeSet<>(Set.of("CEP_SETTINGS", "CEP_ENGINE_LOG"));

  private final Set<String> groups = new HashSet<>();
  private List<String> lines = List.of();

  /** Without a `file`, it reads the one that CEP_SETTINGS names, if any. */
  public SettingsFile(Path file, Map<String, String> environment) {
    this.environment = environment;
    String named = environment.getOrDefault("CEP_SETTINGS", "");
    path = file != null || named.isEmpty() ? file : Path.of(named);
    if (path != null) {
      read();
    }
  }

  private void read() {
    Properties properties = new Properties();
    try (InputStream bytes = Files.newInputStream(path)) {
      String text = IOUtils.toString(Encodings.reader(bytes, null));
      lines = text.lines().toList();
      requireDecoded();
      properties.load(new StringReader(text));
    } catch (IOException e) {
      throw RunFailure.io("read", path, e);
    } catch (IllegalArgumentException e) {
      String what = "a backslash starts a wrong \\u escape";
      throw new RunFailure("settings", what, path.toString(), "write a backslash as two", e);
    }
    properties.forEach((key, value) -> values.put(key.toString(), value.toString().strip()));
  }

  /** Properties files are often Latin-1, and a password or a path must not change unseen. */
  private void requireDecoded() {
    for (int index = 0; index < lines.size(); index++) {
      if (lines.get(index).contains(Encodings.MISFIT) && !lines.get(index).matches("\\s*[#!].*")) {
        String where = path + ":" + (index + 1);
        throw new RunFailure("settings", "this line is not UTF-8", where, "save the file as UTF-8");
      }
    }
  }

  private static String variable(String key) {
    return "CEP_" + key.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
  }

  /** An empty value is none. */
  public String text(String key, String otherwise) {
    used.add(key);
    variables.add(variable(key));
    String value = environment.getOrDefault(variable(key), values.get(key));
    return value == null || value.isEmpty() ? otherwise : value;
  }

  /** `expected` completes "it must be". */
  public String matching(String key, String pattern, String expected, String otherwise) {
    String value = text(key, null);
    if (value != null && !value.matches(pattern)) {
      throw wrong(key, "it must be " + expected);
    }
    return value == null ? otherwise : value;
  }

  /** In milliseconds, and -1 for `never`. */
  public long durationOrNever(String key, long otherwise) {
    return "never".equals(text(key, null)) ? -1 : value(key, new RunOptions.Duration(), otherwise);
  }

  <T> T value(String key, ITypeConverter<T> converter, T otherwise) {
    String value = text(key, null);
    try {
      return value == null ? otherwise : converter.convert(value);
    } catch (Exception e) {
      throw new RunFailure(wrong(key, e.getMessage()).getMessage(), e);
    }
  }

  /** All settings that start with `prefix` and a dot, without those. */
  public Map<String, String> group(String prefix) {
    Map<String, String> group = new TreeMap<>();
    Set<String> overrides = new HashSet<>();
    for (String key : values.keySet()) {
      if (key.startsWith(prefix + ".")) {
        group.put(key.substring(prefix.length() + 1), text(key, ""));
        overrides.add(variable(key));
      }
    }
    String start = variable(prefix + ".");
    groups.add(start);
    environment.forEach(
        (name, value) -> {
          if (name.startsWith(start) && !overrides.contains(name)) {
            group.put(
                name.substring(start.length()).toLowerCase(Locale.ROOT).replace('_', '.'), value);
          }
        });
    return group;
  }

  /** Fails on a key of the file, or a CEP_ variable, that nothing has asked for. */
  public void rejectUnknown() {
    for (String key : values.keySet()) {
      if (!used.contains(key)) {
        throw unknown(key, line(key), used);
      }
    }
    for (String name : new TreeSet<>(environment.keySet())) {
      if (name.toUpperCase(Locale.ROOT).startsWith("CEP_")
          && !variables.contains(name)
          && groups.stream().noneMatch(name::startsWith)) {
        throw unknown(name, "the environment variable " + name, variables);
      }
    }
  }

  private static RunFailure unknown(String name, String where, Collection<String> known) {
    ToIntFunction<String> slips =
        other ->
            new SequencesComparator<>(letters(name), letters(other)).getScript().getModifications();
    String help =
        known.stream()
            .sorted()
            .min(Comparator.comparingInt(slips))
            .filter(nearest -> slips.applyAsInt(nearest) <= Math.max(2, name.length() / 4))
            .map(nearest -> "did you mean " + nearest + "?")
            .orElse("remove it; deploy/example.properties lists them all");
    String what = "this is no setting, or names a stream or machine that has no rules";
    return new RunFailure("settings", what, where, help);
  }

  private static List<Integer> letters(String name) {
    return name.toLowerCase(Locale.ROOT).chars().limit(200).boxed().toList();
  }

  RunFailure missing(String key, String meaning) {
    return new RunFailure(
        "settings",
        "the setting `" + key + "` is missing: " + meaning,
        path == null ? null : path.toString(),
        "set it in the file given with --settings, or as " + variable(key));
  }

  public RunFailure wrong(String key, String help) {
    String where = environment.containsKey(variable(key)) ? variable(key) : line(key);
    return new RunFailure("settings", "the setting `" + key + "` is wrong", where, help);
  }

  private String line(String key) {
    Pattern start = Pattern.compile("\\s*" + Pattern.quote(key) + "([\\s=:].*)?");
    for (int index = lines.size() - 1; index >= 0; index--) {
      if (start.matcher(lines.get(index).replace("\\", "")).matches()) {
        return path + ":" + (index + 1);
      }
    }
    return path == null ? null : path.toString();
  }
}
