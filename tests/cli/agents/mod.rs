//! Java agents, and the JDK's tools that attach to a VM. `tests/java/agents` has redefinition itself.

mod tools;

use std::fs;
use std::path::Path;

use crate::support::{self, ROOT, Run};
use crate::{Desk, assert_has, assert_refused};

const MANIFEST: &str = "Premain-Class: Agent\nAgent-Class: Agent\nCan-Redefine-Classes: true\n";

impl Desk {
    /// `classes` holds those of `tests/cli/agents/programs`, and `agent.jar` names one of them.
    fn with_agent() -> Desk {
        let desk = Desk::new();
        let classes = support::compile(&support::files_under(&Path::new(ROOT).join("tests/cli/agents/programs")));
        std::os::unix::fs::symlink(classes, desk.folder.join("classes")).unwrap();
        desk.jar("agent.jar", MANIFEST, &[]);
        desk
    }

    fn jar(&self, name: &str, manifest: &str, classes: &[&str]) {
        let mut jar = zip::ZipWriter::new(fs::File::create(self.folder.join(name)).unwrap());
        let manifest = ("META-INF/MANIFEST.MF".into(), format!("Manifest-Version: 1.0\n{manifest}").into_bytes());
        let classes =
            classes.iter().map(|class| (format!("{class}.class"), self.read(&format!("classes/{class}.class"))));
        for (entry, contents) in [manifest].into_iter().chain(classes) {
            jar.start_file(entry, zip::write::SimpleFileOptions::default()).unwrap();
            std::io::Write::write_all(&mut jar, &contents).unwrap();
        }
        jar.finish().unwrap();
    }
}

#[test]
fn agents_start_in_order_with_their_options_and_paths() {
    let desk = Desk::with_agent();
    desk.write("boot path/boot.txt", "");
    let manifest = "Premain-Class: Ag\n ent\ncan-retransform-classes: TRUE\nBoot-Class-Path: missing.jar boot%20path\n";
    desk.jar("own.jar", manifest, &["Agent"]);
    let output = desk.as_java("-Xshare:off -javaagent:own.jar=a=b -javaagent:agent.jar -cp classes Greeter");
    assert!(output.stdout.starts_with("premain a=b false true false\npremain null true false false\nsaw Greeter\n"));
    assert!(output.stdout.ends_with("true\n"));
    assert_has(&desk.as_java("-agentlib:instrument=agent.jar=c -cp classes Greeter").stdout, "premain c ");
}

#[test]
fn a_jar_may_start_its_own_agent() {
    let desk = Desk::with_agent();
    let classes = ["Agent", "Greeter", "Greeter$First", "Greeter$Second"];
    desk.jar("app.jar", "Main-Class: Greeter\nLauncher-Agent-Class: Agent\n", &classes);
    assert_eq!(desk.as_java("-jar app.jar").stdout, "agentmain \nmain\nfalse\n");
}

#[test]
fn a_transformer_sees_cached_classes_too() {
    let desk = Desk::with_agent();
    let line = "-javaagent:agent.jar -cp classes Greeter";
    let expected = desk.tool("java", line).stdout;
    assert_has(&expected, "saw java/util/concurrent/Phaser\n");
    assert_has(&expected, "saw java/math/BigDecimal\n");
    let cached = desk.warm(line);
    assert_eq!(cached.stdout, expected);
    assert!(!cached.stderr.contains("adopted 0 "), "{}", cached.stderr);

    // The image goes as soon as it is found to be in the agent's way.
    desk.cached(line).env("RESHAPE", "").succeed();
    assert_has(&desk.cached(line).env("RESHAPE", "").succeed().stdout, "Phaser.extra\n");

    let line = "-javaagent:agent.jar=reshape -cp classes Greeter";
    for _ in 0..3 {
        assert_has(&desk.cached(line).succeed().stdout, "Phaser.extra\n");
    }
}

#[test]
fn a_faulty_agent_stops_the_run() {
    let desk = Desk::with_agent();
    desk.jar("plain.jar", "", &[]);
    assert_refused(&mut desk.rvm("-javaagent:none.jar Greeter"), "cannot read the manifest of the agent none.jar");
    assert_refused(&mut desk.rvm("-javaagent:plain.jar Greeter"), "plain.jar has no Premain-Class");
    let output = desk.rvm("-XX:-CreateCoredumpOnCrash -javaagent:agent.jar=fail -cp classes Greeter").run();
    assert_eq!((output.status, output.stdout.as_str()), (1, ""));
    assert_has(&output.stderr, "IllegalStateException: the agent has failed");
}

fn redefine_beside_busy_threads(count: u32, options: &str) {
    let line =
        format!("-javaagent:agent.jar=quiet -XX:MaxMetaspaceSize=8m {options} -cp classes ManyRedefinitions {count}");
    assert_eq!(Desk::with_agent().rvm(&line).succeed().stdout, format!("{count}\n"));
}

#[test]
fn old_versions_are_freed() {
    redefine_beside_busy_threads(600, "");
}

#[test]
#[ignore = "slow"]
fn ten_thousand_versions_come_and_go() {
    redefine_beside_busy_threads(10_000, "--opt-threshold=50");
}
