// The JDK's larger native libraries: headless drawing and image codecs; and TLS over a loopback socket.
// @options -Djava.awt.headless=true
// @modes interpreted default
import java.awt.*;
import java.awt.color.ColorSpace;
import java.awt.image.*;
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.security.KeyStore;
import java.util.Arrays;
import javax.imageio.ImageIO;
import javax.net.ssl.*;

public class ImagesAndTls {
    static void show(String label, BufferedImage image) {
        int width = image.getWidth(), height = image.getHeight();
        System.out.println(label + ": " + Arrays.hashCode(image.getRGB(0, 0, width, height, null, 0, width)));
    }

    static void images() throws IOException {
        BufferedImage image = new BufferedImage(64, 48, BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        graphics.setPaint(new GradientPaint(0, 0, Color.RED, 64, 48, Color.BLUE));
        graphics.fillRect(0, 0, 64, 48);
        graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        graphics.setColor(new Color(0, 255, 0, 128));
        graphics.fillOval(8, 8, 40, 30);
        show("drawn", image);
        show("blurred", new ConvolveOp(new Kernel(3, 1, new float[] {0.25f, 0.5f, 0.25f})).filter(image, null));
        show("grey", new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_GRAY), null).filter(image, null));
        for (String format : new String[] {"png", "jpeg"}) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            ImageIO.write(image, format, bytes);
            show(format, ImageIO.read(new ByteArrayInputStream(bytes.toByteArray())));
        }
    }

    static SSLContext selfSigned() throws Exception {
        Path folder = Files.createTempDirectory("keys"), file = folder.resolve("store");
        String password = "only-a-test";
        new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool", "-genkeypair", "-keyalg", "EC", "-dname",
            "CN=localhost", "-storepass", password, "-keystore", file.toString()).start().waitFor();
        KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
        Files.delete(file);
        Files.delete(folder);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        keys.init(store, password.toCharArray());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    static void tls() throws Exception {
        SSLContext context = selfSigned();
        try (ServerSocket server = context.getServerSocketFactory().createServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            new Thread(() -> {
                try (Socket socket = server.accept()) {
                    socket.getOutputStream().write(socket.getInputStream().readNBytes(5));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }).start();
            try (var socket = (SSLSocket) context.getSocketFactory().createSocket(server.getInetAddress(), server.getLocalPort())) {
                socket.getOutputStream().write("hello".getBytes());
                System.out.println(new String(socket.getInputStream().readAllBytes()) + " " + socket.getSession().getProtocol());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        images();
        tls();
    }
}
