// @jdks 17..
// @modes cached
import java.lang.management.ManagementFactory;
import javax.management.*;

/** Reads each attribute of each platform bean, as a console or an exporter of metrics does. */
public class EveryAttribute {
    public static void main(String[] args) throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName bean : server.queryNames(null, null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(bean).getAttributes()) {
                try {
                    server.getAttribute(bean, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    // Which pools have thresholds depends on the collector.
                    if (!(e.getCause() instanceof UnsupportedOperationException)) throw e;
                }
            }
        }
        System.out.println(server.getAttribute(new ObjectName("jdk.management.jfr:type=FlightRecorder"), "EventTypes").getClass());
    }
}
