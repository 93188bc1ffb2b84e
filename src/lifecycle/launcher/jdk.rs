//! Finds the JDK whose class library the VM runs, and its version.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Error, Result, Stream, home};
use crate::base::config::Release;
use crate::base::config::home::real_jdk;
use crate::lifecycle::launcher::error;
use crate::objects::jdk::releases::{FeatureRelease, SUPPORTED};

/// Where distributions keep their JDKs. It is searched only to suggest one in an error.
const SYSTEM_JDKS: &str = "/usr/lib/jvm";
/// Where a JDK may keep HotSpot. The last two are JDK 8's.
const HOTSPOT_FOLDERS: [&str; 6] =
    ["lib/server", "lib/client", "lib/minimal", "lib/zero", "jre/lib/amd64/server", "jre/lib/aarch64/server"];

pub struct Jdk {
    pub home: PathBuf,
    pub release: Release,
}

impl Jdk {
    /// Takes `--java-home`, else `JAVA_HOME`, else the first `java` on `PATH` that belongs to a JDK.
    pub fn find(chosen: Option<&Path>) -> Result<Jdk> {
        let variable = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        let named = match (chosen, &variable) {
            (Some(home), _) => Some((home, "--java-home")),
            (None, Some(home)) => Some((Path::new(home), "JAVA_HOME")),
            (None, None) => None,
        };
        let (jdk, source) = match named {
            Some((home, source)) => {
                let source = if home::check(home)? { "the home" } else { source };
                let jdk = home.canonicalize().ok().and_then(Jdk::at);
                let problem = || format!("{source} names {}, which is not a JDK", home.display());
                (jdk.ok_or_else(|| with_advice(problem()))?, source)
            }
            None => {
                let problem = "found no JDK: JAVA_HOME is not set, and no `java` on PATH belongs to one";
                (Jdk::on_path().ok_or_else(|| with_advice(problem.into()))?, "the `java` on PATH")
            }
        };
        if !jdk.is_supported() {
            let (version, home) = (&jdk.release.version, jdk.home.display());
            return Err(with_advice(format!("{source} leads to JDK {version}, in {home}")));
        }
        Ok(jdk)
    }

    fn at(home: PathBuf) -> Option<Jdk> {
        let release = read_release_file(&home).or_else(|| read_hotspot_version(&real_jdk(&home)))?;
        Some(Jdk { home, release })
    }

    /// Passes over a `java` that is a wrapper script, or a link to rvm itself.
    fn on_path() -> Option<Jdk> {
        let launchers = env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join("java")).collect::<Vec<_>>();
        let mut present = launchers.iter().filter(|java| java.exists());
        present.find_map(|java| Jdk::at(java.canonicalize().ok()?.ancestors().nth(2)?.to_owned()))
    }

    fn is_supported(&self) -> bool {
        self.supported_release().is_some()
    }

    fn supported_release(&self) -> Option<&'static FeatureRelease> {
        FeatureRelease::numbered(self.release.version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?)
    }

    pub fn feature_release(&self) -> &'static FeatureRelease {
        self.supported_release().expect("`find` refuses any other")
    }

    pub fn full_version_text(&self, stream: Stream) -> String {
        match stream {
            Stream::Stderr => format!("openjdk full version \"{}\"\n", self.release.build),
            Stream::Stdout => format!("openjdk {}\n", self.release.build),
        }
    }
}

fn read_release_file(home: &Path) -> Option<Release> {
    let text = fs::read_to_string(home.join("release")).ok()?;
    let field = |name: &str| {
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))?;
        Some(value.trim_matches('"').to_owned())
    };
    let version = field("JAVA_VERSION")?;
    let build = field("JAVA_RUNTIME_VERSION").unwrap_or_else(|| version.clone());
    Some(Release { version, date: field("JAVA_VERSION_DATE"), build })
}

/// Some packagers leave the `release` file out. HotSpot's library is read instead: it holds the text of
/// `-Xinternalversion`, with the JDK's build in `JRE (17.0.8+7)`. Asking `bin/java` would not do, as that may be rvm.
fn read_hotspot_version(home: &Path) -> Option<Release> {
    const LEAD: &[u8] = b" JRE (";
    let file = HOTSPOT_FOLDERS.iter().find_map(|folder| fs::File::open(home.join(folder).join("libjvm.so")).ok())?;
    // SAFETY: an installed JDK's files are not written while it is in use, which running on it assumes too.
    let library = unsafe { memmap2::Mmap::map(&file) }.ok()?;
    for start in memchr::memmem::find_iter(&library, LEAD) {
        // Some vendors put their own name in a first pair of brackets.
        let text = library[start..].split(|&byte| byte == 0).next()?;
        let text = String::from_utf8_lossy(text);
        let mut bracketed = text.split('(').filter_map(|part| Some(part.split_once(')')?.0));
        if let Some(build) = bracketed.find(|part| part.starts_with(|c: char| c.is_ascii_digit())) {
            let version = build.split('+').next()?;
            return Some(Release { version: version.into(), date: None, build: build.into() });
        }
    }
    None
}

fn with_advice(problem: String) -> Error {
    let homes = fs::read_dir(SYSTEM_JDKS).into_iter().flatten().flatten();
    let advice = match homes.filter_map(|home| Jdk::at(home.path().canonicalize().ok()?)).find(Jdk::is_supported) {
        Some(jdk) => format!("Set JAVA_HOME or --java-home to one, such as {}", jdk.home.display()),
        None => "Install one (Debian: openjdk-17-jdk-headless), and name it with JAVA_HOME or --java-home".into(),
    };
    let [earlier @ .., last] = SUPPORTED.each_ref().map(|release| release.number.to_string());
    error!("{problem}.\nrvm needs JDK {} or {last}. {advice}", earlier.join(", "))
}
