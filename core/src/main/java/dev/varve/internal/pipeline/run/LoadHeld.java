package dev.varve.internal.pipeline.run;

import dev.varve.ErrorCategory;
import dev.varve.ExitStatus;
import dev.varve.VarveException;

/** A load is so doubtful that a person has to accept it. */
final class LoadHeld extends VarveException {
  private static final long serialVersionUID = 1L;

  LoadHeld(String message) {
    super(ExitStatus.FAILED, ErrorCategory.USER, message, null);
  }
}
