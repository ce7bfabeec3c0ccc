package cepplanner.runtime;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceMap;

/** All that the parts of one run must agree on. An engine hands a copy to each of them. */
public final class Job implements Serializable {
  private static final long serialVersionUID = 1;

  /** Lets the copies of a job in one JVM share compiled rules, for as long as one of them lives. */
  private static final Map<String, Bundle> BUNDLES =
      Collections.synchronizedMap(
          new ReferenceMap<>(ReferenceStrength.HARD, ReferenceStrength.WEAK));

  private final String id = UUID.randomUUID().toString();
  private final String resources;
  private final Class<? extends ServiceProvider> services;
  private final EventFile[] files;
  private final Settings settings;
  private final long start;
  private final String out;
  private transient Bundle bundle;

  Job(
      Bundle bundle,
      Class<? extends ServiceProvider> services,
      List<EventFile> files,
      Settings settings,
      Path out,
      Consumer<String> notes) {
    this.bundle = bundle;
    this.resources = bundle.folder() == null ? null : bundle.folder().toString();
    this.services = services;
    this.files = files.toArray(EventFile[]::new);
    this.settings = settings;
    this.out = out.toAbsolutePath().toString();
    long first = Feed.firstTime(bundle, files, settings, notes);
    start = settings.start() == null ? first : settings.start();
    BUNDLES.put(id, bundle);
  }

  /** A name that no other run has. */
  public String id() {
    return id;
  }

  /** How many readers share the sources. */
  public int readers() {
    return Math.min(settings.readers(), files.length);
  }

  synchronized Bundle bundle() {
    if (bundle == null) {
      bundle =
          BUNDLES.computeIfAbsent(
              id, key -> new Bundle(resources == null ? null : Path.of(resources)));
    }
    return bundle;
  }

  Class<? extends ServiceProvider> services() {
    return services;
  }

  List<EventFile> files() {
    return List.of(files);
  }

  Settings settings() {
    return settings;
  }

  long start() {
    return start;
  }

  Path out() {
    return Path.of(out);
  }
}
