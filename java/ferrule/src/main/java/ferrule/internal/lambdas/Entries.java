package ferrule.internal.lambdas;

import ferrule.internal.objects.Code;
import ferrule.internal.objects.Launcher;
import ferrule.internal.translate.Translation;

/** A translation's kernels on one device. The checked one is looked up only if a launch needs it. */
final class Entries {
    final Programs owner;
    /** The entry with fewer checks, if there is one. */
    final Launcher preferred;
    final boolean isGuarded;

    private final Code code;
    private final String checkedName;
    private volatile Launcher checked;

    Entries(Programs owner, Code code, Translation translation) {
        this.owner = owner;
        this.code = code;
        checkedName = translation.checkedEntry;
        isGuarded = !translation.fastEntry.isEmpty();
        preferred = code.translatedKernel(isGuarded ? translation.fastEntry : checkedName);
    }

    Launcher checked() {
        if (checked == null) {
            checked = isGuarded ? code.translatedKernel(checkedName) : preferred;
        }
        return checked;
    }
}
