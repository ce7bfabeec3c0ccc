package cepplanner.runtime.formats;

/** The keys of a record that speak to the runtime, and fill no field. */
public final class ReservedKeys {
  public static final String STREAM = "@stream";
  public static final String TIME = "@time";
  public static final String CLOCK = "@clock";
  public static final String DELETE = "@delete";

  private ReservedKeys() {}
}
