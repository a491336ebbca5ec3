package ferrule.loader;

import ferrule.testing.Child;
import java.nio.file.Path;

/** Reads JSON with Python's strict parser. */
final class JsonOracle {
    private JsonOracle() {
    }

    /** Returns what Python prints for expressions about the document {@code j}. */
    static String print(Path folder, String json, String expressions) throws Exception {
        Libraries.write(folder.resolve("report.json"), json);
        String script = "import json; j = json.load(open('report.json')); print(" + expressions + ")";
        return Child.tool(folder, "python3", "-c", script);
    }
}
