//! The diagnostic commands of `jcmd`, which the other tools and the diagnostic bean use too. Their output has HotSpot's
//! layout, since scripts read it.

use std::ffi::OsStr;
use std::fmt::Write;

use super::arguments::{Arguments, with_process_id};
use super::{histogram, hprof, management_agent};
use crate::base::config::config;
use crate::base::config::flags::Origin;
use crate::base::config::tools::{JavaAgent, NativeAgent};
use crate::base::output::note;
use crate::base::{calendar, counters};
use crate::execution::runtime::{self, Thrown};
use crate::gc::{self, Cause, history};
use crate::objects::heap::Ref;
use crate::objects::heap::spaces::SPACES;
use crate::objects::jdk::diagnostics::{system, thread_dumper, vm_support};
use crate::objects::jdk::{self, KnownMethod, Releases};
use crate::objects::thread::Thread;
use crate::services::instrument::{self, Occasion};
use crate::services::natives::signals::dump;

pub type Reply = Result<Vec<u8>, Failure>;

pub enum Failure {
    Refused(String),
    /// An exception is pending.
    Thrown,
}

impl From<Thrown> for Failure {
    fn from(_: Thrown) -> Self {
        Self::Thrown
    }
}

impl Failure {
    /// This takes any pending exception.
    pub fn describe(self, thread: &Thread) -> String {
        match (self, thread.take_exception()) {
            (Self::Refused(message), _) => message,
            (Self::Thrown, exception) => {
                let text = jdk::object::TO_STRING.call(thread, &[exception.into()]);
                thread.take_exception();
                text.ok().and_then(|text| text.get::<Option<Ref>>()).map(Ref::to_text).unwrap_or_default()
            }
        }
    }
}

pub struct Command {
    pub name: &'static str,
    /// Its options start with a dash, and any other word is the name of an argument. `...` takes anything.
    pub syntax: &'static [&'static str],
    pub description: &'static str,
    releases: Releases,
    perform: fn(&Thread, &Arguments) -> Reply,
}

const fn command(
    name: &'static str,
    syntax: &'static [&'static str],
    description: &'static str,
    perform: fn(&Thread, &Arguments) -> Reply,
) -> Command {
    Command { name, syntax, description, releases: Releases::ALL, perform }
}

const COMMANDS: &[Command] = &[
    command("GC.class_histogram", &["-all", "-parallel"], "Count the objects of each class.", class_histogram),
    command("GC.heap_dump", &["-all", "-gz", "-overwrite", "-parallel", "filename"], "Write a heap dump.", heap_dump),
    command("GC.heap_info", &[], "Print the sizes of the heap's spaces.", heap_info),
    command("GC.run", &[], "Collect the whole heap.", collect),
    command("GC.run_finalization", &[], "Run the finalizers that are due.", finalize),
    command("JVMTI.agent_load", &["library", "options"], "Load a Java agent from its jar.", agent_load),
    command(
        "ManagementAgent.start",
        &["..."],
        "Start the JMX agent with these settings.",
        management_agent::start_remote,
    ),
    command("ManagementAgent.start_local", &[], "Start the JMX agent for this machine.", management_agent::start_local),
    command("ManagementAgent.status", &[], "Print the state of the JMX agent.", management_agent::status),
    command("ManagementAgent.stop", &[], "Stop the remote JMX agent.", management_agent::stop),
    Command {
        releases: Releases::ALL.since(21),
        ..command(
            "Thread.dump_to_file",
            &["-format", "-overwrite", "filepath"],
            "List all threads in a file.",
            dump_threads,
        )
    },
    command("Thread.print", &["-e", "-l"], "Print each thread's stack; with -l, its other locks too.", print_threads),
    command("VM.command_line", &[], "Print how the VM was started.", command_line),
    command("VM.flags", &["-all"], "Print the flags that are set.", flags),
    command("VM.system_properties", &[], "Print the system properties.", |thread, _| system_properties(thread)),
    command("VM.uptime", &["-date"], "Print how long the VM has run.", uptime),
    command("VM.version", &[], "Print the versions of rvm and of the JDK.", version),
    command("help", &["-all", "command"], "List the commands, or describe one.", help),
];

pub fn all() -> impl Iterator<Item = &'static Command> {
    COMMANDS.iter().filter(|command| command.releases.include_current())
}

pub fn find(name: &str) -> Result<&'static Command, Failure> {
    all().find(|command| command.name == name).ok_or_else(|| Failure::Refused("Unknown diagnostic command".into()))
}

