//! What the tests share: the JDK's classes and tools, a hierarchy over class files, and a check of the analyses.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod analyses;
pub mod builder;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rvm_classfile::{Accepted, ClassFile, Hierarchy, Unloadable, VerifyError, access, verify};

/// Runs one of the JDK's tools from `PATH`, and returns what it printed.
pub fn run(tool: &str, arguments: &[&dyn AsRef<OsStr>]) -> String {
    let output = Command::new(tool).args(arguments).output().unwrap_or_else(|error| panic!("{tool}: {error}"));
    assert!(output.status.success(), "{tool}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The versions that the oracle accepts.
static ACCEPTED: LazyLock<Accepted> = LazyLock::new(|| {
    let banner = run("java", &[&"--full-version"]);
    let release: u16 = banner.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok()).unwrap();
    Accepted { latest: release + 44, preview: false }
});

/// rvm aims at HotSpot 17's verdicts, and later ones differ on a few malformed classes.
pub fn oracle_is_17() -> bool {
    ACCEPTED.latest == 61
}

/// Class files by name.
pub type Classes = HashMap<Vec<u8>, Vec<u8>>;

pub fn read_classes(directory: &Path) -> Classes {
    let paths = walkdir::WalkDir::new(directory).into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.extension() == Some("class".as_ref())).map(|path| fs::read(path).unwrap());
    files.map(|bytes| (ClassFile::parse(&bytes).unwrap().name().unwrap().to_vec(), bytes)).collect()
}

/// The classes of `java.base`, or of every module if `RVM_TEST_WHOLE_JDK` is set.
pub static JDK: LazyLock<Classes> = LazyLock::new(|| {
    let directory = tempfile::tempdir().unwrap();
    let pattern = if std::env::var_os("RVM_TEST_WHOLE_JDK").is_some() { "regex:.*" } else { "regex:/java.base/.*" };
    let java = fs::canonicalize(run("sh", &[&"-c", &"command -v java"]).trim_end()).unwrap();
    let image = java.ancestors().nth(2).unwrap().join("lib/modules");
    run("jimage", &[&"extract", &"--include", &pattern, &"--dir", &directory.path(), &image]);
    let mut classes = read_classes(directory.path());
    classes.remove(b"module-info".as_slice());
    classes
});

/// Answers for `current` from the class files in `classes`, and notes which it was asked about.
pub struct Loader<'a> {
    pub classes: &'a Classes,
    pub current: &'a [u8],
    pub asked: Vec<String>,
}

impl<'a> Loader<'a> {
    pub fn new(classes: &'a Classes, current: &'a [u8]) -> Self {
        Loader { classes, current, asked: Vec::new() }
    }

    pub fn verify(&mut self) -> Result<(), VerifyError> {
        verify(self.current, self)
    }

    /// The class called `name`, then its superclasses.
    pub fn lineage(&self, name: &[u8]) -> Result<Vec<ClassFile<'a>>, Unloadable> {
        let current = ClassFile::parse(self.current).unwrap();
        let mut lineage = Vec::new();
        let mut next = Some(name.to_vec());
        while let Some(name) = next {
            let bytes =
                if current.name() == Ok(&name) { self.current } else { self.classes.get(&name).ok_or(Unloadable)? };
            let class = ClassFile::parse(bytes).unwrap();
            if lineage.iter().any(|seen: &ClassFile| seen.name() == class.name()) {
                return Err(Unloadable);
            }
            next = (class.super_class != 0).then(|| class.pool().class_name(class.super_class).to_vec());
            lineage.push(class);
        }
        Ok(lineage)
    }

    fn load(&mut self, name: &[u8]) -> Result<Vec<ClassFile<'a>>, Unloadable> {
        self.asked.push(String::from_utf8_lossy(name).into_owned());
        self.lineage(name)
    }
}

