//! A home's launchers against the JDK's own.

use super::RVM_NAME;
use crate::support::{self, Run};
use crate::{Desk, assert_has, assert_refused};

const GREETER: &str = "package lib; public class Greeter implements java.io.Serializable { public static int n; }";
const MAIN: &str = "public class Main { public static void main(String[] a) { System.out.println(lib.Greeter.n); } }";

impl Desk {
    #[track_caller]
    fn as_tool(&self, tool: &str, line: &str, variables: &[(&str, &str)]) {
        let expected = self.command(support::jdk_tool(tool), line).envs(variables.iter().copied()).run();
        let actual = self.in_home(tool, line).envs(variables.iter().copied()).run();
        assert_eq!(
            (actual.status, actual.stdout, actual.stderr),
            (expected.status, expected.stdout, expected.stderr),
            "{tool} {line}"
        );
    }
}

#[test]
fn every_launcher_loads_its_tool_on_rvm() {
    let desk = Desk::with_home();
    for launcher in std::fs::read_dir(desk.home().join("bin")).unwrap() {
        let name = launcher.unwrap().file_name().into_string().unwrap();
        if name != "java" {
            assert_has(&desk.in_home(&name, "-J--dry-run -J--show-version").succeed().stdout, RVM_NAME);
        }
    }
}

#[test]
fn tools_do_as_the_jdks_do() {
    let desk = Desk::with_home();
    desk.write("Greeter.java", GREETER);
    desk.write("Main.java", MAIN);
    desk.in_home("javac", "-d ours Greeter.java").succeed();
    desk.tool("javac", "-d theirs Greeter.java");
    assert_eq!(desk.read("ours/lib/Greeter.class"), desk.read("theirs/lib/Greeter.class"));
    desk.in_home("jar", "cf greeter.jar -C ours lib").succeed();

    desk.write("arguments", "--version");
    let variables = [("CLASSPATH", "*"), ("JDK_JAVA_OPTIONS", "-Xbad")];
    desk.as_tool("javac", "-d ours Main.java", &variables);
    desk.as_tool("javac", "-J-Duser.language=ja Main.java -J-Xmx64m", &[]);
    desk.as_tool("javap", "-cp * lib.Greeter", &[]);
    desk.as_tool("javap", "--class-path=* lib.Greeter", &[]);
    desk.as_tool("serialver", "lib.Greeter", &variables);
    desk.as_tool("jimage", "@arguments", &[]);
    desk.as_tool("keytool", "@arguments", &[]);
    assert_refused(&mut desk.in_home("jar", "-J"), "-J needs an option");
}
