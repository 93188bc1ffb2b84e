//! `--create-home`: making a home, or bringing one up to date.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, path, process};

use super::{FORMAT, is_home, tools};
use crate::base::config::home::{FORMAT_FILE, JDK_LINK, OWN_FOLDER, RVM_LINK, real_jdk};
use crate::lifecycle::launcher::jdk::Jdk;
use crate::lifecycle::launcher::{Result, error};

const LAUNCHER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/launcher"));
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library"));
/// The home's real folders, each after its parent. Everything else that the JDK has is a link.
const FOLDERS: [&str; 4] = ["", "bin", "lib", "lib/server"];

enum Entry {
    Link(PathBuf),
    Program(&'static [u8]),
}

/// `chosen` is the value of `--java-home`. Returns what to tell the user.
pub fn create(folder: &Path, chosen: Option<&Path>) -> Result<String> {
    let failed = |cause: io::Error| error!("cannot create a home in {}: {cause}", folder.display());
    let found = Jdk::find(chosen)?;
    let jdk = real_jdk(&found.home);
    let home = resolve(folder).map_err(failed)?;
    if home.starts_with(&jdk) {
        return Err(error!("{} is within the JDK, which rvm never changes; choose another folder", folder.display()));
    }
    if home.as_os_str().as_bytes().contains(&b':') {
        return Err(error!("{} cannot be on PATH, because its name has a colon", home.display()));
    }
    let old = own_entries(&home)?;
    let mut entries = entries_for(&jdk).map_err(|cause| error!("cannot read {}: {cause}", jdk.display()))?;
    let jdk = lasting_name_of_jdk(&found.home, chosen, &home).map_err(failed)?;
    entries.insert(JDK_LINK.into(), Entry::Link(jdk.clone()));
    entries.insert(RVM_LINK.into(), Entry::Link(lasting_name_of_rvm().map_err(failed)?));
    write(&home, &entries, &old).map_err(failed)?;
    Ok(format!(
        "# {} runs JDK {} from {} on rvm. To use it, put this line in your shell's profile:\n\
         export JAVA_HOME={}; export PATH=\"$JAVA_HOME/bin:$PATH\"\n",
        quote(&home).replace('\n', " "),
        found.release.version,
        quote(&jdk).replace('\n', " "),
        quote(&home)
    ))
}

/// As `canonicalize`, for a path whose last names need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            Ok(resolve(parent)?.join(name))
        }
        (resolved, ..) => resolved,
    }
}

fn quote(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// `--java-home` is kept as it was written, since it may be a link that upgrades move. `JAVA_HOME` is resolved: it is
/// often a link to the current JDK, which may soon be this home.
fn lasting_name_of_jdk(found: &Path, chosen: Option<&Path>, home: &Path) -> io::Result<PathBuf> {
    if let Ok(name) = fs::read_link(found.join(JDK_LINK)) {
        return Ok(name);
    }
    let Some(chosen) = chosen else { return Ok(found.into()) };
    let chosen = path::absolute(chosen)?;
    let passes_through_home = chosen.ancestors().any(|part| part.canonicalize().is_ok_and(|it| it.starts_with(home)));
    let depends_on_working_folder = chosen.components().any(|part| part == path::Component::ParentDir);
    Ok(if passes_through_home || depends_on_working_folder { found.into() } else { chosen })
}

/// The path by which rvm was run, since that too may be a link that upgrades move.
fn lasting_name_of_rvm() -> io::Result<PathBuf> {
    let own = env::current_exe()?;
    let typed = PathBuf::from(env::args_os().next().unwrap_or_default());
    let candidates = if typed.as_os_str() == "rvm" {
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).map(|folder| folder.join("rvm")).collect()
    } else {
        vec![typed]
    };
    for candidate in candidates {
        if let (Some(folder), Ok(file)) = (candidate.parent(), candidate.canonicalize())
            && candidate.is_absolute()
            && candidate.ends_with("rvm")
            && !folder.ends_with(OWN_FOLDER)
            && file == own
        {
            return Ok(candidate);
        }
    }
    Ok(own)
}

