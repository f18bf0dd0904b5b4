package dev.varve.faults;

import dev.varve.Recovery;
import dev.varve.delta.DeltaFormat;
import dev.varve.hudi.HudiFormat;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableFormat;
import java.util.function.Supplier;

/**
 * A format that does all its work through the lake's store, with that store tapped. Test classes
 * come first on the class path, so these are found in place of the real ones.
 */
public abstract class TappedFormat implements TableFormat {
  /** Delta. */
  public static final class Delta extends TappedFormat {
    public Delta() {
      super(DeltaFormat::new, "delta");
    }
  }

  /** Hudi. */
  public static final class Hudi extends TappedFormat {
    public Hudi() {
      super(HudiFormat::new, "hudi");
    }
  }

  private final Supplier<TableFormat> format;
  private final String name;

  TappedFormat(Supplier<TableFormat> format, String name) {
    this.format = format;
    this.name = name;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Recovery recover(LakeAccess lake) {
    return format.get().recover(lake);
  }

  @Override
  public Catalog open(LakeAccess lake) {
    Tap tap = Tap.withId(lake.root().text());
    return format.get().open(tap == null ? lake : lake.through(new TappedStore(lake.store(), tap)));
  }
}
