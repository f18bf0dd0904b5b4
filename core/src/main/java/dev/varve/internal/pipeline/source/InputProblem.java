package dev.varve.internal.pipeline.source;

/**
 * A reason to leave some inputs out of a batch, found while it was decoded or staged. The run hands
 * it to {@link BatchReader#setAside}.
 */
public abstract sealed class InputProblem extends RuntimeException
    permits UnreadableInput, NotACorrection, OldStamp, RejectsUnchanged {
  private static final long serialVersionUID = 1L;

  InputProblem(String message) {
    super(message);
  }
}
