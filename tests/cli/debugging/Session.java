import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.file.*;
import java.util.*;

/** Debugs Subject as an IDE would, and prints what it sees. The arguments are the scenes, then the VM's command. */
public class Session {
    static VirtualMachine vm;
    static EventRequestManager requests;
    static ClassType subject;
    static ThreadReference thread;
    static BreakpointRequest here;
    static EventSet pending;

    public static void main(String[] arguments) throws Exception {
        ListeningConnector socket = Bootstrap.virtualMachineManager().listeningConnectors().stream()
            .filter(connector -> connector.transport().name().equals("dt_socket")).findAny().get();
        Map<String, Connector.Argument> settings = socket.defaultArguments();
        settings.get("localAddress").setValue("127.0.0.1");
        settings.get("timeout").setValue("300000");
        String port = socket.startListening(settings).replaceAll(".*:", "");
        List<String> scenes = List.of(arguments[0].split(",")), command = new ArrayList<>(List.of(arguments).subList(1, arguments.length));
        command.addAll(List.of("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:" + port, "-cp", System.getProperty("java.class.path"), "Subject"));
        command.addAll(scenes);
        Process child = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try {
            vm = socket.accept(settings);
            debug(scenes);
            System.out.println(new String(child.getInputStream().readAllBytes()) + "exit " + child.waitFor());
        } finally {
            child.destroyForcibly();
        }
    }

    static void debug(List<String> scenes) throws Exception {
        requests = vm.eventRequestManager();
        pending = vm.eventQueue().remove();
        ClassPrepareRequest prepared = requests.createClassPrepareRequest();
        prepared.addClassFilter("Subject");
        prepared.enable();
        subject = (ClassType) ((ClassPrepareEvent) next()).referenceType();
        here = breakAt(method("here").location());
        for (String scene : scenes) {
            System.out.println("-- " + scene);
            next();
            Session.class.getDeclaredMethod(scene).invoke(null);
        }
        while (!(next() instanceof VMDeathEvent)) System.out.println("unexpected " + pending);
        pending.resume();
    }

    static Event next() throws Exception {
        pending.resume();
        pending = vm.eventQueue().remove();
        Event event = pending.eventIterator().next();
        if (event instanceof LocatableEvent located) thread = located.thread();
        return event;
    }

    static Method method(String name) { return subject.methodsByName(name).get(0); }

    static ReferenceType type(String name) { return vm.classesByName(name).get(0); }

    static ThreadReference thread(String name) {
        return vm.allThreads().stream().filter(other -> other.name().equals(name)).findAny().get();
    }

    static BreakpointRequest breakAt(Location location) {
        BreakpointRequest request = requests.createBreakpointRequest(location);
        request.enable();
        return request;
    }

    static String text(Value value) {
        return value instanceof ObjectReference && !(value instanceof StringReference) ? value.type().name() : "" + value;
    }

    static String text(Location location) {
        return location == null ? "nowhere" : location.method().name() + ":" + location.lineNumber() + "@" + location.codeIndex();
    }

    static void show(String what, int depth) throws Exception {
        StackFrame frame = thread.frame(depth);
        Map<String, String> values = new TreeMap<>();
        for (LocalVariable variable : frame.visibleVariables()) values.put(variable.name(), text(frame.getValue(variable)));
        System.out.println(what + " " + text(frame.location()) + " " + values);
    }

    static Value get(int depth, String name) throws Exception {
        return thread.frame(depth).getValue(thread.frame(depth).visibleVariableByName(name));
    }

    static void set(ThreadReference thread, int depth, String name, Value value) throws Exception {
        thread.frame(depth).setValue(thread.frame(depth).visibleVariableByName(name), value);
    }

    /** Reports the events of these requests until the scene next calls `here`. */
    static void until(java.util.function.Function<Event, String> describe, EventRequest... wanted) throws Exception {
        for (EventRequest request : wanted) request.enable();
        for (Event event; (event = next()).request() != here; ) {
            System.out.println(describe.apply(event) + " at " + text(((LocatableEvent) event).location()));
        }
        requests.deleteEventRequests(List.of(wanted));
    }

