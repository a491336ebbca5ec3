package ferrule.internal.system;

import java.io.File;
import java.util.List;

/** A folder to try, and the step of the search that named it. */
public final class Place {
    public final File folder;
    public final String step;

    public Place(File folder, String step) {
        this.folder = folder.getAbsoluteFile();
        this.step = step;
    }

    /** Appends a place, unless its path is null or in the list already. */
    public static void add(List<Place> places, String path, String step) {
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
