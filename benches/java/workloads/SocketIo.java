// Round trips of small and large messages to an echo server on loopback.
import java.io.*;
import java.net.*;

public final class SocketIo {
    static void echo(ServerSocket server) {
        try (Socket socket = server.accept()) {
            socket.setTcpNoDelay(true);
            socket.getInputStream().transferTo(socket.getOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws IOException {
        int trips = 1500 * Harness.size(args);
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
            new Thread(() -> echo(server)).start();
            socket.setTcpNoDelay(true);
            byte[] message = new byte[32 << 10];
            Harness.run(args, () -> {
                long checksum = 0;
                for (int i = 0; i < trips; i++) {
                    int length = i % 10 == 0 ? message.length : 64;
                    message[0] = (byte) i;
                    socket.getOutputStream().write(message, 0, length);
                    checksum = Harness.mix(checksum, socket.getInputStream().readNBytes(message, 0, length) + message[0]);
                }
                return checksum;
            });
        }
    }
}
