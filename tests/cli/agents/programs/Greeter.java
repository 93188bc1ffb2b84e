public class Greeter {
    static class First {}

    static class Second extends First {}

    public static void main(String[] args) throws Exception {
        System.out.println("main");
        new Second();
        for (var field : new java.util.concurrent.Phaser().getClass().getDeclaredFields())
            if (field.getName().equals("extra")) System.out.println(field);
        new java.sql.Time(0);
        new java.math.BigDecimal(1);
        System.out.println(ClassLoader.getPlatformClassLoader().getResource("boot.txt") != null);
    }
}