    static void step(int size, int depth) throws Exception {
        StepRequest request = requests.createStepRequest(thread, size, depth);
        for (String excluded : List.of("java.*", "jdk.*", "sun.*")) request.addClassExclusionFilter(excluded);
        request.addCountFilter(1);
        request.enable();
        next();
        requests.deleteEventRequest(request);
        show("step", 0);
    }

    static void breakpoints() throws Exception {
        BreakpointRequest inner = breakAt(method("small").allLineLocations().get(1));
        while (next().request() == inner) {
            show("breakpoint", 0);
            show("  from", 1);
        }
        requests.deleteEventRequest(inner);
    }

    static void locals() throws Exception {
        show("locals", 2);
        show("locals", 3);
        ObjectReference point = (ObjectReference) get(2, "point");
        point.setValue(point.referenceType().fieldByName("x"), vm.mirrorOf(21));
        set(thread, 2, "wide", vm.mirrorOf(1L << 40));
        set(thread, 2, "half", vm.mirrorOf(0.25f));
        set(thread, 2, "label", vm.mirrorOf("changed "));
        System.out.println(point.invokeMethod(thread, point.referenceType().methodsByName("twice").get(0), List.of(), 0));
        ((ClassType) type("java.lang.System")).invokeMethod(thread, type("java.lang.System").methodsByName("gc").get(0), List.of(), 0);
        show("changed", 2);
        System.out.println(point.equals(get(2, "point")));
    }

