// @jdks 17..
// @modes cached
import java.util.*;
import jdk.jfr.*;

/** A library declares events and looks them up, while nothing is recording. */
public class FlightEvents {
    @Name("acme.Request") @Label("Request") @Category({"Acme", "Web"}) @StackTrace(false) @Threshold("10 ms")
    static class Request extends Event {
        @Label("Path") String path;
        @DataAmount long size;
    }

    @Registered(false)
    static class Manual extends Event {}

    @Period("1 s")
    static class Tick extends Event {}

    static String lookUp(Class<? extends Event> type) {
        try {
            EventType found = EventType.getEventType(type);
            return found.getName() + " " + found.getLabel() + " " + found.getCategoryNames() + " " + found.isEnabled()
                + " " + found.getFields().stream().map(field -> field.getName() + ":" + field.getTypeName()).toList();
        } catch (IllegalStateException e) {
            return e.getMessage();
        }
    }

    public static void main(String[] args) {
        System.out.println(lookUp(Request.class));
        Request request = new Request();
        request.begin();
        request.end();
        request.commit();
        System.out.println(request.isEnabled() + " " + request.shouldCommit() + " " + FlightRecorder.isInitialized());

        System.out.println(lookUp(Manual.class));
        FlightRecorder.register(Manual.class);
        System.out.println(lookUp(Manual.class));
        FlightRecorder.unregister(Manual.class);
        System.out.println(lookUp(Manual.class));

        Runnable hook = () -> new Tick().commit();
        FlightRecorder.addPeriodicEvent(Tick.class, hook);
        System.out.println(FlightRecorder.removePeriodicEvent(hook));
        FlightRecorder.addListener(new FlightRecorderListener() {});

        EventFactory factory = EventFactory.create(
            List.of(new AnnotationElement(Name.class, "acme.Dynamic")), List.of(new ValueDescriptor(int.class, "count")));
        Event event = factory.newEvent();
        event.set(0, 3);
        event.commit();
        System.out.println(factory.getEventType().getName() + " " + factory.getEventType().getField("count").getTypeName());
    }
}
