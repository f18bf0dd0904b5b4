package dev.varve.internal.pipeline.source.files;

import dev.varve.VarveException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Says why a source file cannot be read, and what to do. */
final class FileProblems {
  private FileProblems() {}

  static String describe(IOException problem) {
    if (problem instanceof CharacterCodingException) {
      return "its bytes are not text in the expected encoding. Save it as UTF-8, or set 'encoding'";
    }
    if (problem instanceof AccessDeniedException) {
      return "permission to read it is denied";
    }
    if (problem instanceof NoSuchFileException) {
      return "it is no longer there";
    }

    return VarveException.describe(problem);
  }
}
