package cepplanner.app;

import cepplanner.runtime.ServiceProvider;
import org.kie.api.runtime.Channel;

/**
 * Yours to edit: what the rules' globals and channels are. Each session makes its own Services. To
 * keep your edits in later bundles, copy this file to java/cepplanner/app/ in the project.
 */
public final class Services implements ServiceProvider {
  /**
   * Null asks for the default: a logger for a logger, an empty collection for one that rules fill,
   * and an object that logs its calls for an interface whose results no rule uses. Any other global
   * that a rule uses must be given here.
   */
  @Override
  public Object global(String name) {
    return switch (name) {
{%- for global in globals %}
      case {{ self::quoted(global.name) }} -> null; // {{ global.type }}
{%- endfor %}
      default -> null;
    };
  }

  /** Null asks for a channel that logs what it is sent. */
  @Override
  public Channel channel(String name) {
    return switch (name) {
{%- for channel in channels %}
      case {{ self::quoted(channel) }} -> null;
{%- endfor %}
      default -> null;
    };
  }
}