/// The names in a folder, which need not exist.
fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    match fs::read_dir(folder) {
        Ok(entries) => entries.map(|entry| Ok(entry?.file_name())).collect(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

fn is_real_folder(name: &Path) -> bool {
    FOLDERS.iter().any(|folder| name == Path::new(folder))
}

/// The target of the link that stands for the JDK's file `name`. It is relative, so a home can be moved.
fn target_of(name: &Path) -> PathBuf {
    let up: PathBuf = name.components().skip(1).map(|_| "..").collect();
    up.join(JDK_LINK).join(name)
}

/// What a home for `jdk` holds, by relative path.
fn entries_for(jdk: &Path) -> io::Result<BTreeMap<PathBuf, Entry>> {
    let mut entries = BTreeMap::new();
    for folder in FOLDERS {
        for file in names_in(&jdk.join(folder))? {
            let name = Path::new(folder).join(&file);
            // HotSpot's variants and archives are left out, so that no search of the home finds them.
            let is_hotspot = jdk.join(&name).join("libjvm.so").exists() || name.extension() == Some("jsa".as_ref());
            if folder == "bin" && tools::find(&file).is_some() {
                entries.insert(name, Entry::Program(LAUNCHER));
            } else if !is_real_folder(&name) && !is_hotspot {
                entries.insert(name.clone(), Entry::Link(target_of(&name)));
            }
        }
    }
    entries.insert("bin/java".into(), Entry::Program(LAUNCHER));
    entries.insert("lib/server/libjvm.so".into(), Entry::Program(LIBRARY));
    Ok(entries)
}

/// The links and programs that an earlier run left in `home`. It is an error if there is anything else.
fn own_entries(home: &Path) -> Result<Vec<PathBuf>> {
    let was_home = is_home(home)?;
    let mut own = Vec::new();
    for folder in FOLDERS {
        let files = names_in(&home.join(folder)).map_err(|cause| error!("cannot use {}: {cause}", home.display()))?;
        for file in files {
            let name = Path::new(folder).join(file);
            let path = home.join(&name);
            let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
            // An interrupted run may have left the first of these alone.
            if is_folder && (name == Path::new(OWN_FOLDER) || was_home && is_real_folder(&name)) {
                continue;
            }
            if !was_home || !is_own(&path, &name) {
                let (home, name) = (home.display(), name.display());
                return Err(error!("{home} holds {name}, which rvm did not put there; choose a new or empty folder"));
            }
            own.push(name);
        }
    }
    Ok(own)
}

/// The programs of every release name the link to rvm.
fn is_own(path: &Path, name: &Path) -> bool {
    if let Ok(target) = fs::read_link(path) {
        return target == target_of(name);
    }
    let is_program =
        |bytes: Vec<u8>| bytes.starts_with(b"\x7fELF") && memchr::memmem::find(&bytes, RVM_LINK.as_bytes()).is_some();
    let has_place = name.parent() == Some("bin".as_ref()) || name == Path::new("lib/server/libjvm.so");
    has_place && path.is_file() && fs::read(path).is_ok_and(is_program)
}

/// Each entry is replaced in one step, so programs may go on running from the home.
fn write(home: &Path, entries: &BTreeMap<PathBuf, Entry>, old: &[PathBuf]) -> io::Result<()> {
    fs::create_dir_all(home.join(OWN_FOLDER))?;
    let partial = home.join(OWN_FOLDER).join(format!("partial-{}", process::id()));
    // A run that was killed may have had the same number.
    _ = fs::remove_file(&partial);
    fs::write(&partial, FORMAT)?;
    fs::rename(&partial, home.join(FORMAT_FILE))?;
    for folder in FOLDERS {
        fs::create_dir_all(home.join(folder))?;
    }
    for (name, entry) in entries {
        match entry {
            Entry::Link(target) => symlink(target, &partial)?,
            Entry::Program(bytes) => {
                OpenOptions::new().write(true).create_new(true).mode(0o777).open(&partial)?.write_all(bytes)?
            }
        }
        fs::rename(&partial, home.join(name))?;
    }
    for name in old.iter().filter(|name| !entries.contains_key(*name)) {
        fs::remove_file(home.join(name))?;
    }
    Ok(())
}
