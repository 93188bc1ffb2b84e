import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.apache.tomcat.util.net.SSLHostConfigCertificate;

/** `Server KEYSTORE` serves a list of orders as JSON on the loopback address, and prints its plain and its TLS port. */
public class Server {
    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        Connector plain = connector(tomcat), secure = connector(tomcat);
        SSLHostConfig tls = new SSLHostConfig();
        SSLHostConfigCertificate certificate = new SSLHostConfigCertificate(tls, SSLHostConfigCertificate.Type.EC);
        certificate.setCertificateKeystoreFile(args[0]);
        certificate.setCertificateKeystorePassword("benchmark");
        tls.addCertificate(certificate);
        secure.setProperty("SSLEnabled", "true");
        secure.addSslHostConfig(tls);

        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "orders", new Orders());
        context.addServletMappingDecoded("/orders", "orders");
        tomcat.start();
        System.out.println(plain.getLocalPort() + " " + secure.getLocalPort());
        tomcat.getServer().await();
    }

    static Connector connector(Tomcat tomcat) {
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxKeepAliveRequests", "-1");
        tomcat.getService().addConnector(connector);
        return connector;
    }

    static class Orders extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            int count = Integer.parseInt(request.getParameter("count"));
            response.setContentType("application/json;charset=UTF-8");
            PrintWriter out = response.getWriter();
            out.print('[');
            for (int id = 0; id < count; id++) {
                out.print((id > 0 ? "," : "") + "{\"id\":" + id + ",\"customer\":\"c" + id * 7919 % 1000 + "\",\"cents\":" + id * 131 + "}");
            }
            out.print(']');
        }
    }
}
