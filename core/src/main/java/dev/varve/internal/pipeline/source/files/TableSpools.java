package dev.varve.internal.pipeline.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.format.TableName;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Scratch files, one for each table, written without holding a handle for each. */
public final class TableSpools {
  private static final int PAGE_BYTES = 1 << 15;
  private static final int PAGES = 256;

  /** One scratch file, and the pages that wait to be added to it. */
  public final class Spool {
    private final Path file = scratch.next("");
    private final List<byte[]> pages = new ArrayList<>();
    private int usedOfLastPage = PAGE_BYTES;

    private Spool() {}

    /** Leaves the buffer's position as it is. */
    public void append(ByteBuffer bytes) {
      int at = bytes.position();
      while (at < bytes.limit()) {
        if (usedOfLastPage == PAGE_BYTES) {
          byte[] page = freePage();
          pages.add(page);
          usedOfLastPage = 0;
          unwritten.add(this);
        }
        int length = Math.min(bytes.limit() - at, PAGE_BYTES - usedOfLastPage);
        bytes.get(at, pages.get(pages.size() - 1), usedOfLastPage, length);
        usedOfLastPage += length;
        at += length;
      }
    }

    private void write() {
      try (OutputStream out =
          Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
        for (int i = 0; i < pages.size(); i++) {
          out.write(pages.get(i), 0, i == pages.size() - 1 ? usedOfLastPage : PAGE_BYTES);
        }
      } catch (IOException e) {
        throw Scratch.cannotWrite(file, e);
      }
      free.addAll(pages);
      pages.clear();
      usedOfLastPage = PAGE_BYTES;
    }
  }

  private final Scratch scratch;
  private final Map<TableName, Spool> spools = new TreeMap<>();
  private final Set<Spool> unwritten = new LinkedHashSet<>();
  private final Deque<byte[]> free = new ArrayDeque<>();
  private int allPages;

  public TableSpools(Scratch scratch) {
    this.scratch = scratch;
  }

  public Spool of(TableName table) {
    return spools.computeIfAbsent(table, name -> new Spool());
  }

  /** A spool whose table is not known yet. */
  public Spool unassigned() {
    return new Spool();
  }

  public void assign(TableName table, Spool spool) {
    spools.put(table, spool);
  }

  public void append(TableName table, CharSequence text) {
    of(table).append(ByteBuffer.wrap(text.toString().getBytes(UTF_8)));
  }

  public Map<TableName, Path> finish() {
    flush();
    Map<TableName, Path> files = new TreeMap<>();
    spools.forEach((table, spool) -> files.put(table, spool.file));
    return files;
  }

  private byte[] freePage() {
    if (free.isEmpty() && allPages < PAGES) {
      allPages++;
      return new byte[PAGE_BYTES];
    }
    if (free.isEmpty()) {
      flush();
    }
    return free.remove();
  }

  private void flush() {
    unwritten.forEach(Spool::write);
    unwritten.clear();
  }
}
