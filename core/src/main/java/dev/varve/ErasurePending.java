package dev.varve;

/**
 * The keys are out of the tables, but their old files are left to a service that alone can delete
 * them, as in S3 Tables. The message says when it will. Nothing needs repeating.
 */
public final class ErasurePending extends VarveException {
  private static final long serialVersionUID = 1L;

  private final transient Erasure erasure;

  public ErasurePending(Erasure erasure, String message) {
    super(ExitStatus.FAILED, ErrorCategory.EXTERNAL, message, null);
    this.erasure = erasure;
  }

  /** What has been removed from the tables. */
  public Erasure erasure() {
    return erasure;
  }
}
