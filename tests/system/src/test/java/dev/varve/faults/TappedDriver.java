package dev.varve.faults;

import dev.varve.faults.Call.Kind;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A JDBC driver for SQLite whose every connection and statement passes a {@link Tap}. */
final class TappedDriver implements Driver {
  private static final String PREFIX = "jdbc:tapped:";

  static {
    try {
      DriverManager.registerDriver(new TappedDriver());
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private TappedDriver() {}

  static String uri(String tapId, Path database) {
    return PREFIX + tapId + ":" + database;
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public @Nullable Connection connect(String url, Properties properties) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    String[] idAndDatabase = url.substring(PREFIX.length()).split(":", 2);
    Tap tap = Tap.withId(idAndDatabase[0]);
    Connection sqlite =
        pass(
            tap,
            new Call(Kind.READ_CATALOG, "connect"),
            () -> DriverManager.getConnection("jdbc:sqlite:" + idAndDatabase[1], properties));
    return proxy(
        Connection.class,
        (self, method, arguments) -> {
          Object result = invoke(sqlite, method, arguments);
          return result instanceof PreparedStatement statement
              ? tapped(tap, statement, (String) arguments[0])
              : result;
        });
  }

  private static PreparedStatement tapped(Tap tap, PreparedStatement statement, String sql) {
    Call call = new Call(sql.startsWith("SELECT") ? Kind.READ_CATALOG : Kind.WRITE_CATALOG, sql);
    return proxy(
        PreparedStatement.class,
        (self, method, arguments) ->
            method.getName().startsWith("execute")
                ? pass(tap, call, () -> invoke(statement, method, arguments))
                : invoke(statement, method, arguments));
  }

  private static <T, E extends Throwable> T pass(Tap tap, Call call, Tap.Effect<T, E> effect)
      throws E, SQLException {
    try {
      return tap.pass(call, effect);
    } catch (Outage e) {
      throw new SQLException(e.getMessage(), e.sqlState(), e);
    }
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            TappedDriver.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static Object invoke(Object target, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException();
  }
}
