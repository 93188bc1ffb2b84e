//! HotSpot at its quickest on short runs: C1 alone, the serial collector, and an archive from a training run.

use tempfile::TempDir;

use crate::cases::Case;
use crate::shared::{self, Run};

pub struct Training {
    /// For `java`, in place of the case's own.
    pub arguments: Vec<String>,
    _archive: TempDir,
}

pub fn train(case: &Case) -> Training {
    let folder = shared::scratch_folder();
    let [jar, archive] = ["classes.jar", "archive"].map(|name| folder.path().join(name));
    let mut arguments = vec!["-Xlog:disable".to_owned(), "-XX:+UseSerialGC".to_owned()];
    for word in &case.arguments {
        // An archive takes classes from jars only.
        if let Some(rest) = word.strip_prefix("classes") {
            shared::jdk_tool("jar")
                .arg("cf")
                .arg(&jar)
                .args(["-C", "classes", "."])
                .current_dir(&case.folder)
                .succeed();
            arguments.push(format!("{}{rest}", jar.display()));
        } else {
            arguments.push(word.clone());
        }
    }
    let (write, read) = if shared::release() < 25 {
        ("ArchiveClassesAtExit", "SharedArchiveFile")
    } else {
        ("AOTCacheOutput", "AOTCache")
    };
    let mut java = shared::jdk_tool("java");
    java.arg(format!("-XX:{write}={}", archive.display())).args(&arguments);
    let training = case.run(java);
    assert!(archive.exists(), "training {} wrote no archive:\n{}", case.name, training.output.stderr);
    let options = ["TieredStopAtLevel=1".into(), "-UsePerfData".into(), format!("{read}={}", archive.display())];
    arguments.splice(0..0, options.map(|option| format!("-XX:{option}")));
    Training { arguments, _archive: folder }
}
