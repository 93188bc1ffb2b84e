//! What marks a folder as a home: one that `--create-home` made, and that stands for a JDK.
//!
//! Homes outlive releases of rvm, so these names never change. `launcher::home` has the rest of the format.

use std::path::{Path, PathBuf};

/// The folder within a home that holds the three entries below.
pub const OWN_FOLDER: &str = ".rvm-home";
/// A file with the number of the format.
pub const FORMAT_FILE: &str = ".rvm-home/format";
/// A link to rvm's executable.
pub const RVM_LINK: &str = ".rvm-home/rvm";
/// A link to the JDK.
pub const JDK_LINK: &str = ".rvm-home/jdk";

/// The JDK that `java_home` stands for if it is a home, and otherwise `java_home` itself.
pub fn real_jdk(java_home: &Path) -> PathBuf {
    let link = java_home.join(JDK_LINK);
    if link.exists() { link.canonicalize().unwrap_or(link) } else { java_home.into() }
}
