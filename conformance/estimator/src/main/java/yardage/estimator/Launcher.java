package yardage.estimator;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.http.HttpServer2;

/**
 * Serves Hadoop's estimator on a free port of loopback, which its own server cannot do. It prints the port, and ends
 * with its standard input.
 */
public final class Launcher {
  private Launcher() {}

  public static void main(String[] arguments) throws IOException {
    HttpServer2 server = new HttpServer2.Builder()
                             .setName("ResourceEstimatorServer")
                             .setConf(new Configuration())
                             .addEndpoint(URI.create("http://127.0.0.1:0"))
                             .build();
    server.addJerseyResourcePackage("org.apache.hadoop.resourceestimator.service", "/*");
    server.start();
    System.out.println(server.getConnectorAddress(0).getPort());
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }
}
