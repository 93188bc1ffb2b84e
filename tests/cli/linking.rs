//! The checks that `java` makes even of classes that it does not verify.

use crate::Desk;

const MAIN: &str = r#"
    class Uninvited implements Sealed {}
    class Outsider extends p.Base {}
    public class Main {
        public static void main(String[] names) throws Exception {
            for (String name : names) {
                try {
                    System.out.println(Class.forName(name));
                } catch (LinkageError error) {
                    System.out.println(error.getClass());
                }
            }
        }
    }"#;

#[test]
fn supertypes_are_checked_without_the_verifier() {
    let desk = Desk::new();
    desk.write("Main.java", MAIN);
    desk.write("Sealed.java", "interface Sealed {}");
    desk.write("Base.java", "package p; public class Base {}");
    desk.tool("javac", "-d app Main.java Sealed.java Base.java");
    desk.write("Sealed.java", "sealed interface Sealed {} final class Invited implements Sealed {}");
    desk.write("Base.java", "package p; class Base { public Base() {} }");
    desk.tool("javac", "-d app Sealed.java Base.java");

    for options in ["-XX:-PrintWarnings -noverify -cp app", "-Xbootclasspath/a:app"] {
        let output = desk.as_java(&format!("{options} Main Invited Uninvited Outsider"));
        assert_eq!(output.stdout.matches("Error").count(), 2);
    }
}
