//! Options that shape the VM, observed from inside the program.

use std::os::unix::fs::symlink;

use crate::Desk;
use crate::support::{self, Run};

fn number(desk: &Desk, line: &str) -> u64 {
    desk.rvm(line).succeed().stdout.trim().parse().unwrap()
}

#[test]
fn a_later_property_wins() {
    assert_eq!(Desk::new().as_java("-Da=1 -Db -Dc=x=é -Da=2 -cp out Probe a b c d").stdout, "2\n\nx=é\nnull\n");
}

#[test]
fn option_variables_surround_the_command_line() {
    let desk = Desk::new();
    desk.write("more", "-Dd=file");
    let variables = [
        ("JAVA_TOOL_OPTIONS", "-Da=tool -Db=tool -Dc=tool"),
        ("JDK_JAVA_OPTIONS", "-Db='j d k' -Dc=jdk -cp out @more"),
        ("_JAVA_OPTIONS", "-De=last"),
    ];
    let output = desk.rvm("-Dc=line -De=line Probe a b c d e").envs(variables).succeed();
    assert_eq!(output.stdout, "tool\nj d k\nline\nfile\nlast\n");
    desk.as_java_with("-cp out Probe a", &variables[..1]);
    desk.as_java_with("Probe b d", &variables[1..2]);
}

#[test]
fn assertions_are_chosen_by_class_and_package() {
    let desk = Desk::new();
    for options in
        ["", "-ea", "-ea -da:com...", "-ea:... -esa", "-enableassertions:com.acme.Echo", "-ea:Probe -da:Probe"]
    {
        desk.as_java(&format!("{options} -cp out Probe assertions"));
    }
}

#[test]
fn module_options_reach_the_module_system() {
    let desk = Desk::new();
    assert_eq!(desk.as_java("-cp out Probe opened").stdout, "false\n");
    let options = "--add-opens java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED \
                   --add-exports java.base/sun.nio.ch=ALL-UNNAMED --add-modules java.sql --add-reads java.sql=java.xml";
    assert_eq!(desk.as_java(&format!("{options} -cp out Probe opened")).stdout, "true\n");
}

#[test]
fn the_boot_class_path_can_be_extended() {
    let desk = Desk::new();
    desk.tool("jar", "cf boot.jar -C out .");
    desk.write("damaged.jar", "PK");
    for path in ["out", "missing.jar:damaged.jar:boot.jar"] {
        assert_eq!(desk.as_java(&format!("-Xbootclasspath/a:{path} Probe loader")).stdout, "boot\n");
    }
}

#[test]
fn sizes_are_honoured() {
    let desk = Desk::new();
    for options in ["-Xms8m -Xmx200M", "-XX:MaxRAM=1000m -XX:MaxRAMPercentage=20.0", "-XX:MaxHeapSize=204800k"] {
        assert!((180..=200).contains(&number(&desk, &format!("{options} -cp out Probe heap"))), "{options}");
    }
    assert!(number(&desk, "-Xmx28g -cp out Probe heap") > 25 << 10);
    assert_eq!(number(&desk, "-Xmx4m -XX:ActiveProcessorCount=5 -cp out Probe processors"), 5);
    assert!(
        number(&desk, "-Xint -Xss8m -cp out Probe depth") > 4 * number(&desk, "-Xint -Xss256k -cp out Probe depth")
    );
    assert_eq!(desk.as_java("-XX:MaxDirectMemorySize=1m -cp out Probe direct").stdout, "refused\n");
    desk.as_java("-cp out Probe processors");
}

#[test]
fn hotspot_tuning_flags_are_accepted_and_reported_to_the_program() {
    let desk = Desk::new();
    let flags = "-server -Xshare:auto -Xlog:disable -XX:+UseG1GC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xss2m \
                 -XX:+HeapDumpOnOutOfMemoryError -XX:MaxMetaspaceSize=256m --add-modules java.sql -Da=b";
    desk.as_java(&format!("{flags} -cp out Probe options"));
    desk.as_java("-XX:+Unheard -XX:+IgnoreUnrecognizedVMOptions -cp out Probe options");
}

#[test]
fn the_jdk_is_found_by_option_then_variable_then_path() {
    let (desk, home) = (Desk::new(), support::java_home().canonicalize().unwrap());
    let (line, expected) = ("-cp out Probe java.home", format!("{}\n", home.display()));
    symlink(&home, desk.folder.join("jdk")).unwrap();
    symlink(support::rvm_path(), desk.folder.join("java")).unwrap();
    let path = std::env::join_paths([desk.folder.clone(), desk.folder.join("jdk/bin")]).unwrap();
    assert_eq!(desk.rvm(&format!("--java-home jdk {line}")).env("JAVA_HOME", "none").succeed().stdout, expected);
    assert_eq!(desk.rvm(line).env("JAVA_HOME", "jdk").env("PATH", "").succeed().stdout, expected);
    assert_eq!(desk.rvm(line).env("JAVA_HOME", "").env("PATH", path).succeed().stdout, expected);
}

#[test]
fn warm_methods_are_compiled_with_a_hot_one_unless_a_threshold_is_given() {
    let desk = Desk::new();
    let (methods, calls): (String, String) =
        (0..300).map(|n| (format!("static int m{n}(int x) {{ return x + {n}; }}"), format!("s = m{n}(s);"))).unzip();
    let main =
        format!("int s = 0; for (int i = 0; i < 200; i++) {{ {calls} }} for (int i = 0; i < 2000; i++) s = hot(s);");
    let main = format!("public static void main(String[] a) {{ {main} System.out.println(s); }}");
    desk.write("Warm.java", format!("class Warm {{ {methods} static int hot(int x) {{ return x * 3; }} {main} }}"));
    desk.tool("javac", "Warm.java");
    let expected = desk.tool("java", "Warm").stdout;
    let compiled = |option: &str| {
        let output = desk.rvm(&format!("--stats {option} Warm")).succeed();
        assert_eq!(output.stdout, expected);
        output
            .stderr
            .lines()
            .find_map(|line| line.strip_prefix("rvm: methods compiled: ")?.parse::<u32>().ok())
            .unwrap()
    };
    assert!(compiled("--no-cache") > 300);
    assert!(compiled("--jit-threshold=1000") < 100);
}