pub fn run<'a>(thread: &Thread, name: &str, words: impl Iterator<Item = &'a str>) -> Reply {
    let command = find(name)?;
    (command.perform)(thread, &Arguments::parse(command.syntax, words)?)
}

/// One command to a line. A line that starts with `#` is a comment.
pub fn run_lines(thread: &Thread, lines: &str) -> Reply {
    let mut output = Vec::new();
    for words in lines.lines().filter(|line| !line.trim_start().starts_with('#')).map(Arguments::split) {
        let Some((name, rest)) = words.split_first() else { continue };
        if rest.iter().any(|word| ["-h", "-help", "--help"].contains(&word.as_str())) {
            output.extend(run(thread, "help", [name.as_str()].into_iter())?);
        } else {
            output.extend(run(thread, name, rest.iter().map(String::as_str))?);
        }
    }
    Ok(output)
}

fn help(_: &Thread, arguments: &Arguments) -> Reply {
    let text = match arguments.value("command") {
        None if arguments.is_on("-all")? => all().map(|it| format!("{}\n\t{}\n\n", it.name, it.description)).collect(),
        None => {
            let names: String = all().map(|command| format!("{}\n", command.name)).collect();
            let hint = "For more information about a specific command use 'help <command>'.";
            format!("The following commands are available:\n{names}\n{hint}\n")
        }
        Some(name) => {
            let Command { syntax, description, .. } = find(name)?;
            let spell = |word: &&str| if word.starts_with('-') { format!(" [{word}]") } else { format!(" <{word}>") };
            format!("{name}\n{description}\n\nSyntax: {name}{}\n", syntax.iter().map(spell).collect::<String>())
        }
    };
    Ok(text.into_bytes())
}

fn print_threads(thread: &Thread, arguments: &Arguments) -> Reply {
    Ok(dump::all_threads(thread, arguments.is_on("-l")?).into_bytes())
}

fn dump_threads(thread: &Thread, arguments: &Arguments) -> Reply {
    let dumper = match arguments.value("-format") {
        None | Some("plain") => &thread_dumper::AS_TEXT,
        Some("json") => &thread_dumper::AS_JSON,
        Some(other) => return Err(Failure::Refused(format!("Unknown format '{other}'"))),
    };
    let overwrites = arguments.is_on("-overwrite")?;
    let path = with_process_id(arguments.required("filepath")?.as_ref());
    let path = runtime::new_string(thread, &path.to_string_lossy())?;
    Ok(runtime::non_null(thread, dumper.call(thread, &[path.into(), overwrites.into()])?.get())?.elements().to_vec())
}

fn collect(thread: &Thread, _: &Arguments) -> Reply {
    gc::collect(thread, Cause::Requested);
    Ok(Vec::new())
}

fn finalize(thread: &Thread, _: &Arguments) -> Reply {
    system::RUN_FINALIZERS.call(thread, &[])?;
    Ok(Vec::new())
}

fn heap_info(_: &Thread, _: &Arguments) -> Reply {
    let spaces = SPACES.lock();
    let [eden, survivors, old, metadata, _] = history::sizes(&spaces);
    let mut text = format!(" rvm heap   total {}K, used {}K\n", spaces.capacity() >> 10, spaces.used() >> 10);
    for (name, size) in [("eden space", eden), ("survivor space", survivors), ("tenured generation", old)] {
        _ = writeln!(text, "  {name} total {}K, used {}K", size.committed >> 10, size.used >> 10);
    }
    _ = writeln!(text, " Metaspace       used {}K, committed {}K", metadata.used >> 10, metadata.committed >> 10);
    Ok(text.into_bytes())
}

fn class_histogram(thread: &Thread, arguments: &Arguments) -> Reply {
    if !arguments.is_on("-all")? {
        gc::collect(thread, Cause::Requested);
    }
    Ok(thread.stop_the_world(histogram::text).into_bytes())
}

fn heap_dump(thread: &Thread, arguments: &Arguments) -> Reply {
    let level = |text: &str| {
        let level = if text.is_empty() { Some(1) } else { text.parse().ok().filter(|level| (1..=9).contains(level)) };
        level.ok_or_else(|| Failure::Refused(format!("Compression level out of range (1-9): {text}")))
    };
    let request = hprof::Request {
        path: with_process_id(arguments.required("filename")?.as_ref()),
        skips_collection: arguments.is_on("-all")?,
        overwrites: arguments.is_on("-overwrite")?,
        compression: arguments.value("-gz").map(level).transpose()?,
    };
    Ok(hprof::dump_and_report(thread, &request).into_bytes())
}