    static void steps() throws Exception {
        step(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
        step(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
        step(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
        for (int i = 0; i < 12; i++) step(StepRequest.STEP_LINE, StepRequest.STEP_INTO);
        for (int i = 0; i < 4; i++) step(StepRequest.STEP_MIN, StepRequest.STEP_OVER);
    }

    static void watches() throws Exception {
        Field y = type("Subject$Point").fieldByName("y");
        until(event -> {
            WatchpointEvent watched = (WatchpointEvent) event;
            String change = event instanceof ModificationWatchpointEvent write ? " becomes " + write.valueToBe() : "";
            return watched.field().name() + " of " + text(watched.object()) + " is " + watched.valueCurrent() + change;
        }, requests.createAccessWatchpointRequest(y), requests.createModificationWatchpointRequest(y),
            requests.createModificationWatchpointRequest(subject.fieldByName("total")));
    }

    static void exceptions() throws Exception {
        // The code warms up again while only uncaught exceptions are wanted.
        ExceptionRequest uncaught = requests.createExceptionRequest(null, false, true);
        uncaught.enable();
        next();
        ExceptionRequest caught = requests.createExceptionRequest(null, true, false);
        caught.enable();
        while (next() instanceof ExceptionEvent event) {
            show(text(event.exception()) + " for " + text(event.catchLocation()) + " at", 0);
        }
        requests.deleteEventRequest(caught);
        next();
        ExceptionEvent event = (ExceptionEvent) next();
        show(text(event.exception()) + " for " + text(event.catchLocation()) + " in " + thread.name(), 0);
        requests.deleteEventRequest(uncaught);
    }

    static void calls() throws Exception {
        MethodEntryRequest entries = requests.createMethodEntryRequest();
        MethodExitRequest exits = requests.createMethodExitRequest();
        entries.addClassFilter("Subject*");
        exits.addClassFilter("Subject*");
        exits.addThreadFilter(thread);
        entries.enable();
        exits.enable();
        do {
            Event event = next();
            String what = event instanceof MethodExitEvent exit ? "exit with " + exit.returnValue() : "entry";
            System.out.println(what + " at " + text(((LocatableEvent) event).location()));
        } while (pending.stream().noneMatch(event -> event.request() == here));
        requests.deleteEventRequests(List.of(entries, exits));
    }

    static void frames() throws Exception {
        set(thread, 2, "n", vm.mirrorOf(5));
        thread.popFrames(thread.frame(2));
        show("popped", 0);
        System.out.println(thread.ownedMonitors());
        next();
        show("again", 2);
        next();
        thread.popFrames(thread.frame(1));
        thread.forceEarlyReturn(vm.mirrorOf(1_000_000));
        step(StepRequest.STEP_MIN, StepRequest.STEP_OVER);
    }

    static void threads() throws Exception {
        for (String name : List.of("main", "blocked", "waiter")) {
            ThreadReference other = thread(name);
            System.out.print(name + " " + other.status() + " " + other.isSuspended() + " in " + other.threadGroup().name());
            if (name.equals("blocked")) System.out.print(" wants that of " + other.currentContendedMonitor().owningThread().name());
            for (MonitorInfo held : other.ownedMonitorsAndFrames()) System.out.print(" holds " + text(held.monitor()) + " at " + held.stackDepth());
            System.out.println();
        }
        Field spins = subject.fieldByName("spins");
        Value before = subject.getValue(spins);
        Thread.sleep(20);
        System.out.println("still " + before.equals(subject.getValue(spins)));
        set(thread("spinner"), 0, "limit", vm.mirrorOf(3));
        next();
        thread("waiter").interrupt();
    }

    static void monitors() throws Exception {
        MonitorContendedEnterRequest entering = requests.createMonitorContendedEnterRequest();
        entering.addClassFilter("Subject*");
        entering.enable();
        System.out.println("contends for " + text(((MonitorContendedEnterEvent) next()).monitor()));
        requests.deleteEventRequest(entering);
        subject.setValue(subject.fieldByName("done"), vm.mirrorOf(true));
        MonitorContendedEnteredRequest entered = requests.createMonitorContendedEnteredRequest();
        MonitorWaitRequest waits = requests.createMonitorWaitRequest();
        MonitorWaitedRequest waited = requests.createMonitorWaitedRequest();
        entered.addThreadFilter(thread);
        waits.addThreadFilter(thread);
        waited.addThreadFilter(thread);
        for (EventRequest request : List.of(entered, waits, waited)) request.enable();
        for (Event event; (event = next()).request() != here; ) {
            if (event instanceof MonitorWaitEvent wait) System.out.println("waits for " + wait.timeout());
            if (event instanceof MonitorWaitedEvent wait) System.out.println("timed out " + wait.timedout());
        }
        requests.deleteEventRequests(List.of(entered, waits, waited));
    }

    static void heap() throws Exception {
        ReferenceType kept = type("Subject$Kept");
        System.out.println(Arrays.toString(vm.instanceCounts(List.of(kept))));
        Map<String, List<String>> referrers = new TreeMap<>();
        for (ObjectReference instance : kept.instances(0)) {
            referrers.put("" + instance.getValue(kept.fieldByName("n")), instance.referringObjects(0).stream().map(Session::text).toList());
        }
        System.out.println(referrers);
        System.out.println(kept.methods() + " " + kept.allFields() + " " + kept.modifiers() + " " + kept.sourceName() + " " + kept.module().name());
        System.out.println(Arrays.toString(method("small").bytecodes()) + " " + kept.constantPoolCount() + " " + Arrays.hashCode(kept.constantPool()));
        System.out.println(subject.nestedTypes().contains(kept) + " " + subject.classLoader().visibleClasses().contains(type("java.lang.Object")));
    }

    static void replacement() throws Exception {
        byte[] file = Files.readAllBytes(Path.of(System.getProperty("java.class.path"), "Patched.class"));
        // It ends with `bipush 41; ireturn`.
        file[new String(file, "ISO-8859-1").lastIndexOf("\u0010\u0029\u00ac") + 1] = 42;
        vm.redefineClasses(Map.of(type("Patched"), file));
        System.out.println("obsolete " + thread.frame(2).location().method().isObsolete());
        thread.popFrames(thread.frame(2));
        next();
        System.out.println("obsolete " + thread.frame(2).location().method().isObsolete());
        show("replaced", 2);
        BreakpointRequest inner = breakAt(type("Patched").allLineLocations().get(2));
        next();
        show("breakpoint", 0);
        requests.deleteEventRequest(inner);
    }

    static void virtual() throws Exception {
        show("in a thread", 1);
        step(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
    }
}
