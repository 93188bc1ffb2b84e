//! Java programs on disk: their `// @directive` lines, and their classes, compiled once for each state of the sources.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Jdk, Run, SCRATCH, scratch_folder};

/// Where Debian and Ubuntu, Fedora and Arch put the ASM library.
const ASM_JARS: &[&str] =
    &["/usr/share/java/asm.jar", "/usr/share/java/objectweb-asm/asm.jar", "/usr/share/java/asm/asm.jar"];

/// A source file with a `main` method, in the unnamed package.
#[derive(Clone)]
pub struct JavaProgram {
    pub class: String,
    pub file: PathBuf,
    directives: Vec<(String, String)>,
}

impl JavaProgram {
    pub fn all_under(folder: &Path) -> Vec<JavaProgram> {
        let read = |file: PathBuf| {
            let source = fs::read_to_string(&file).unwrap();
            let directives = source.lines().filter_map(|line| line.strip_prefix("// @"));
            let directives = directives.map(|line| line.split_once(' ').unwrap_or((line, "")));
            let directives = directives.map(|(name, rest)| (name.into(), rest.trim().into())).collect();
            let class = file.file_stem()?.to_str()?.into();
            source.contains("static void main(").then_some(JavaProgram { class, file, directives })
        };
        files_under(folder).into_iter().filter(|file| has_extension(file, "java")).filter_map(read).collect()
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap()
    }

    /// The folder and the class, such as `language/Switches`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.folder().file_name().unwrap().display(), self.class)
    }

    pub fn directive_names(&self) -> impl Iterator<Item = &str> {
        self.directives.iter().map(|(name, _)| name.as_str())
    }

    /// What follows each `// @name`.
    pub fn directives(&self, name: &str) -> Vec<&str> {
        self.directives.iter().filter(|(found, _)| found == name).map(|(_, rest)| rest.as_str()).collect()
    }

    pub fn words(&self, directive: &str) -> Vec<&str> {
        self.directives(directive).into_iter().flat_map(str::split_whitespace).collect()
    }

    /// Whether `// @jdks 21..` or `// @jdks ..25`, if there is one, includes this JDK. The upper bound does not.
    pub fn suits(&self, jdk: &Jdk) -> bool {
        self.directives("jdks").iter().all(|range| {
            let (since, before) = range.split_once("..").expect("@jdks takes a range");
            let bound = |text: &str| (!text.is_empty()).then(|| text.parse::<u16>().expect("@jdks takes numbers"));
            (bound(since).unwrap_or(0)..bound(before).unwrap_or(u16::MAX)).contains(&jdk.release)
        })
    }

    /// Appends the program's own VM options, its class path and its main class.
    pub fn add_to<'c>(&self, command: &'c mut Command, classes: &Path) -> &'c mut Command {
        let library_path = OsString::from_iter(["-Djava.library.path=".as_ref(), classes.as_os_str()]);
        command.args(self.words("options")).arg(library_path).arg("-cp").arg(class_path(classes)).arg(&self.class)
    }
}

/// Compiles `files` together, and returns the folder of classes. Each `name.c` becomes `libname.so` there.
pub fn compile(files: &[PathBuf]) -> PathBuf {
    compile_with(files, &Jdk::primary(), "cc")
}

pub fn compile_with(files: &[PathBuf], jdk: &Jdk, c_compiler: &str) -> PathBuf {
    let with = |extension| files.iter().filter(move |file| has_extension(file, extension));
    let mut hasher = DefaultHasher::new();
    jdk.release.hash(&mut hasher);
    with("c").for_each(|_| c_compiler.hash(&mut hasher));
    with("java").chain(with("c")).for_each(|file| (file, fs::read(file).unwrap()).hash(&mut hasher));
    let classes = Path::new(SCRATCH).join(format!("classes-{:016x}", hasher.finish()));

    let lock = File::create(classes.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !classes.exists() {
        let staging = scratch_folder();
        let mut javac = jdk.tool("javac");
        javac
            .args(["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d"])
            .arg(staging.path());
        let sources: Vec<String> = with("java").map(|file| fs::read_to_string(file).unwrap()).collect();
        let options =
            sources.iter().flat_map(|source| source.lines()).filter_map(|line| line.strip_prefix("// @options "));
        for option in options.flat_map(str::split_whitespace).collect::<std::collections::BTreeSet<_>>() {
            // Only the classes that use a preview feature are marked as needing it.
            if option == "--enable-preview" {
                javac.args([option, "--source", &jdk.release.to_string()]);
            } else if option.starts_with("--add-exports=") {
                javac.arg(option);
            }
        }
        javac.arg("-cp").arg(class_path(staging.path())).args(with("java")).succeed();
        for source in with("c") {
            let library = staging.path().join(format!("lib{}.so", source.file_stem().unwrap().display()));
            let include = jdk.home.join("include");
            let mut cc = Command::new(c_compiler);
            cc.args(["-shared", "-fPIC", "-pthread", "-I"]).arg(&include).arg("-I").arg(include.join("linux"));
            cc.arg(source).arg("-o").arg(library).succeed();
        }
        fs::rename(staging.keep(), &classes).unwrap();
    }
    classes
}

/// Every file below `folder`, in a fixed order.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|found| found == extension)
}

fn class_path(classes: &Path) -> OsString {
    let named = std::env::var_os("ASM_JAR").map(PathBuf::from);
    let asm = named.or_else(|| ASM_JARS.iter().map(PathBuf::from).find(|jar| jar.exists()));
    std::env::join_paths([classes.to_owned()].into_iter().chain(asm)).unwrap()
}
