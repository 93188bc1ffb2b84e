//! The listener that tools attach to.
//!
//! A tool that finds no socket leaves a file named after the process, and sends `SIGQUIT`. It then makes one request on
//! each connection: the protocol's version, a command and three arguments, each ending in a zero. The reply is a status
//! on a line of its own, and then text.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::net::sockopt::socket_peercred;
use rustix::process::{getegid, geteuid};

use super::commands::{self, Failure, Reply};
use super::{FOLDER, litter};
use crate::base::config::config;
use crate::base::config::tools::NativeAgent;
use crate::base::output::note;
use crate::execution::runtime::{Throws, threads};
use crate::objects::thread::Thread;

const VERSION: &[u8] = b"1";
/// The status for any other version.
const BAD_VERSION: i32 = 101;
const MAX_REQUEST_SIZE: u64 = 64 << 10;
/// Requests are served in turn, so a tool that stalls is dropped.
const PATIENCE: Duration = Duration::from_secs(30);

/// The socket that has the process's name.
static SOCKET: Mutex<Option<Arc<UnixListener>>> = Mutex::new(None);

pub fn socket_path(process: u32) -> PathBuf {
    Path::new(FOLDER).join(format!(".java_pid{process}"))
}

/// A process that had this one's number and was killed may have left its socket, which would keep tools from asking.
pub fn remove_stale_socket() {
    let socket = SOCKET.lock();
    if config().tools.may_attach && socket.is_none() {
        _ = fs::remove_file(socket_path(std::process::id()));
    }
}

pub fn is_requested() -> bool {
    let name = format!(".attach_pid{}", std::process::id());
    let is_request = |folder: &str| {
        let file = Path::new(folder).join(&name).symlink_metadata();
        // The superuser's tool is refused later, and until then must not have its signals print thread dumps.
        file.is_ok_and(|file| [0, geteuid().as_raw()].contains(&file.uid()))
    };
    config().tools.may_attach && [".", FOLDER].into_iter().any(is_request)
}

/// Starts the listener, unless it is running and something has yet to clean its socket away.
pub fn listen(thread: &Thread) -> Throws<()> {
    let (mut socket, path) = (SOCKET.lock(), socket_path(std::process::id()));
    if socket.is_some() && path.exists() {
        return Ok(());
    }
    match litter::create(&path, || bind(&path)) {
        Ok(new) => {
            if let Some(old) = socket.replace(Arc::new(new)) {
                // This ends its thread.
                _ = rustix::net::shutdown(&old, rustix::net::Shutdown::Both);
            }
            drop(socket);
            threads::start_service(thread, "Attach Listener", serve)
        }
        Err(error) => {
            note!("cannot listen for tools at {}: {error}", path.display());
            Ok(())
        }
    }
}

/// The socket gets its name only once it is as a tool demands to find it.
fn bind(path: &Path) -> io::Result<UnixListener> {
    let draft = path.with_extension("tmp");
    _ = fs::remove_file(&draft);
    let listener = UnixListener::bind(&draft)?;
    fs::set_permissions(&draft, Permissions::from_mode(0o600))
        .and_then(|()| std::os::unix::fs::lchown(&draft, None, Some(getegid().as_raw())))
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))?;
    Ok(listener)
}

fn serve(thread: &Thread) {
    let Some(listener) = SOCKET.lock().clone() else { return };
    loop {
        match thread.blocking(|| listener.accept()) {
            // A tool that goes away is no concern of the program's.
            Ok((stream, _)) => _ = converse(thread, &stream),
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => return,
            // The process may be out of descriptors for now.
            Err(_) => thread.blocking(|| std::thread::sleep(Duration::from_millis(100))),
        }
    }
}

fn converse(thread: &Thread, mut stream: &UnixStream) -> io::Result<()> {
    let peer = socket_peercred(stream)?;
    if (peer.uid, peer.gid) != (geteuid(), getegid()) {
        return Ok(());
    }
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let (status, text) = match thread.blocking(|| read_request(stream))? {
        None => (BAD_VERSION, Vec::new()),
        Some([command, arguments @ ..]) => match perform(thread, &command.to_string_lossy(), &arguments) {
            Ok(text) => (0, text),
            Err(failure) => (-1, format!("{}\n", failure.describe(thread)).into_bytes()),
        },
    };
    thread.blocking(|| stream.write_all(&[format!("{status}\n").into_bytes(), text].concat()))
}

/// The command and its arguments; `None` for another version of the protocol.
fn read_request(stream: &UnixStream) -> io::Result<Option<[OsString; 4]>> {
    let mut reader = BufReader::new(stream.take(MAX_REQUEST_SIZE));
    let mut next = || {
        let mut word = Vec::new();
        reader.read_until(0, &mut word)?;
        if word.pop() == Some(0) { Ok(OsString::from_vec(word)) } else { Err(io::ErrorKind::UnexpectedEof) }
            .map_err(io::Error::from)
    };
    if next()?.as_encoded_bytes() != VERSION {
        return Ok(None);
    }
    Ok(Some([next()?, next()?, next()?, next()?]))
}

fn perform(thread: &Thread, command: &str, arguments: &[OsString; 3]) -> Reply {
    let [first, second, third] = arguments.each_ref().map(|argument| argument.to_string_lossy());
    let all = if first == "-all" || second == "-all" { "-all" } else { "" };
    let run = |name, words: &[&str]| commands::run(thread, name, words.iter().copied().filter(|word| !word.is_empty()));
    match command {
        "jcmd" => commands::run_lines(thread, &first),
        "load" => {
            let options = Some(arguments[2].clone()).filter(|options| !options.is_empty());
            commands::load_library(
                thread,
                &NativeAgent { library: arguments[0].clone(), is_path: second == "true", options },
            )
        }
        "properties" => commands::system_properties(thread),
        "agentProperties" => commands::agent_properties(thread),
        "threaddump" => run("Thread.print", &[if first.contains('l') { "-l" } else { "" }]),
        "inspectheap" => {
            let histogram = run("GC.class_histogram", &[all])?;
            if second.is_empty() {
                return Ok(histogram);
            }
            fs::write(&arguments[1], histogram)
                .map_err(|error| Failure::Refused(format!("cannot write {second}: {error}")))?;
            Ok(format!("Heap inspection file created: {second}\n").into_bytes())
        }
        "dumpheap" => {
            let level = if third.is_empty() { String::new() } else { format!("-gz={third}") };
            run("GC.heap_dump", &[all, &level, &format!("filename={first}")])
        }
        "printflag" => match config().flags().iter().find(|flag| flag.name == first) {
            Some(flag) => Ok(format!("{}\n", flag.as_option()).into_bytes()),
            None => Ok(format!("no such flag '{first}'\n").into_bytes()),
        },
        "setflag" => Err(Failure::Refused(format!("flag '{first}' cannot be changed"))),
        _ => Err(Failure::Refused(format!("Operation {command} not recognized!"))),
    }
}
