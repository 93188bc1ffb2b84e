//! Debian's Maven and Ant, with `JAVA_HOME` set to a home.

use std::process::Command;

use super::RVM_NAME;
use crate::support::{self, Run};
use crate::{Desk, assert_has};

const TEST: &str = r#"
    public class VmTest {
        @org.junit.Test public void describe() { Vm.main(new String[] {"forked"}); }
    }"#;
const VM: &str = r#"
    public class Vm {
        public static void main(String[] a) { System.out.println(a[0] + " on " + System.getProperty("java.vm.name")); }
    }"#;

#[test]
fn maven_and_surefires_fork_run_on_rvm() {
    if !support::has_debian_packages() {
        return;
    }
    let desk = Desk::with_home();
    desk.write("pom.xml", include_str!("pom.xml"));
    desk.write("src/main/java/Vm.java", VM);
    desk.write("src/test/java/VmTest.java", TEST);
    desk.command(Command::new("cp"), "-rs /usr/share/maven-repo repository").succeed();
    let mut maven = desk.with_java_home("/usr/bin/mvn", "--offline -B -V -Dmaven.repo.local=repository test");
    let output = maven.env("MAVEN_SKIP_RC", "1").env_remove("MAVEN_OPTS").succeed().stdout;
    assert_has(&output, &format!("runtime: {}", desk.home().display()));
    assert_has(&output, &format!("forked on {RVM_NAME}"));
    assert_has(&output, "Tests run: 1, Failures: 0, Errors: 0");
}

#[test]
fn ant_and_its_forks_run_on_rvm() {
    if !support::has_debian_packages() {
        return;
    }
    let desk = Desk::with_home();
    desk.write("build.xml", include_str!("build.xml"));
    desk.write("src/Vm.java", VM);
    let output = desk.with_java_home("/usr/bin/ant", "--noconfig -nouserlib").succeed().stdout;
    for line in ["[javac] rvm 64-Bit VM", "inside on rvm", "forked on rvm"] {
        assert_has(&output, line);
    }
}
