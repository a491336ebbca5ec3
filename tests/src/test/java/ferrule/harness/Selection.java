package ferrule.harness;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/**
 * Turns command-line selectors into a request to JUnit. A selector is a package or a class, with or without the leading
 * parts of its name, and may end in {@code #method}. No selector means every test.
 */
final class Selection {
    /** A JUnit tag expression. */
    private static final String TAGS = System.getProperty("ferrule.test.tags", "!host & !soak");

    private Selection() {
    }

    static LauncherDiscoveryRequest request(List<String> selectors) throws URISyntaxException {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        List<String> toSearch = new ArrayList<>();
        for (String selector : selectors) {
            String name = selector.split("#")[0];
            // A full class name spares the search, which loads every test class.
            if (Selection.class.getResource("/" + name.replace('.', '/') + ".class") != null) {
                request.selectors(DiscoverySelectors.selectClass(name));
            } else {
                toSearch.add(name);
            }
        }
        if (selectors.isEmpty() || !toSearch.isEmpty()) {
            Path tests = Paths.get(Selection.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            request.selectors(DiscoverySelectors.selectClasspathRoots(Collections.singleton(tests)));
            request.filters(ClassNameFilter.includeClassNamePatterns(ClassNameFilter.STANDARD_INCLUDE_PATTERN));
        }
        PostDiscoveryFilter bySelector = test -> FilterResult.includedIf(isSelected(test, selectors));
        return request.filters(TagFilter.includeTags(TAGS), bySelector).build();
    }

    /** The selectors that run just this class's share of {@code selectors}. */
    static List<String> narrow(List<String> selectors, String className) {
        if (selectors.isEmpty()) {
            return Collections.singletonList(className);
        }
        return selectors.stream()
                .filter(selector -> names(selector, className))
                .map(selector -> className + selector.replaceFirst("[^#]*", ""))
                .distinct()
                .collect(Collectors.toList());
    }

    private static boolean isSelected(TestDescriptor test, List<String> selectors) {
        Object source = test.getSource().orElse(null);
        if (selectors.isEmpty() || !(source instanceof MethodSource)) {
            return true;
        }
        MethodSource method = (MethodSource) source;
        return selectors.stream().anyMatch(selector -> names(selector, method.getClassName())
                && (!selector.contains("#") || selector.endsWith("#" + method.getMethodName())));
    }

    private static boolean names(String selector, String className) {
        return ("." + className + ".").replace('$', '.').contains("." + selector.split("#")[0].replace('$', '.') + ".");
    }
}
