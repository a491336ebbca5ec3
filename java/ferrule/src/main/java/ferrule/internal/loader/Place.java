package ferrule.internal.loader;

import java.io.File;
import java.util.List;

/** A folder to try, and the step of the search that named it. */
final class Place {
    final File folder;
    final String step;

    Place(File folder, String step) {
        this.folder = folder.getAbsoluteFile();
        this.step = step;
    }

    /** Appends a place, unless its path is null or in the list already. */
    static void add(List<Place> places, String path, String step) {
        if (path == null) {
            return;
        }
        Place added = new Place(new File(path), step);
        for (Place place : places) {
            if (place.folder.equals(added.folder)) {
                return;
            }
        }
        places.add(added);
    }
}
