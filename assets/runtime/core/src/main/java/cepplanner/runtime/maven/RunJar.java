package cepplanner.runtime.maven;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;

/**
 * The build step that writes run.jar, which holds only a class path. That is too long for a command
 * line on Windows, and as URLs it is the same text in every encoding.
 */
public final class RunJar {
  private RunJar() {}

  /** Takes the build's folder, which holds classes/ and classpath.txt. */
  public static void main(String[] args) throws IOException {
    Path target = Path.of(args[0]);
    StringJoiner urls = new StringJoiner(" ").add("classes/");
    URI bundle = target.getParent().toUri();
    for (String jar : Files.readString(target.resolve("classpath.txt")).split(File.pathSeparator)) {
      // What lies in the bundle is named from here, so that the bundle can be moved.
      URI url = bundle.relativize(Path.of(jar).toUri());
      urls.add((url.isAbsolute() ? "" : "../") + url.toASCIIString());
    }
    var manifest = new java.util.jar.Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(Attributes.Name.MAIN_CLASS, "cepplanner.app.PlanTopology");
    attributes.put(Attributes.Name.CLASS_PATH, urls.toString());
    try (OutputStream file = Files.newOutputStream(target.resolve("run.jar"))) {
      new JarOutputStream(file, manifest).close();
    }
  }
}
