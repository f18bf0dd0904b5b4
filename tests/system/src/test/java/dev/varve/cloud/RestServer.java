package dev.varve.cloud;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/** Iceberg's own REST server. Like S3 Tables, it places tables itself and stages no creation. */
final class RestServer implements AutoCloseable {
  private final JdbcCatalog backing = new JdbcCatalog();
  private final Server server =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

  /** Commits to tables whose path holds this text are refused. */
  volatile String refused = "\0";

  RestServer(Path folder, String bucket) throws Exception {
    backing.initialize(
        "server",
        Map.of(
            "uri",
            "jdbc:sqlite:" + folder.resolve("rest.db"),
            "clients",
            "1",
            "warehouse",
            "s3://" + bucket + "/placed-by-the-server",
            "io-impl",
            Estate.S3_FILES,
            "s3.path-style-access",
            "true"));
    RESTCatalogAdapter adapter =
        new RESTCatalogAdapter(backing) {
          @Override
          protected <T extends RESTResponse> T execute(
              HTTPRequest request,
              Class<T> type,
              Consumer<ErrorResponse> errors,
              Consumer<Map<String, String>> headers) {
            if ((request.body() instanceof CreateTableRequest creation && creation.stageCreate())
                || (request.method() == HTTPRequest.HTTPMethod.POST
                    && request.path().contains(refused))) {
              errors.accept(
                  ErrorResponse.builder()
                      .responseCode(400)
                      .withType(BadRequestException.class.getSimpleName())
                      .withMessage("Not supported")
                      .build());
              return null;
            }
            return super.execute(request, type, errors, headers);
          }
        };
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new ServletHolder(new RESTCatalogServlet(adapter)), "/*");
    server.setHandler(context);
    server.start();
  }

  Map<String, String> properties() {
    return Map.of("type", "rest", "uri", server.getURI().toString());
  }

  @Override
  public void close() throws Exception {
    server.stop();
    backing.close();
  }
}
