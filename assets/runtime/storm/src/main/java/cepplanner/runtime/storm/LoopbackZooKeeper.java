package cepplanner.runtime.storm;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.storm.shade.org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.storm.testing.TmpPath;

/** The local cluster's ZooKeeper. Storm's own would listen on every interface, with no login. */
final class LoopbackZooKeeper implements AutoCloseable {
  private final TmpPath data = new TmpPath();
  private final NIOServerCnxnFactory connections = new NIOServerCnxnFactory();

  LoopbackZooKeeper() throws IOException, InterruptedException {
    // Its data ends with the run, so waiting for the disk buys nothing.
    System.setProperty("zookeeper.forceSync", "no");
    File folder = data.getFile();
    ZooKeeperServer server = new ZooKeeperServer(folder, folder, 2000);
    server.setMaxSessionTimeout(600_000);
    connections.configure(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    connections.startup(server);
  }

  String host() {
    return InetAddress.getLoopbackAddress().getHostAddress();
  }

  int port() {
    return connections.getLocalPort();
  }

  @Override
  public void close() {
    connections.shutdown();
    data.close();
  }
}