fn version(thread: &Thread, _: &Arguments) -> Reply {
    let release: Option<Ref> = system::PROPERTY.call(thread, &[runtime::intern_literal(b"java.version").into()])?.get();
    let release = release.map(Ref::to_text).unwrap_or_default();
    Ok(format!("rvm version {}\nJDK {release}\n", env!("CARGO_PKG_VERSION")).into_bytes())
}

fn uptime(_: &Thread, arguments: &Arguments) -> Reply {
    let date =
        if arguments.is_on("-date")? { format!("{}: ", calendar::Zone::Local.timestamp()) } else { String::new() };
    Ok(format!("{date}{:.3} s\n", counters::STARTED.elapsed().as_secs_f64()).into_bytes())
}

fn flags(_: &Thread, arguments: &Arguments) -> Reply {
    let flags = config().flags();
    let text: String = if arguments.is_on("-all")? {
        ["[Global flags]\n".into()].into_iter().chain(flags.iter().map(|flag| flag.as_row())).collect()
    } else {
        let changed = flags.iter().filter(|flag| flag.origin != Origin::Default);
        changed.map(|flag| flag.as_option() + " ").chain(["\n".into()]).collect()
    };
    Ok(text.into_bytes())
}

fn command_line(_: &Thread, _: &Arguments) -> Reply {
    let options = config().vm_arguments.join(OsStr::new(" "));
    let [command, path] =
        ["sun.java.command", "java.class.path"].map(|name| config().property(name).unwrap_or_default());
    let [options, command, path] = [&options, command, path].map(OsStr::display);
    let text =
        format!("VM Arguments:\njvm_args: {options}\njava_command: {command}\njava_class_path (initial): {path}\n");
    Ok(text.into_bytes())
}

fn serialized(thread: &Thread, method: &KnownMethod) -> Reply {
    Ok(runtime::non_null(thread, method.call(thread, &[])?.get())?.elements().to_vec())
}

pub fn system_properties(thread: &Thread) -> Reply {
    serialized(thread, &vm_support::SYSTEM_PROPERTIES)
}

pub fn agent_properties(thread: &Thread) -> Reply {
    serialized(thread, &vm_support::AGENT_PROPERTIES)
}

fn agent_load(thread: &Thread, arguments: &Arguments) -> Reply {
    let jar = arguments.required("library")?;
    if !jar.ends_with(".jar") {
        let options = arguments.value("options").map(Into::into);
        return load_library(thread, &NativeAgent { library: jar.into(), is_path: true, options });
    }
    load_agent(thread, arguments.value("options").map_or(jar.into(), |options| format!("{jar}={options}")).as_ref())
}

fn require_dynamic_agents() -> Result<(), Failure> {
    if config().tools.dynamic_agents == Some(false) {
        let advice = "Use -XX:+EnableDynamicAgentLoading to launch target VM.";
        return Err(Failure::Refused(format!("Dynamic agent loading is not enabled. {advice}")));
    }
    Ok(())
}

pub fn load_library(thread: &Thread, agent: &NativeAgent) -> Reply {
    if let Some(text) = agent.java_agent() {
        return load_agent(thread, text);
    }
    require_dynamic_agents()?;
    let code = crate::services::jvmti::attach_agent(thread, agent)
        .map_err(|cause| Failure::Refused(format!("{} was not loaded.\n{cause}", agent.library.display())))?;
    Ok(format!("return code: {code}\n").into_bytes())
}

/// Takes `jar` or `jar=options`. The reply has the number by which the tool knows what went wrong.
pub fn load_agent(thread: &Thread, text: &OsStr) -> Reply {
    const BAD_JAR: i32 = 100;
    const NOT_ON_CLASS_PATH: i32 = 101;
    const FAILED_TO_START: i32 = 102;
    require_dynamic_agents()?;
    let agent =
        JavaAgent::parse(text).and_then(|agent| agent.class(Occasion::Attach.attribute()).map(drop).map(|()| agent));
    let code = match agent {
        Err(message) => {
            note!("{message}");
            BAD_JAR
        }
        Ok(agent) if instrument::append_to_system_path(thread, &agent.jar).is_err() => NOT_ON_CLASS_PATH,
        Ok(agent) if instrument::start_agent(thread, &agent, Occasion::Attach).is_err() => FAILED_TO_START,
        Ok(_) => 0,
    };
    if let Some(exception) = thread.take_exception() {
        _ = jdk::throwable::PRINT_STACK_TRACE.call(thread, &[exception.into()]);
        thread.take_exception();
    }
    Ok(format!("return code: {code}\n").into_bytes())
}
