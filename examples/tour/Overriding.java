/** The VM chooses among overrides, by the class of the receiver and of nothing else. */
public class Overriding {
    static class Animal {
        String meet(Animal other) { return "animal meets animal"; }

        String meet(Dog other) { return "animal meets dog"; }
    }

    static class Dog extends Animal {
        @Override
        String meet(Animal other) { return "dog meets animal"; }

        @Override
        String meet(Dog other) { return "dog meets dog"; }
    }

    static String introduce(Animal host, Animal guest) {
        return host.meet(guest);
    }

    public static void main(String[] args) {
        System.out.println(introduce(new Animal(), new Dog()));
        System.out.println(introduce(new Dog(), new Dog()));
    }
}
