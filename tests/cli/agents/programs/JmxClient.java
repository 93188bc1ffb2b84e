import com.sun.tools.attach.VirtualMachine;
import javax.management.ObjectName;
import javax.management.remote.*;

/** Reaches a VM's beans as JConsole does. */
public class JmxClient {
    public static void main(String[] args) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(args[0]);
        System.out.println(vm.getAgentProperties().containsKey("com.sun.management.jmxremote.localConnectorAddress"));
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(vm.startLocalManagementAgent()))) {
            System.out.println(connector.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "Pid"));
        }
    }
}
