package dev.varve.internal.pipeline.source.files.packing;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Unpacks one file, whole or block by block. It limits the size, and words the failures. */
public final class Unpacking {
  /** Past this size, a file may not unpack to more than {@link #MAX_RATIO} times its bytes. */
  private static final long UNCHECKED_BYTES = 256L << 20;

  private static final long MAX_RATIO = 300;

  /** Packed bytes that do not unpack. */
  public static final class Damaged extends IOException {
    private static final long serialVersionUID = 1L;

    private Damaged(String packing) {
      super("its " + packing + " stream is damaged or cut short. Copy it again");
    }
  }

  /** Bytes that unpack, but to something that Varve does not read. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1L;

    Refused(String reason) {
      super(reason);
    }
  }

  private final String packing;
  private long packedBytes;
  private long unpackedBytes;

  /** A failure to get the packed bytes, which is no damage to them. */
  private @Nullable IOException failureToRead;

  public Unpacking(String packing) {
    this.packing = packing;
  }

  public InputStream open(InputStream packed, IOFunction<InputStream, InputStream> codec)
      throws IOException {
    InputStream unpacked = worded(() -> codec.apply(counted(packed)));
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] bytes, int from, int length) throws IOException {
        int count = worded(() -> unpacked.read(bytes, from, length));
        unpackedBytes += Math.max(0, count);
        if (unpackedBytes > UNCHECKED_BYTES && unpackedBytes > MAX_RATIO * packedBytes) {
          throw new Refused(
              "it unpacks to more than the limit of "
                  + MAX_RATIO
                  + " times its size. If that is right, unpack it first");
        }
        return count;
      }

      @Override
      public void close() throws IOException {
        unpacked.close();
      }
    };
  }

  private InputStream counted(InputStream packed) {
    return new ProxyInputStream(packed) {
      @Override
      protected void afterRead(int bytes) {
        packedBytes += Math.max(0, bytes);
      }

      @Override
      protected void handleIOException(IOException e) throws IOException {
        failureToRead = e;
        throw e;
      }
    };
  }

  private <T> T worded(IOSupplier<T> step) throws IOException {
    try {
      return step.get();
    } catch (Refused e) {
      throw e;
    } catch (IOException
        | IllegalArgumentException
        | IllegalStateException
        | IndexOutOfBoundsException e) {
      throw requireNonNullElse(failureToRead, new Damaged(packing));
    }
  }
}
