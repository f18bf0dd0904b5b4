package dev.varve.internal.base.util;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.varve.ExitStatus;
import dev.varve.VarveException;

/**
 * The JSON that Varve keeps in a lake. Every part is named by {@code @JsonProperty}, so the names
 * in Java are free to change. A part that this release does not know is an error, since leaving it
 * out could change what the rest means.
 */
public final class StoredJson {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .visibility(PropertyAccessor.GETTER, Visibility.NONE)
          .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
          .build();

  private StoredJson() {}

  /** Works out how to read and write some types, which their first use would otherwise do. */
  public static void prepare(Class<?>... types) {
    Json.prepare(MAPPER, types);
  }

  public static String write(Object value) {
    return Json.write(MAPPER, value);
  }

  public static <T> T read(String text, Class<T> type) {
    try {
      return MAPPER.readValue(text, type);
    } catch (JsonProcessingException e) {
      // Jackson's own message would quote the text, which can hold a table's values.
      String problem =
          e instanceof UnrecognizedPropertyException unknown
              ? "has a part '" + unknown.getPropertyName() + "' that this release does not know"
              : "is not as this release writes it";
      throw new VarveException(
          ExitStatus.FAILED,
          ("Varve's state in the lake %s. If a later release wrote it, upgrade Varve. Otherwise it"
                  + " is damaged, so restore it from a backup.")
              .formatted(problem),
          e);
    }
  }
}
