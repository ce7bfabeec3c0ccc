package cepplanner.runtime.harness;

import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.cli.CommandContext;
import cepplanner.runtime.cli.Launcher;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.maven.BuildCheck;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.commons.io.FileUtils;

/**
 * Builds bundles without Maven and runs their commands without Storm, many in one JVM: a JSON
 * request on each line of standard input, and an answer on each line of standard output. Each
 * command loads the runtime and the user's classes anew, as its own process would.
 */
public final class BundleRunner {
  /** `arguments` are those of `./run`, or none to build. */
  record Request(String bundle, List<String> arguments) {}

  record Answer(int code, String stdout, String stderr) {}

  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private BundleRunner() {}

  public static void main(String[] args) throws Exception {
    ObjectMapper json = new ObjectMapper();
    PrintStream answers = System.out;
    // What consequences print must not pass for an answer.
    System.setOut(System.err);
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      Request request = json.readValue(line, Request.class);
      // Drools keeps a format of dates for each thread, in the zone in which it was first used.
      var answer = new FutureTask<>(() -> answer(request));
      new Thread(answer).start();
      answers.write(json.writeValueAsBytes(answer.get()));
      answers.println();
      answers.flush();
    }
    System.exit(0);
  }

  private static Answer answer(Request request) throws Exception {
    Path bundle = Path.of(request.bundle());
    Path classes = bundle.resolve("target/classes");
    if (request.arguments().isEmpty()) {
      compile(bundle, classes);
    }
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    try (URLClassLoader loader = loader(classes)) {
      Thread.currentThread().setContextClassLoader(loader);
      Object code =
          loader
              .loadClass(Command.class.getName())
              .getMethod("run", Path.class, List.class, PrintWriter.class, PrintWriter.class)
              .invoke(
                  null, classes, request.arguments(), new PrintWriter(out), new PrintWriter(err));
      return new Answer((int) code, out.toString(), err.toString());
    } finally {
      Thread.currentThread().setContextClassLoader(BundleRunner.class.getClassLoader());
    }
  }

  /** Only the user's module: the runtime is on the class path already. */
  private static void compile(Path bundle, Path classes) throws IOException {
    Path resources = bundle.resolve("app/src/main/resources");
    FileUtils.deleteQuietly(classes.toFile());
    for (Path file : files(resources)) {
      Path copy = classes.resolve(resources.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
    List<String> arguments = new ArrayList<>(List.of("-g", "-parameters", "-proc:none"));
    arguments.addAll(List.of("-encoding", "UTF-8", "-cp", CLASS_PATH, "-d", classes.toString()));
    files(bundle.resolve("app/src/main/java")).forEach(file -> arguments.add(file.toString()));
    String[] call = arguments.toArray(String[]::new);
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, call) != 0) {
      throw new IllegalStateException("the sources of " + bundle + " do not compile");
    }
  }

  private static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  /** Shares the libraries with this class, and loads all else itself. */
  private static URLClassLoader loader(Path classes) throws IOException {
    List<URL> folders = new ArrayList<>(List.of(classes.toUri().toURL()));
    for (String entry : CLASS_PATH.split(File.pathSeparator)) {
      if (Files.isDirectory(Path.of(entry))) {
        folders.add(Path.of(entry).toUri().toURL());
      }
    }
    ClassLoader libraries =
        new ClassLoader(BundleRunner.class.getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("cepplanner.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    return new URLClassLoader(folders.toArray(URL[]::new), libraries);
  }

  /** What runs among a bundle's own classes. */
  public static final class Command {
    private Command() {}

    public static int run(Path classes, List<String> arguments, PrintWriter out, PrintWriter err)
        throws ClassNotFoundException {
      if (arguments.isEmpty()) {
        try {
          BuildCheck.run(classes.resolve("cep"));
          return 0;
        } catch (RunFailure e) {
          err.println(e.getMessage());
          return 1;
        }
      }
      var services = Class.forName("cepplanner.app.Services").asSubclass(ServiceProvider.class);
      CommandContext site = new CommandContext(() -> new Bundle(null), services, out, err);
      return new Launcher(site, new DirectEngine()).execute(arguments.toArray(String[]::new));
    }
  }
}
