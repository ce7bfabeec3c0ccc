package bank;

import java.util.Set;

/** Merchants under investigation. */
public final class WatchList {
  private final Set<String> names;

  public WatchList(Set<String> names) {
    this.names = Set.copyOf(names);
  }

  public boolean contains(Merchant merchant) {
    return names.contains(merchant.name());
  }
}
