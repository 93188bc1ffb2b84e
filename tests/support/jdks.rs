//! The JDKs that the tests run on.

use std::path::{Path, PathBuf};
use std::{env, fs};

const RELEASES: [u16; 3] = [17, 21, 25];

#[derive(Clone)]
pub struct Jdk {
    pub home: PathBuf,
    /// Such as 21.
    pub release: u16,
}

impl Jdk {
    /// The one that rvm itself finds, on which every test runs.
    pub fn primary() -> Jdk {
        let on_path = || {
            let java = env::split_paths(&env::var_os("PATH")?).find_map(|dir| dir.join("java").canonicalize().ok())?;
            Some(java.ancestors().nth(2)?.to_owned())
        };
        let named = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        let home = named.map(PathBuf::from).or_else(on_path);
        // In a home that rvm made, `java` would be no oracle.
        let home = home.map(|home| home.join(".rvm-home/jdk").canonicalize().unwrap_or(home));
        home.and_then(|home| Jdk::at(&home)).expect("JDK 17, 21 or 25 is needed; scripts/test installs one")
    }

    /// One of each other release, from `RVM_TEST_JDKS` or else `/usr/lib/jvm`. These get a selection of the tests.
    pub fn others() -> Vec<Jdk> {
        let named = env::var_os("RVM_TEST_JDKS").unwrap_or_default();
        let named = env::split_paths(&named).filter(|home| !home.as_os_str().is_empty());
        let mut found: Vec<Jdk> = named.map(|home| Jdk::at(&home).expect("RVM_TEST_JDKS names JDKs")).collect();
        let installed = fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten();
        found.extend(installed.filter_map(|entry| Jdk::at(&entry.path())));
        let primary = Jdk::primary().release;
        let others = RELEASES.into_iter().filter(|&release| release != primary);
        others.filter_map(|release| found.iter().find(|jdk| jdk.release == release).cloned()).collect()
    }

    fn at(home: &Path) -> Option<Jdk> {
        let text = fs::read_to_string(home.join("release")).ok().filter(|_| home.join("bin/javac").exists())?;
        let version = text.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
        let release = version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        Some(Jdk { home: home.to_owned(), release })
    }
}
