package yardage.conformance;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Reading and comparing the log's values. */
final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  static JsonNode parse(String line) throws JsonProcessingException {
    return MAPPER.readTree(line);
  }

  static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  /** Jackson would read a missing or mistyped field as 0, which could hide a fault in a log. */
  static long number(JsonNode parent, String field) {
    if (!parent.path(field).isIntegralNumber()) {
      throw new Mismatch("\"" + field + "\" must be a whole number");
    }
    return parent.get(field).asLong();
  }

  static int integer(JsonNode parent, String field) {
    return Math.toIntExact(number(parent, field));
  }

  static String text(JsonNode parent, String field) {
    if (!parent.path(field).isTextual()) {
      throw new Mismatch("\"" + field + "\" must be a string");
    }
    return parent.get(field).asText();
  }

  /** Equal in every field, whatever width a number is held in. */
  static boolean same(JsonNode left, JsonNode right) {
    return left.equals(
        (a, b)
            -> (a.isIntegralNumber() && b.isIntegralNumber() ? a.asLong() == b.asLong() : a.equals(b)) ? 0 : 1,
        right);
  }
}
