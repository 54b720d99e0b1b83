package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;

/** Between the log's arrays and Hadoop's resources, which keep extra types in an order of their own. */
final class Sizes {
  private final List<String> names = new ArrayList<>();

  Sizes(JsonNode names) {
    names.forEach(name -> this.names.add(name.asText()));
  }

  Resource read(JsonNode amounts) {
    if (!amounts.isArray() || amounts.size() != names.size()) {
      throw new Mismatch("a size must have an amount for each of " + names);
    }
    Resource size = Resource.newInstance(0, 0);
    for (int type = 0; type < names.size(); type++) {
      size.setResourceValue(names.get(type), amounts.get(type).asLong());
    }
    return size;
  }

  JsonNode write(Resource size) {
    if (size == null) {
      return NullNode.getInstance();
    }
    ArrayNode amounts = Json.array();
    names.forEach(name -> amounts.add(size.getResourceValue(name)));
    return amounts;
  }
}
