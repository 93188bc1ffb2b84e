//! Finds the JDK whose class library the VM runs, and describes it from its `release` file.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Error, Result, Stream, error};

const FEATURE_VERSION: &str = "17";
/// Where distributions keep their JDKs. It is searched only to suggest one in an error.
const SYSTEM_JDKS: &str = "/usr/lib/jvm";

pub struct Jdk {
    pub home: PathBuf,
    release: String,
}

impl Jdk {
    /// Takes `--java-home`, else `JAVA_HOME`, else the first `java` on `PATH` that belongs to a JDK.
    pub fn find(chosen: Option<&Path>) -> Result<Jdk> {
        let variable = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        let named =
            chosen.map(|home| (home, "--java-home")).or(variable.as_ref().map(|home| (home.as_ref(), "JAVA_HOME")));
        let (jdk, source) = match named {
            Some((home, source)) => {
                let jdk = home.canonicalize().ok().and_then(Jdk::at);
                let problem = || format!("{source} names {}, which is not a JDK (no `release` file)", home.display());
                (jdk.ok_or_else(|| with_advice(problem()))?, source)
            }
            None => {
                let problem = "found no JDK: JAVA_HOME is not set, and no `java` on PATH belongs to one";
                (Jdk::on_path().ok_or_else(|| with_advice(problem.into()))?, "the `java` on PATH")
            }
        };
        if !jdk.is_supported() {
            let (version, home) = (jdk.field("JAVA_VERSION"), jdk.home.display());
            return Err(with_advice(format!("{source} leads to JDK {version}, in {home}")));
        }
        Ok(jdk)
    }

    fn at(home: PathBuf) -> Option<Jdk> {
        Some(Jdk { release: fs::read_to_string(home.join("release")).ok()?, home })
    }

    /// Passes over a `java` that is a wrapper script, or a link to rvm itself.
    fn on_path() -> Option<Jdk> {
        let launchers = env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join("java")).collect::<Vec<_>>();
        let mut present = launchers.iter().filter(|java| java.exists());
        present.find_map(|java| Jdk::at(java.canonicalize().ok()?.ancestors().nth(2)?.to_owned()))
    }

    fn field(&self, name: &str) -> &str {
        let value = self.release.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
        value.map_or("unknown", |value| value.trim_matches('"'))
    }

    fn is_supported(&self) -> bool {
        self.field("JAVA_VERSION").split(|c: char| !c.is_ascii_digit()).next() == Some(FEATURE_VERSION)
    }

    fn build(&self) -> &str {
        self.field(if self.release.contains("JAVA_RUNTIME_VERSION=") { "JAVA_RUNTIME_VERSION" } else { "JAVA_VERSION" })
    }

    /// Scripts parse the first line, which `java` words differently on the two streams.
    pub fn version_text(&self, stream: Stream) -> String {
        let (version, date) = (self.field("JAVA_VERSION"), self.field("JAVA_VERSION_DATE"));
        let version = if stream == Stream::Stderr { format!("version \"{version}\"") } else { version.into() };
        let (build, rvm) = (self.build(), env!("CARGO_PKG_VERSION"));
        format!("openjdk {version} {date}\nOpenJDK Runtime Environment (build {build})\nrvm 64-Bit VM (build {rvm})\n")
    }

    pub fn full_version_text(&self, stream: Stream) -> String {
        match stream {
            Stream::Stderr => format!("openjdk full version \"{}\"\n", self.build()),
            Stream::Stdout => format!("openjdk {}\n", self.build()),
        }
    }
}

fn with_advice(problem: String) -> Error {
    let homes = fs::read_dir(SYSTEM_JDKS).into_iter().flatten().flatten();
    let advice = match homes.filter_map(|home| Jdk::at(home.path().canonicalize().ok()?)).find(Jdk::is_supported) {
        Some(jdk) => format!("Set JAVA_HOME or --java-home to one, such as {}", jdk.home.display()),
        None => "Install one (Debian: openjdk-17-jdk-headless), and name it with JAVA_HOME or --java-home".into(),
    };
    error!("{problem}.\nrvm needs JDK {FEATURE_VERSION}. {advice}")
}