impl Hierarchy for Loader<'_> {
    fn superclass(&mut self, name: &[u8]) -> Result<Option<Vec<u8>>, Unloadable> {
        Ok(self.load(name)?.get(1).map(|parent| parent.name().unwrap().to_vec()))
    }

    fn is_interface(&mut self, name: &[u8]) -> Result<bool, Unloadable> {
        Ok(self.load(name)?[0].access & access::INTERFACE != 0)
    }

    fn is_subclass(&mut self, name: &[u8], ancestor: &[u8]) -> Result<bool, Unloadable> {
        Ok(self.load(name)?.iter().any(|class| class.name() == Ok(ancestor)))
    }

    fn is_protected_elsewhere(
        &mut self,
        owner: &[u8],
        name: &[u8],
        descriptor: &[u8],
        is_method: bool,
    ) -> Result<bool, Unloadable> {
        let current = ClassFile::parse(self.current).unwrap().name().unwrap();
        let package = |name: &'_ [u8]| name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)].to_vec();
        let lineage = self.lineage(current)?;
        let found = lineage[1..].iter().skip_while(|class| class.name() != Ok(owner)).find_map(|class| {
            let (pool, members) = (class.pool(), if is_method { &class.methods } else { &class.fields });
            let member =
                members.iter().find(|it| pool.utf8(it.name) == name && pool.utf8(it.descriptor) == descriptor)?;
            Some(member.access & access::PROTECTED != 0 && package(class.name().unwrap()) != package(current))
        });
        Ok(found == Some(true))
    }
}

/// How far a class file gets, in the words of the Java drivers. An accepted class also has its analyses checked.
pub fn verdict(bytes: &[u8]) -> (&'static str, String) {
    let class = match ClassFile::parse(bytes).and_then(|class| class.check_format(*ACCEPTED).map(|()| class)) {
        Ok(class) => class,
        Err(error) => return ("undefinable", error.to_string()),
    };
    match Loader::new(&JDK, bytes).verify() {
        Ok(()) => analyses::check(&class),
        Err(error) => return ("unlinkable", error.to_string()),
    }
    ("accepted", String::new())
}

/// The seeds of a randomised test: one, or as many as `RVM_TEST_ROUNDS` says.
pub fn rounds() -> std::ops::Range<u64> {
    0..std::env::var("RVM_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

/// What HotSpot made of a class file.
pub struct Outcome {
    pub verdict: String,
    /// The error, or the results of running it.
    pub detail: String,
}

impl Outcome {
    pub fn parse(report: &str) -> Vec<Outcome> {
        let fields = report.lines().map(|line| line.splitn(3, ' ').collect::<Vec<_>>());
        fields.map(|fields| Outcome { verdict: fields[1].into(), detail: fields[2].into() }).collect()
    }

    pub fn of_each<'a>(classes: impl IntoIterator<Item = &'a Vec<u8>>) -> Vec<Outcome> {
        let directory = tempfile::tempdir().unwrap();
        let mut count = 0;
        for bytes in classes {
            fs::write(directory.path().join(format!("{count}.class")), bytes).unwrap();
            count += 1;
        }
        let oracle = source("tests/java/Oracle.java");
        let outcomes = Outcome::parse(&run("java", &[&"-Xint", &oracle, &directory.path()]));
        assert_eq!(outcomes.len(), count);
        outcomes
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&format!("HotSpot: {} {}", self.verdict, self.detail))
    }
}

/// Holds rvm and HotSpot to the verdict expected of each titled class.
pub fn assert_verdicts(cases: &[(Vec<u8>, &str, String)]) {
    let outcomes = Outcome::of_each(cases.iter().map(|case| &case.0));
    let wrong = cases.iter().zip(outcomes).filter_map(|((bytes, expected, title), theirs)| {
        let (ours, cause) = verdict(bytes);
        (ours != *expected || oracle_is_17() && ours != theirs.verdict)
            .then(|| format!("{title}: {ours} {cause}; {theirs:.200}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
