import com.sun.tools.attach.VirtualMachine;

/** Loads agent.c into the VM that it runs on. */
public class Attacher {
    public static void main(String[] arguments) throws Exception {
        VirtualMachine self = VirtualMachine.attach("" + ProcessHandle.current().pid());
        self.loadAgentPath(arguments[0], "attach");
        self.detach();
    }
}
