import java.io.Serializable;

/** The compiler chooses among overloads, by the declared types of the arguments. */
public class Overloading {
    static class Animal {}

    static class Dog extends Animal {}

    static String feed(Animal animal) { return "an animal"; }

    static String feed(Dog dog) { return "a dog"; }

    static String feedDeclaredAnimal() {
        Animal pet = new Dog();
        return feed(pet);
    }

    // Each pair offers a char two neighbours in the order of preference.
    static String first(char value) { return "char"; }
    static String first(int value) { return "int"; }

    static String second(int value) { return "int"; }
    static String second(long value) { return "long"; }

    static String third(long value) { return "long"; }
    static String third(Character value) { return "Character"; }

    static String fourth(Character value) { return "Character"; }
    static String fourth(Serializable value) { return "Serializable"; }

    static String fifth(Serializable value) { return "Serializable"; }
    static String fifth(Object value) { return "Object"; }

    static String sixth(Object value) { return "Object"; }
    static String sixth(char... values) { return "char..."; }

    public static void main(String[] args) {
        System.out.println(feedDeclaredAnimal());
        System.out.println(String.join(" > ", first('a'), second('a'), third('a'), fourth('a'), fifth('a'), sixth('a'), sixth()));
    }
}
