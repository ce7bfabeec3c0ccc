package cepplanner.runtime.errors;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;

/** Ends a run or a build with a message that says what is wrong, where, and what to do. */
public final class RunFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private boolean mayPass;

  public RunFailure(String message) {
    this(message, null);
  }

  /** The message says all that a user needs, so only the cause has a stack trace. */
  public RunFailure(String message, Throwable cause) {
    super(message, cause, false, false);
  }

  public RunFailure(String code, String what, String where, String help) {
    this(code, what, where, help, null);
  }

  public RunFailure(String code, String what, String where, String help, Throwable cause) {
    this(message("error", code, what, where, help), cause);
  }

  /** Marks it as a fault outside the run, such as that of a disk or a network. */
  public RunFailure passing() {
    mayPass = true;
    return this;
  }

  /** Whether the same work may succeed later. */
  public static boolean mayPass(Throwable thrown) {
    return thrown instanceof RunFailure failure && failure.mayPass;
  }

  public static String message(
      String severity, String code, String what, String where, String help) {
    return (severity + "[" + code + "]: " + what)
        + (where == null ? "" : "\n  --> " + where)
        + (help == null ? "" : "\n  help: " + help);
  }

  public static RunFailure io(String verb, Object path, IOException cause) {
    String why = cause.getMessage();
    if (cause instanceof NoSuchFileException) {
      why = "there is no such file or folder";
    } else if (cause instanceof AccessDeniedException) {
      why = "permission is denied";
    } else if (cause instanceof FileAlreadyExistsException) {
      why = "a file is in the way";
    }
    return new RunFailure("io", "cannot " + verb + " " + path + ": " + why, null, null, cause)
        .passing();
  }

  /** Does I/O on a file or folder. `verb` completes "cannot" in the message if it fails. */
  public static <T> T tryGet(String verb, Object path, IOSupplier<T> work) {
    try {
      return work.get();
    } catch (IOException e) {
      throw io(verb, path, e);
    }
  }

  public static void tryRun(String verb, Object path, IORunnable work) {
    try {
      work.run();
    } catch (IOException e) {
      throw io(verb, path, e);
    }
  }

  /** The message for anything thrown. Only a fault of the runtime itself gets a stack trace. */
  public static String describe(Throwable thrown) {
    if (thrown instanceof RunFailure) {
      return thrown.getMessage();
    }
    if (thrown instanceof OutOfMemoryError) {
      String help = "look for a type that never expires, or set JAVA_OPTS=-Xmx8g";
      return message("error", "memory", "the run is out of memory", null, help);
    }
    StringWriter trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    return message("error", "internal", trace.toString().strip(), null, null);
  }

  /** The same, for a fault after which the run goes on. */
  public static String asWarning(Throwable thrown) {
    return describe(thrown).replaceFirst("^error", "warning");
  }

  /** The innermost cause, or the first failure on the way, which has explained its own. */
  public static Throwable rootCause(Throwable thrown) {
    Throwable root = thrown;
    // Causes can form a ring.
    for (int depth = 0; depth < 50 && root.getCause() != null; depth++) {
      if (root instanceof RunFailure) {
        break;
      }
      root = root.getCause();
    }
    return root;
  }
}
