package ferrule.internal.loader;

import ferrule.internal.system.Problem;
import java.io.File;

/** One way to get a library into this process. */
interface Opener {
    /** Returns null once the library at this absolute path is loaded, or else why it is not. */
    Problem open(File file);
}
