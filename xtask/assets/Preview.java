import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import javax.imageio.ImageIO;

/** Prints a picture as text, for a machine that has no display. */
public class Preview {
    private static final String SHADES = " .:-=+*#%@";
    private static final int COLUMNS = 78;

    public static void main(String[] args) throws IOException {
        BufferedImage image = ImageIO.read(new File(args[0]));
        // A letter is about twice as high as it is wide.
        int rows = COLUMNS * image.getHeight() / image.getWidth() / 2 | 1;
        for (int row = 0; row < rows; row++) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < COLUMNS; column++) {
                int pixel = image.getRGB(column * image.getWidth() / COLUMNS,
                        (2 * row + 1) * image.getHeight() / (2 * rows));
                line.append(SHADES.charAt((int) (Math.sqrt((pixel >> 16 & 255) / 256.0) * SHADES.length())));
            }
            System.out.println(line);
        }
    }
}
