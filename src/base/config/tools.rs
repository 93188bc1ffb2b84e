//! Java agents, and what tools that attach to the VM may do.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufReader, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use zip::ZipArchive;

const MAX_MANIFEST_SIZE: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub struct Tools {
    pub java_agents: Vec<JavaAgent>,
    pub native_agents: Vec<NativeAgent>,
    /// Whether the JMX agent starts with the VM.
    pub management_agent: bool,
    pub may_attach: bool,
    /// Whether to listen for tools before one has asked.
    pub listens_from_start: bool,
    /// Whether a tool may load an agent. Unless an option says, it may, and from JDK 21 gets a warning.
    pub dynamic_agents: Option<bool>,
    /// Whether `jps` lists the process.
    pub perf_data: bool,
    pub shares_perf_data: bool,
}

/// A library that uses JVMTI.
#[derive(Clone, Debug)]
pub struct NativeAgent {
    pub library: std::ffi::OsString,
    /// Otherwise it is a name, such as `jdwp`.
    pub is_path: bool,
    pub options: Option<std::ffi::OsString>,
}

impl NativeAgent {
    /// From `LIBRARY[=OPTIONS]`.
    pub fn parse(text: &std::ffi::OsStr, is_path: bool) -> Self {
        use std::os::unix::ffi::OsStrExt;
        let mut parts =
            text.as_bytes().splitn(2, |&byte| byte == b'=').map(|part| std::ffi::OsStr::from_bytes(part).into());
        Self { library: parts.next().unwrap_or_default(), is_path, options: parts.next() }
    }

    /// The `JAR[=OPTIONS]` of a Java agent, if the library is the JDK's for starting those. rvm does that itself.
    pub fn java_agent(&self) -> Option<&std::ffi::OsStr> {
        let name = if self.is_path { "libinstrument.so" } else { "instrument" };
        std::path::Path::new(&self.library).ends_with(name).then(|| self.options.as_deref().unwrap_or_default())
    }
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            java_agents: Vec::new(),
            native_agents: Vec::new(),
            management_agent: false,
            may_attach: true,
            listens_from_start: false,
            dynamic_agents: None,
            perf_data: true,
            shares_perf_data: true,
        }
    }
}

/// An agent's jar, and what it is to be told.
#[derive(Clone, Debug)]
pub struct JavaAgent {
    pub jar: PathBuf,
    pub options: Option<OsString>,
    /// The main section of its manifest.
    attributes: Vec<(String, String)>,
}

impl JavaAgent {
    /// Takes `jar` or `jar=options`.
    pub fn parse(text: &OsStr) -> Result<Self, String> {
        let mut parts = text.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
        Self::open(parts.next().unwrap_or_default().into(), parts.next().map(Into::into))
    }

    pub fn open(jar: PathBuf, options: Option<OsString>) -> Result<Self, String> {
        let read = || -> std::io::Result<Vec<u8>> {
            let (mut archive, mut manifest) = (ZipArchive::new(BufReader::new(File::open(&jar)?))?, Vec::new());
            archive.by_name("META-INF/MANIFEST.MF")?.take(MAX_MANIFEST_SIZE).read_to_end(&mut manifest)?;
            Ok(manifest)
        };
        match read() {
            Ok(manifest) => Ok(Self { jar, options, attributes: main_attributes(&manifest) }),
            Err(error) => Err(format!("cannot read the manifest of the agent {}: {error}", jar.display())),
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The class that this attribute names.
    pub fn class(&self, attribute: &str) -> Result<&str, String> {
        self.attribute(attribute).ok_or_else(|| format!("the manifest of {} has no {attribute}", self.jar.display()))
    }

    pub fn asks_for(&self, capability: &str) -> bool {
        self.attribute(capability).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// What it adds to the boot loader's path. A relative entry starts from the folder that the jar is really in.
    pub fn boot_class_path(&self) -> Vec<PathBuf> {
        let resolve = |entry: &str| {
            let path = entry.split('?').next().unwrap_or_default();
            let jar = self.jar.canonicalize().ok()?;
            Some(jar.parent()?.join(OsString::from_vec(percent_decode_str(path).collect())))
        };
        self.attribute("Boot-Class-Path").unwrap_or_default().split_ascii_whitespace().filter_map(resolve).collect()
    }
}

/// A line that starts with a space continues the one before, perhaps within a character.
fn main_attributes(manifest: &[u8]) -> Vec<(String, String)> {
    let mut lines: Vec<Vec<u8>> = Vec::new();
    for line in manifest.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line)) {
        match (line, lines.last_mut()) {
            ([], _) => break,
            ([b' ', rest @ ..], Some(last)) => last.extend(rest),
            _ => lines.push(line.to_vec()),
        }
    }
    let split = |line: &Vec<u8>| {
        String::from_utf8_lossy(line).split_once(':').map(|(name, value)| (name.into(), value.trim().into()))
    };
    lines.iter().filter_map(split).collect()
}
