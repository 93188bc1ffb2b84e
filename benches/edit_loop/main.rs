//! Times Maven's edit-compile-test cycle on `java` and in a home of rvm's, in CPU time, with the cache's builders.

#[path = "../../tests/support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use clap::Parser;

use support::Run;

const CLASSES: usize = 40;
const CLASSES_PER_TEST: usize = 4;

/// Edits one class of a project of 50, runs `mvn test`, and does so again. Needs Debian's Maven, Surefire and JUnit 4.
#[derive(Parser)]
struct Arguments {
    /// Cycles to time on rvm after the first, which finds the cache empty.
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    cycles: u16,
    /// Cycles to time on `java`.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    java_cycles: u16,
    /// Passed by `cargo bench`, and not by `cargo test`.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let arguments = Arguments::parse();
    if !arguments.bench || !support::has_debian_packages() {
        return;
    }
    // A builder outlives the run that starts it, and its time counts only if this process then becomes its parent.
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).unwrap();
    let folder = support::scratch_folder();
    let mut project = Project::create(folder.path());
    let home = folder.path().join("home");
    support::rvm().arg("--create-home").arg(&home).succeed();

    println!("{:<28}{:>14}{:>14}", "", "CPU, seconds", "written, MB");
    let java = project.time("java", &support::java_home(), arguments.java_cycles);
    project.time("rvm, with an empty cache", &home, 1);
    let rvm = project.time("rvm", &home, arguments.cycles);
    println!("\nA cycle on rvm takes {:.3} of java's CPU time.", rvm / java);
}

struct Project {
    folder: PathBuf,
    edits: usize,
}

impl Project {
    fn create(folder: &Path) -> Self {
        let project = Project { folder: folder.into(), edits: 0 };
        project.write("pom.xml", include_str!("../../tests/cli/home/pom.xml"));
        for number in 0..CLASSES {
            project.write_class(number);
        }
        for first in (0..CLASSES).step_by(CLASSES_PER_TEST) {
            project.write_test(first);
        }
        Command::new("cp").args(["-rs", "/usr/share/maven-repo"]).arg(folder.join("repository")).succeed();
        project
    }

    fn write(&self, name: &str, text: &str) {
        let file = self.folder.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    fn write_class(&self, number: usize) {
        let text = include_str!("Basket.template").replace("NUMBER", &number.to_string());
        self.write(&format!("src/main/java/shop/Basket{number}.java"), &text.replace("EDITS", &self.edits.to_string()));
    }

    fn write_test(&self, first: usize) {
        let template = include_str!("test.template");
        let tests: String =
            (first..first + CLASSES_PER_TEST).map(|number| template.replace("NUMBER", &number.to_string())).collect();
        let imports = "import static org.junit.Assert.*;\nimport org.junit.Test;";
        let text = format!("package shop;\n{imports}\npublic class Basket{first}Test {{\n{tests}}}\n");
        self.write(&format!("src/test/java/shop/Basket{first}Test.java"), &text);
    }

    /// Prints the means of some cycles, and returns that of their CPU time.
    fn time(&mut self, label: &str, home: &Path, cycles: u16) -> f64 {
        let (start, mut written) = (children_cpu_time(), 0);
        for _ in 0..cycles {
            let before = self.cache_files();
            self.cycle(home);
            let new = self.cache_files().into_iter().filter(|file| !before.contains(file));
            written += new.map(|(_, size)| size).sum::<u64>();
        }
        let seconds = (children_cpu_time() - start).as_secs_f64() / f64::from(cycles);
        println!("{label:<28}{seconds:>14.2}{:>14.1}", written as f64 / f64::from(1 << 20) / f64::from(cycles));
        seconds
    }

    fn cycle(&mut self, home: &Path) {
        self.edits += 1;
        self.write_class(self.edits % CLASSES);
        let mut maven = support::isolated("/usr/bin/mvn".into());
        maven.args(["--offline", "-B", "-Dmaven.repo.local=repository", "test"]).current_dir(&self.folder);
        maven.env("JAVA_HOME", home).env("RVM_CACHE_DIR", self.folder.join("cache"));
        let output = maven.env("MAVEN_SKIP_RC", "1").env_remove("MAVEN_OPTS").succeed().stdout;
        for line in ["Changes detected".into(), format!("Tests run: {}, Failures: 0, Errors: 0", CLASSES * 2)] {
            assert!(output.contains(&line), "{output}");
        }
        while rustix::process::wait(rustix::process::WaitOptions::empty()).is_ok() {}
    }

    /// The inode and size of each.
    fn cache_files(&self) -> Vec<(u64, u64)> {
        let files = fs::read_dir(self.folder.join("cache")).into_iter().flatten();
        let files = files.map(|entry| entry.unwrap().metadata().unwrap());
        files.map(|file| (std::os::unix::fs::MetadataExt::ino(&file), file.len())).collect()
    }
}

fn children_cpu_time() -> Duration {
    // SAFETY: zeroes are a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    duration(usage.ru_utime) + duration(usage.ru_stime)
}
