//! The JDK's own `jps`, `jcmd`, `jstack` and `jmap`, run on HotSpot against a program on rvm.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use crate::support::{self, ROOT, Run};
use crate::{Desk, assert_has};

const READER: &str = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar";
const CONTENTS: &str = "1000 of Waiter$Shape\nnumber 1099511628775\nhalf 499.5\nsides 3\n[1, 4, 9]\n\
    [110, 111, 100, 101, 32, 57, 57, 57]\ntrue\njdk.internal.loader.ClassLoaders$AppClassLoader true\n\
    held by Waiter.main in Waiter.java\n";

/// A running `Waiter`.
struct Target {
    desk: Desk,
    process: Child,
    stdout: BufReader<ChildStdout>,
}

impl Target {
    fn start(options: &str) -> Target {
        let desk = Desk::with_agent();
        let mut command = desk.rvm(&format!("{options} -cp classes Waiter"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdout, mut line) = (BufReader::new(process.stdout.take().unwrap()), String::new());
        stdout.read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n");
        Target { desk, process, stdout }
    }

    /// `PID` in the line stands for the process.
    fn ask(&self, tool: &str, line: &str) -> String {
        let output =
            self.desk.command(support::jdk_tool(tool), &line.replace("PID", &self.process.id().to_string())).run();
        output.stdout + &output.stderr
    }

    /// The files by which tools know the process.
    fn files(&self) -> Vec<PathBuf> {
        let folders = std::fs::read_dir("/tmp").unwrap().flatten();
        let folders = folders.filter(|folder| folder.file_name().to_string_lossy().starts_with("hsperfdata_"));
        let counters = folders.map(|folder| folder.path().join(self.process.id().to_string()));
        counters.chain([format!("/tmp/.java_pid{}", self.process.id()).into()]).filter(|file| file.exists()).collect()
    }

    fn await_listing(&self) {
        while self.files().is_empty() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    /// Returns the rest of its output.
    fn finish(mut self) -> String {
        let mut rest = String::new();
        drop(self.process.stdin.take());
        self.stdout.read_to_string(&mut rest).unwrap();
        assert!(self.process.wait().unwrap().success());
        assert_eq!(self.files(), Vec::<PathBuf>::new());
        rest
    }
}

fn assert_private(file: &Path) {
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{}", file.display());
}

fn assert_dump(desk: &Desk, name: &str) {
    assert_private(&desk.folder.join(name));
    if support::has_debian_packages() {
        let mut java = desk.command(support::java(), &format!("-XX:TieredStopAtLevel=1 -cp {READER}"));
        assert_eq!(
            java.arg(Path::new(ROOT).join("tests/cli/agents/ReadDump.java")).arg(name).succeed().stdout,
            CONTENTS
        );
    }
}

#[test]
fn tools_find_and_question_a_program() {
    let target = Target::start("-Xmx64m -Dcolour=blue");
    target.await_listing();
    assert_has(&target.ask("jps", "-v"), &format!("{} Waiter -Xmx64m -Dcolour=blue\n", target.process.id()));
    let stacks = target.ask("jstack", "-l PID");
    for part in [
        "\tat Waiter.main(Waiter.java:",
        "(a Waiter$Shape)",
        "(a java.util.concurrent.locks.ReentrantLock$NonfairSync)",
    ] {
        assert_has(&stacks, part);
    }
    assert_eq!(target.files().len(), 2);
    target.files().iter().for_each(|file| assert_private(file));

    let commands =
        "help\nVM.version\nVM.flags\nVM.system_properties\nVM.uptime\nGC.run\nGC.heap_info\nGC.class_histogram\n";
    target.desk.write("commands", format!("{commands}JVMTI.agent_load agent.jar \"a b\"\n"));
    let replies = target.ask("jcmd", "PID -f commands");
    for part in [
        "\nThread.print\n",
        "\nJDK ",
        "-XX:MaxHeapSize=67108864 ",
        "\ncolour=blue\n",
        " s\n",
        " Metaspace ",
        "return code: 0",
    ] {
        assert_has(&replies, part);
    }
    let nodes = replies.lines().find(|line| line.ends_with("  Waiter$Node")).unwrap();
    assert_eq!(nodes.split_whitespace().nth(1), Some("1000"));
    assert_has(&target.ask("jcmd", "PID GC.walk"), "Unknown diagnostic command");

    assert_has(&target.ask("jmap", "-dump:live,file=tool.hprof PID"), "Heap dump file created");
    assert_has(&target.ask("jcmd", "PID GC.heap_dump tool.hprof"), "Unable to create tool.hprof: File exists");
    assert_dump(&target.desk, "tool.hprof");
    assert_eq!(target.finish(), "agentmain a b\n");
}

#[test]
fn attaching_can_be_switched_off() {
    let target = Target::start("-XX:+DisableAttachMechanism");
    target.await_listing();
    assert_has(&target.ask("jstack", "PID"), "does not support the attach mechanism");
    assert_eq!(target.finish(), "");
}

#[test]
fn a_full_heap_is_dumped_once() {
    let desk = Desk::with_agent();
    let output =
        desk.rvm("-Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=full.hprof -cp classes Waiter fill").run();
    assert_has(
        &output.stdout,
        "java.lang.OutOfMemoryError: Java heap space\nDumping heap to full.hprof ...\nHeap dump file",
    );
    assert_dump(&desk, "full.hprof");

    let options = "-Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpGzipLevel=1 -XX:HeapDumpPath=small.gz";
    desk.rvm(&format!("{options} -cp classes Waiter fill")).run();
    assert!(desk.read("small.gz").starts_with(b"\x1f\x8b"));
}

#[test]
#[ignore = "slow"]
fn the_beans_dump_the_heap_and_run_commands() {
    let desk = Desk::with_agent();
    desk.rvm("-cp classes Waiter dump bean.hprof").succeed();
    assert_dump(&desk, "bean.hprof");
    assert_has(&desk.rvm("-cp classes Waiter dump bean.hprof").run().stderr, "java.io.IOException: File exists");
    assert_has(&desk.rvm("-cp classes Waiter bean").succeed().stdout, "Locked ownable synchronizers");
}

#[test]
#[ignore = "slow"]
fn the_jmx_agent_starts_by_option_or_on_request() {
    for (options, is_started) in [("", false), ("-Dcom.sun.management.jmxremote", true)] {
        let target = Target::start(&format!("-Djava.rmi.server.hostname=127.0.0.1 {options}"));
        assert_eq!(target.ask("java", "-cp classes JmxClient PID"), format!("{is_started}\n{}\n", target.process.id()));
        target.finish();
    }
}
