package yardage.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.apache.hadoop.conf.Configuration;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

/** Writes the allocation file that a log's yardage.fair.* properties stand for (docs/fair-scheduler.md). */
final class AllocationFile {
  private final Map<String, String> keys;
  private final Document document;

  private AllocationFile(Map<String, String> keys) throws ParserConfigurationException {
    this.keys = new TreeMap<>(keys);
    document = DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument();
  }

  /** A temporary file, or null if there are no such properties. */
  static Path write(Configuration conf) throws IOException {
    Map<String, String> keys = conf.getPropsWithPrefix("yardage.fair.");
    if (keys.isEmpty()) {
      return null;
    }
    Path file = Files.createTempFile("yardage-allocations", ".xml");
    try {
      TransformerFactory.newInstance().newTransformer().transform(
          new DOMSource(new AllocationFile(keys).build()), new StreamResult(file.toFile()));
    } catch (ParserConfigurationException | TransformerException error) {
      throw new IOException(error);
    }
    return file;
  }

  private Document build() {
    Element top = (Element) document.appendChild(document.createElement("allocations"));
    addSettings(top, "");
    addQueue(top, "root", "root");
    keys.forEach((key, value) -> {
      if (key.startsWith("user.")) {
        Element user = add(top, "user");
        user.setAttribute("name", key.substring("user.".length(), key.lastIndexOf('.')));
        add(user, "maxRunningApps").setTextContent(value);
      }
    });
    if (keys.containsKey("rule.1")) {
      Element policy = add(top, "queuePlacementPolicy");
      for (int number = 1; keys.containsKey("rule." + number); number++) {
        addRule(policy, "rule." + number);
      }
    }
    return document;
  }

  private void addSettings(Element owner, String prefix) {
    keys.forEach((key, value) -> {
      String name = key.startsWith(prefix) ? key.substring(prefix.length()) : ".";
      if (name.equals("type")) {
        owner.setAttribute(name, value);
      } else if (!name.contains(".") && !name.equals("queues")) {
        add(owner, name).setTextContent(value);
      }
    });
  }

  private void addQueue(Element parent, String name, String path) {
    Element queue = add(parent, "queue");
    queue.setAttribute("name", name);
    addSettings(queue, path + ".");
    for (String child : keys.getOrDefault(path + ".queues", "").split(",")) {
      if (!child.isBlank()) {
        addQueue(queue, child.trim(), path + "." + child.trim());
      }
    }
  }

  private void addRule(Element parent, String key) {
    Element rule = add(parent, "rule");
    rule.setAttribute("name", keys.get(key));
    for (String attribute : new String[] {"create", "queue"}) {
      if (keys.containsKey(key + "." + attribute)) {
        rule.setAttribute(attribute, keys.get(key + "." + attribute));
      }
    }
    if (keys.containsKey(key + ".parent")) {
      addRule(rule, key + ".parent");
    }
  }

  private Element add(Element parent, String name) {
    return (Element) parent.appendChild(document.createElement(name));
  }
}
