package dev.varve.internal.base.store;

import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * A file or folder: an absolute local path, or {@code s3://bucket/key}. It is not a URI, since
 * nothing in it is percent-encoded.
 */
public record Location(String text) implements Comparable<Location> {
  private static final Pattern REMOTE =
      Pattern.compile("(\\w{2,})://([^/]+)/?(.*)", Pattern.DOTALL);

  public static Location of(Path path) {
    return new Location(path.toAbsolutePath().normalize().toString());
  }

  /** Reads a remote location, a {@code file:} one, or a path relative to the working folder. */
  public static Location parse(String text) {
    return of(Path.of("")).resolve(text);
  }

  /** Reads a location as people write it, taking a relative one to lie below this folder. */
  public Location resolve(String other) {
    if (other.startsWith("file:/")) {
      return of(Path.of(other.replaceFirst("^file:(//)?", "")));
    }
    Matcher remote = REMOTE.matcher(other);
    if (remote.matches()) {
      // Hadoop's names for S3 stand in many teams' settings.
      String scheme = remote.group(1).toLowerCase(Locale.ROOT).replaceFirst("^s3[an]$", "s3");
      return new Location(
          StringUtils.stripEnd(scheme + "://" + remote.group(2) + "/" + remote.group(3), "/"));
    }
    if (other.contains("://")) {
      throw new IllegalArgumentException("No bucket in " + other);
    }
    if (isLocal() || Path.of(other).isAbsolute()) {
      return of(isLocal() ? path().resolve(other) : Path.of(other));
    }
    return resolve(scheme() + "://" + bucket() + Path.of("/", key(), other).normalize());
  }

  /** Takes names joined by forward slashes, exactly as they are. */
  public Location child(String below) {
    return below.isEmpty() ? this : new Location(asFolder() + below);
  }

  public Location parent() {
    int slash = text.lastIndexOf('/');
    return !isLocal() && key().isEmpty()
        ? this
        : new Location(text.substring(0, Math.max(1, slash)));
  }

  public String name() {
    return text.substring(text.lastIndexOf('/') + 1);
  }

  /** Whether the other is this, or lies below it. */
  public boolean contains(Location other) {
    return other.equals(this) || other.text.startsWith(asFolder());
  }

  /** The way from this folder to another location, with forward slashes. */
  public String pathTo(Location other) {
    if (contains(other)) {
      return other.equals(this) ? "" : other.text.substring(asFolder().length());
    }
    return isLocal() && other.isLocal() ? path().relativize(other.path()).toString() : other.text;
  }

  public boolean isLocal() {
    return text.startsWith("/");
  }

  /** For a local location. */
  public Path path() {
    return Path.of(text);
  }

  public String scheme() {
    return isLocal() ? "file" : text.substring(0, text.indexOf(':'));
  }

  /** For a remote location. */
  public String bucket() {
    return StringUtils.substringBefore(StringUtils.substringAfter(text, "://"), "/");
  }

  /** For a remote location: what follows the bucket. */
  public String key() {
    return StringUtils.substringAfter(StringUtils.substringAfter(text, "://"), "/");
  }

  @Override
  public int compareTo(Location other) {
    return text.compareTo(other.text);
  }

  @Override
  public String toString() {
    return text;
  }

  private String asFolder() {
    return text.endsWith("/") ? text : text + "/";
  }
}
