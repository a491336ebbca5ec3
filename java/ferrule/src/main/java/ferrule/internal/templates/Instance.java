package ferrule.internal.templates;

import ferrule.internal.compile.Unit;

/** A template with its macros: one program. */
public final class Instance {
    private final Template template;
    private final String definitions;

    Instance(Template template, String definitions) {
        this.template = template;
        this.definitions = definitions;
    }

    public Unit unit() {
        Unit unit = new Unit("operation.cu", definitions + "\n" + template.text());
        unit.options.add("--std=c++17");
        unit.options.add("--fmad=false");
        return unit;
    }
}
