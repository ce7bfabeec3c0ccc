package cold;

import java.util.List;
import org.kie.api.definition.type.Expires;
import org.kie.api.definition.type.Role;
import org.kie.api.definition.type.Timestamp;

@Role(Role.Type.EVENT)
@Timestamp("ts")
@Expires("20s")
public class Reading {
  private long ts;
  private String truck;
  private String probe;
  private double temp;
  private List<String> tags;

  public long getTs() { return ts; }
  public void setTs(long ts) { this.ts = ts; }
  public String getTruck() { return truck; }
  public void setTruck(String truck) { this.truck = truck; }
  public String getProbe() { return probe; }
  public void setProbe(String probe) { this.probe = probe; }
  public double getTemp() { return temp; }
  public void setTemp(double temp) { this.temp = temp; }
  public List<String> getTags() { return tags; }
  public void setTags(List<String> tags) { this.tags = tags; }
}
