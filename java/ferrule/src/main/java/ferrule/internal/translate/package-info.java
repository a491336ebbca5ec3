/**
 * The Java half of the translator, whose contract is in {@code rust/translator/README.md}. It answers the translator's
 * questions about classes and captured values, and at each launch checks that the answers still hold.
 */
package ferrule.internal.translate;
