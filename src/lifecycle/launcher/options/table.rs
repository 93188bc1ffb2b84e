//! Every option, in the order and groups of `--help`.
//!
//! An option with a separate value lists its two-dash name last, which is how the VM's input arguments spell it.

use std::env::split_paths;

use super::Completion::{Paths, Words};
use super::Form::{Joined, OptionalAfterColon, Value};
use super::definition::Owner::{Compare, Launcher, Rvm, View};
use super::values::{add_commands, non_empty, number, one_of, patterns, size};
use super::{Definition, Group, Mode, Request};
use crate::base::config::Goal;
use crate::base::config::Stream::{Stderr, Stdout};
use crate::base::config::tools::NativeAgent;
use crate::lifecycle::launcher::class_path::expand_wildcards;
use crate::lifecycle::launcher::logging::TOPICS;
use crate::lifecycle::launcher::manual::Shell;

pub static GROUPS: &[Group] = &[
    Group { title: "What to run", options: PROGRAM },
    Group { title: "Modules", options: MODULES },
    Group { title: "Assertions and verification", options: CHECKS },
    Group { title: "Memory and processors", options: RESOURCES },
    Group { title: "Exceptions, crashes and signals", options: FAILURES },
    Group { title: "Compilation", options: COMPILATION },
    Group { title: "The start-up cache", options: CACHE },
    Group { title: "Watching the VM", options: VIEWS },
    Group { title: "HotSpot's logs and listings", options: LISTINGS },
    Group { title: "Comparing the tiers", options: COMPARISON },
    Group { title: "Help", options: HELP },
    Group { title: "Accepted from HotSpot, with no effect", options: IGNORED },
    Group { title: "Refused, because ignoring them would change the outcome", options: REFUSED },
];

pub fn all() -> impl Iterator<Item = &'static Definition> {
    GROUPS.iter().flat_map(|group| group.options)
}

const fn option(names: &'static [&'static str], help: &'static str) -> Definition {
    Definition::flag(names, help)
}

/// An effect that parses the value into one field.
macro_rules! store {
    ($($field:ident).+ = |$value:ident| $parsed:expr) => {
        |options, $value| {
            options.$($field).+ = $parsed;
            Ok(())
        }
    };
}

const PROGRAM: &[Definition] = &[
    option(
        &["-cp", "-classpath", "--class-path"],
        "Folders and jars to load classes from, separated by colons. `lib/*` means every jar in lib.",
    )
    .taking(Value, "PATH")
    .completing(Paths)
    .of(Launcher)
    .sets(|options, path| options.class_path = Some(expand_wildcards(path))),
    option(&["-jar"], "Run the main class of a jar.").of(Launcher).parses(|options, _| options.choose_mode(Mode::Jar)),
    option(&["-m", "--module"], "Run a module's main class, or the class named.")
        .taking(Value, "MODULE[/CLASS]")
        .of(Launcher)
        .parses(|options, module| {
            options.target = Some(non_empty(module)?.into());
            options.choose_mode(Mode::Module)
        }),
    option(&["--source"], "Run a source file of any name, written for this version of Java.")
        .taking(Value, "VERSION")
        .of(Launcher)
        .parses(|options, version| options.choose_source(version)),
    option(&["-D"], "Set a system property.").taking(Joined, "NAME=VALUE").sets(|options, text| options.define(text)),
    option(&["--enable-preview"], "Allow the JDK's preview features.").sets(|options, _| options.enable_preview = true),
    option(&["--java-home"], "The JDK to use, instead of JAVA_HOME or the one of `java` on PATH.")
        .taking(Value, "DIR")
        .completing(Paths)
        .of(Launcher)
        .parses(store!(java_home = |home| Some(non_empty(home)?.into()))),
    option(&["--create-home"], "Make a folder for JAVA_HOME, in which java, javac and every other tool run on rvm.")
        .taking(Value, "DIR")
        .completing(Paths)
        .of(Launcher)
        .parses(store!(create_home = |folder| Some(non_empty(folder)?.into()))),
    option(&["-Xbootclasspath/a:"], "Folders and jars for the boot loader to search after the JDK.")
        .taking(Joined, "PATH")
        .sets(|options, path| options.append_to_boot_class_path(split_paths(path))),
    option(&["-javaagent:"], "Start an agent of java.lang.instrument before the program.")
        .taking(Joined, "JAR[=OPTIONS]")
        .sets(|options, agent| options.java_agents.push(agent.into())),
    option(&["-agentlib:"], "Start an agent of JVMTI, such as the debugger's, jdwp.")
        .taking(Joined, "NAME[=OPTIONS]")
        .sets(|options, agent| options.add_agent(NativeAgent::parse(agent, false))),
    option(&["-agentpath:"], "The same, by its file.")
        .taking(Joined, "FILE[=OPTIONS]")
        .sets(|options, agent| options.add_agent(NativeAgent::parse(agent, true))),
    option(&["-Xrunjdwp"], "The same as -agentlib:jdwp.").taking(OptionalAfterColon, "OPTIONS").sets(
        |options, text| {
            options.tools.native_agents.push(NativeAgent {
                library: "jdwp".into(),
                is_path: false,
                options: Some(text.into()),
            })
        },
    ),
    option(&["-XX:AutoBoxCacheMax="], "The largest Integer that boxing shares.")
        .taking(Joined, "N")
        .parses(store!(largest_shared_integer = |value| Some(size(value)?))),
    option(&["--dry-run"], "Load the main class, but do not run it.")
        .of(Launcher)
        .sets(|options, _| options.dry_run = true),
    option(&["-XX:VMOptionsFile="], "Read more options from a file.")
        .taking(Joined, "FILE")
        .parses(|options, file| options.read_options_file(file)),
    option(&["-disable-@files", "--disable-@files"], "Take later words that start with @ literally.")
        .of(Launcher)
        .sets(|options, _| options.literal_at_signs = true),
];

const MODULES: &[Definition] = &[
    option(&["-p", "--module-path"], "Modules, and folders of modules, separated by colons.")
        .taking(Value, "PATH")
        .completing(Paths)
        .sets(|options, path| options.set_property("jdk.module.path", path)),
    option(&["--upgrade-module-path"], "Modules that replace upgradeable ones of the JDK.")
        .taking(Value, "PATH")
        .completing(Paths)
        .sets(|options, path| options.set_property("jdk.module.upgrade.path", path)),
    option(&["--add-modules"], "Resolve these modules too.")
        .taking(Value, "MODULES")
        .sets(|options, modules| options.add_numbered("jdk.module.addmods", modules)),
    option(&["--limit-modules"], "Hide all but these modules and what they need.")
        .taking(Value, "MODULES")
        .sets(|options, modules| options.set_property("jdk.module.limitmods", modules)),
    option(&["--add-reads"], "Let a module read others.")
        .taking(Value, "MODULE=OTHERS")
        .sets(|options, edge| options.add_numbered("jdk.module.addreads", edge)),
    option(&["--add-exports"], "Export a package to other modules, or to ALL-UNNAMED.")
        .taking(Value, "MODULE/PACKAGE=OTHERS")
        .sets(|options, export| options.add_numbered("jdk.module.addexports", export)),
    option(&["--add-opens"], "Open a package to reflection from other modules, or from ALL-UNNAMED.")
        .taking(Value, "MODULE/PACKAGE=OTHERS")
        .sets(|options, opening| options.add_numbered("jdk.module.addopens", opening)),
    option(&["--patch-module"], "Look for a module's classes in these folders and jars first.")
        .taking(Value, "MODULE=PATH")
        .parses(|options, patch| options.patch_module(patch)),
    option(&["--enable-native-access"], "Let these modules call restricted native methods.")
        .taking(Value, "MODULES")
        .sets(|options, modules| options.add_numbered("jdk.module.enable.native.access", modules)),
    option(&["--illegal-native-access="], "From JDK 25: allow, warn about or deny native access by other modules.")
        .taking(Joined, "MODE")
        .since(25)
        .parses(|options, mode| {
            options.choose_property("jdk.module.illegal.native.access", mode, &["allow", "warn", "deny"])
        }),
    option(
        &["--sun-misc-unsafe-memory-access="],
        "From JDK 25: allow, warn about, debug or deny sun.misc.Unsafe's accesses.",
    )
    .taking(Joined, "MODE")
    .since(25)
    .parses(|options, mode| {
        options.choose_property("sun.misc.unsafe.memory.access", mode, &["allow", "warn", "debug", "deny"])
    }),
    option(&["--show-module-resolution"], "Print how the modules are resolved.").of(View).sets(|options, _| {
        options.set_property("jdk.module.showModuleResolution", "true".as_ref());
        options.vm_arguments.push("-Djdk.module.showModuleResolution=true".into());
    }),
    option(&["--list-modules"], "List the modules that can be found, and exit.")
        .of(Launcher)
        .sets(|options, _| options.module_query = Some(Goal::ListModules)),
    option(&["-d", "--describe-module"], "Describe a module, and exit.")
        .taking(Value, "MODULE")
        .of(Launcher)
        .parses(store!(module_query = |name| Some(Goal::DescribeModule(non_empty(name)?.into())))),
    option(&["--validate-modules"], "Look for conflicts and errors on the module path, and exit.").of(Launcher).sets(
        |options, _| {
            options.set_property("jdk.module.validation", "true".as_ref());
            options.module_query.get_or_insert(Goal::Exit);
        },
    ),
];

const CHECKS: &[Definition] = &[
    option(&["-ea", "-enableassertions"], "Enable assertions outside the JDK, or in one class or `package...`.")
        .taking(OptionalAfterColon, "SCOPE")
        .sets(|options, scope| options.set_assertions(scope, true)),
    option(&["-da", "-disableassertions"], "Disable assertions there.")
        .taking(OptionalAfterColon, "SCOPE")
        .sets(|options, scope| options.set_assertions(scope, false)),
    option(&["-esa", "-enablesystemassertions"], "Enable assertions in the JDK.")
        .sets(|options, _| options.assertions.system = true),
    option(&["-dsa", "-disablesystemassertions"], "Disable assertions in the JDK.")
        .sets(|options, _| options.assertions.system = false),
    option(&["-noverify", "-Xverify:none"], "Trust all bytecode. An invalid class can then crash the VM.")
        .sets(|options, _| options.set_verification(false, false)),
    option(&["-XX:-BytecodeVerificationRemote"], "The same.").switches(|options, on| options.skip_verification = !on),
    option(&["-Xverify:remote"], "Verify classes that the boot loader does not supply (the default).")
        .sets(|options, _| options.set_verification(true, false)),
    option(
        &["-Xverify", "-Xverify:all", "-Xfuture"],
        "The same, but refuse to give the boot loader more classes, which rvm would not verify.",
    )
    .sets(|options, _| options.set_verification(true, true)),
    option(&["-XX:+BytecodeVerificationLocal"], "The same.").switches(|options, on| options.verify_boot_classes = on),
];

const RESOURCES: &[Definition] = &[
    option(&["-Xmx", "-XX:MaxHeapSize="], "The largest heap, from 4m to 28g. The default is a quarter of the memory.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.max_heap = |value| Some(size(value)?))),
    option(&["-Xms"], "The heap to start with, which is also the smallest.").taking(Joined, "SIZE").parses(
        |options, value| {
            options.memory.min_heap = size(value)?;
            options.memory.initial_heap = Some(options.memory.min_heap);
            Ok(())
        },
    ),
    option(&["-XX:InitialHeapSize="], "The heap to start with.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.initial_heap = |value| Some(size(value)?))),
    option(&["-XX:MinHeapSize="], "The smallest heap. The other two sizes default to at least this.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.min_heap = |value| size(value)?)),
    option(&["-Xss"], "The stack of each thread.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.stack = |value| Some(size(value)?))),
    option(&["-XX:ThreadStackSize="], "The same, in kilobytes.")
        .taking(Joined, "N")
        .parses(store!(memory.stack = |value| Some(size(value)?.saturating_mul(1024)))),
    option(&["-XX:MaxRAMPercentage="], "The largest heap, as a share of the machine's or container's memory.")
        .taking(Joined, "N")
        .parses(store!(memory.max_percentage = |value| Some(number(value, 0.0..=100.0)?))),
    option(&["-XX:MinRAMPercentage="], "The same, where that memory is under 256 MB.")
        .taking(Joined, "N")
        .parses(store!(memory.small_machine_percentage = |value| Some(number(value, 0.0..=100.0)?))),
    option(&["-XX:InitialRAMPercentage="], "The heap to start with, as a share of that memory.")
        .taking(Joined, "N")
        .parses(store!(memory.initial_percentage = |value| Some(number(value, 0.0..=100.0)?))),
    option(&["-XX:MaxRAMFraction=", "-XX:DefaultMaxRAMFraction="], "The largest heap, as one Nth of that memory.")
        .taking(Joined, "N")
        .parses(store!(memory.max_fraction = |value| Some(number(value, 1..=u32::MAX)?))),
    option(&["-XX:MinRAMFraction="], "The same, where that memory is under 256 MB.")
        .taking(Joined, "N")
        .parses(store!(memory.small_machine_fraction = |value| Some(number(value, 1..=u32::MAX)?))),
    option(&["-XX:InitialRAMFraction="], "The heap to start with, as one Nth of that memory.")
        .taking(Joined, "N")
        .parses(store!(memory.initial_fraction = |value| Some(number(value, 1..=u32::MAX)?))),
    option(&["-XX:+AggressiveHeap"], "Make both sizes half of that memory.")
        .switches(|options, on| options.memory.aggressive = on),
    option(&["-XX:ErgoHeapSizeLimit="], "The most that a share of that memory may come to.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.default_limit = |value| size(value)?)),
    option(&["-XX:MaxRAM="], "Assume this much memory.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.ram = |value| Some(size(value)?))),
    option(&["-XX:MaxDirectMemorySize="], "The most that direct buffers may hold.").taking(Joined, "SIZE").parses(
        |options, value| {
            options.set_property("sun.nio.MaxDirectMemorySize", size(value)?.to_string().as_ref());
            Ok(())
        },
    ),
    option(&["-XX:MaxMetaspaceSize="], "The most class metadata that the program may add to the JDK's at start-up.")
        .taking(Joined, "SIZE")
        .parses(store!(max_metaspace = |value| Some(size(value)?))),
    option(&["-XX:SoftRefLRUPolicyMSPerMB="], "Keep an unused soft reference N milliseconds for each free MB of heap.")
        .taking(Joined, "N")
        .parses(store!(soft_reference_millis_per_mb = |value| Some(size(value)?))),
    option(&["-XX:+DisableExplicitGC"], "Make System.gc do nothing.")
        .switches(|options, on| options.ignore_explicit_gc = on),
    option(&["-XX:+UseEpsilonGC"], "The same. A full heap is still collected.")
        .switches(|options, on| options.never_collect = on),
    option(&["--finalization="], "From JDK 21: whether finalize methods are `enabled` or `disabled`.")
        .taking(Joined, "MODE")
        .since(21)
        .parses(store!(no_finalization = |mode| one_of(mode, &["enabled", "disabled"])? == "disabled")),
    option(&["-Xnoclassgc"], "Never unload a class.").sets(|options, _| options.keep_classes = true),
    option(&["-XX:-ClassUnloading"], "The same.").switches(|options, on| options.keep_classes = !on),
    option(&["-XX:ActiveProcessorCount="], "Assume this many processors.").taking(Joined, "N").parses(store!(
        processors = |value| Some(number(value, -1..=i32::MAX)?).filter(|&n| n > 0).map(|n| n as usize)
    )),
    option(&["-XX:-UseContainerSupport"], "Ignore the container's limits.")
        .switches(|options, on| options.ignore_container = !on),
    option(&["-XX:-MaxFDLimit"], "Do not raise the limit on open files.")
        .switches(|options, on| options.keep_open_file_limit = !on),
];

const FAILURES: &[Definition] = &[
    option(&["-XX:MaxJavaStackTraceDepth="], "The most frames in an exception's trace; 0 is all. The default is 1024.")
        .taking(Joined, "N")
        .parses(store!(traces.max_depth = |value| Some(number(value, 0..=(1 << 30) - 1)?).filter(|&depth| depth > 0))),
    option(&["-XX:-StackTraceInThrowable"], "Give exceptions no stack traces.")
        .switches(|options, on| options.traces.in_throwables = on),
    option(&["-XX:+ShowHiddenFrames"], "Show the frames of lambdas' classes and of method handles in stack traces.")
        .switches(|options, on| options.traces.show_hidden = on),
    option(&["-XX:-ShowCodeDetailsInExceptionMessages"], "Do not say what was null in a NullPointerException.")
        .switches(|options, on| options.traces.explain_null = on),
    option(&["-XX:+ExitOnOutOfMemoryError"], "Exit with status 3 when the heap or the class metadata is full.")
        .switches(|options, on| options.failures.exit_on_out_of_memory = on),
    option(&["-XX:+CrashOnOutOfMemoryError"], "Abort then instead.")
        .switches(|options, on| options.failures.crash_on_out_of_memory = on),
    option(&["-XX:OnOutOfMemoryError="], "Run shell commands the first time that happens. %p is the process's number.")
        .taking(Joined, "COMMANDS")
        .sets(|options, more| add_commands(&mut options.failures.on_out_of_memory, more)),
    option(&["-XX:+HeapDumpOnOutOfMemoryError"], "Write a heap dump then.")
        .switches(|options, on| options.failures.heap_dump_wanted = on),
    option(&["-XX:HeapDumpPath="], "The file or folder for that dump.")
        .taking(Joined, "PATH")
        .sets(|options, path| options.failures.heap_dump_path = path.into()),
    option(&["-XX:HeapDumpGzipLevel="], "Compress it, at a level from 1 to 9.")
        .taking(Joined, "N")
        .parses(|options, level| number(level, 0..=9).map(|level| options.failures.heap_dump_compression = level)),
    option(&["-XX:+DisableAttachMechanism"], "Let no tool attach to the VM.")
        .switches(|options, on| options.tools.may_attach = !on),
    option(&["-XX:+StartAttachListener"], "Listen for tools from the start, and not only once one has asked.")
        .switches(|options, on| options.tools.listens_from_start = on),
    option(&["-XX:-EnableDynamicAgentLoading"], "Let no tool load an agent. With +, give no warning when one does.")
        .switches(|options, on| options.tools.dynamic_agents = Some(on)),
    option(&["-XX:-UsePerfData"], "Keep the process out of what jps lists.")
        .switches(|options, on| options.tools.perf_data = on),
    option(&["-XX:+PerfDisableSharedMem"], "The same.").switches(|options, on| options.tools.shares_perf_data = !on),
    option(&["-XX:+ManagementServer"], "Start the JMX agent, as any -Dcom.sun.management property does.")
        .switches(|options, on| options.tools.management_agent = on),
    option(&["-XX:OnError="], "Run shell commands when the VM crashes.")
        .taking(Joined, "COMMANDS")
        .sets(|options, more| add_commands(&mut options.failures.on_error, more)),
    option(&["-XX:-CreateCoredumpOnCrash"], "End a crash with status 1, and not with SIGABRT.")
        .switches(|options, on| options.failures.core_dump = on),
    option(&["-Xrs"], "Leave SIGHUP, SIGINT, SIGQUIT and SIGTERM alone, so that they run no shutdown hooks.")
        .sets(|options, _| options.reduce_signal_usage = true),
    option(&["-XX:+ReduceSignalUsage"], "The same.").switches(|options, on| options.reduce_signal_usage = on),
];

const COMPILATION: &[Definition] = &[
    option(&["--jit-threshold"], "Compile a method on its Nth invocation. The default is 1000, or sooner in a batch.")
        .taking(Value, "N")
        .of(Rvm)
        .parses(|options, value| number(value, 1..=1_000_000_000).map(|n| options.compile_at(Some(n)))),
    option(&["--no-jit", "-Xint"], "Only interpret.").of(Rvm).sets(|options, _| options.interpret_only = true),
    option(&["-Xcomp"], "The same as --jit-threshold=1.").of(Rvm).sets(|options, _| options.compile_at(Some(1))),
    option(&["-Xmixed"], "Interpret, then compile (the default).").of(Rvm).sets(|options, _| options.compile_at(None)),
    option(&["--no-opt"], "Stop at the template JIT.").of(Rvm).sets(|options, _| options.no_optimiser = true),
    option(&["--opt-threshold"], "Profile every compiled method, and stop to optimise it on its Nth profiled call.")
        .taking(Value, "N")
        .of(Rvm)
        .parses(store!(optimiser.threshold = |value| Some(number(value, 1..=100_000_000)?))),
    option(
        &["--opt-skip"],
        "Leave out these passes: inline, simplify, escape, hoist, ranges, selects, vectorise, unroll.",
    )
    .taking(Value, "PASSES")
    .of(Rvm)
    .parses(|options, passes| options.skip_passes(passes)),
    option(&["--deopt-stress"], "Make one guard in N of optimised code fail.")
        .taking(Value, "N")
        .of(Rvm)
        .parses(store!(optimiser.deopt_stress = |value| Some(number(value, 1..=1_000_000_000)?))),
    option(&["--no-inline-caches"], "Look up the target of every virtual and interface call afresh. Implies --no-opt.")
        .of(Rvm)
        .sets(|options, _| options.no_inline_caches = true),
    option(&["--no-cpu-extensions"], "Compile as for the oldest x86-64 or AArch64 CPU.")
        .of(Rvm)
        .sets(|options, _| options.no_cpu_extensions = true),
];

const CACHE: &[Definition] = &[
    option(&["--no-cache"], "Neither read nor write the cache, which is in RVM_CACHE_DIR or ~/.cache/rvm.")
        .of(Rvm)
        .sets(|options, _| options.no_cache = true),
    option(&["--cache-info"], "List what the cache holds.")
        .sets(|options, _| options.request = Some(Request::CacheInfo)),
    option(&["--clear-cache"], "Remove rvm's own files from the cache's folder.")
        .sets(|options, _| options.request = Some(Request::ClearCache)),
];

const VIEWS: &[Definition] = &[
    option(&["--trace"], "Show each bytecode that these methods run, with its frame. Globs: Main.add,com.acme.*")
        .taking(Value, "PATTERNS")
        .of(View)
        .parses(|options, list| patterns(list).map(|more| options.views.trace.extend(more))),
    option(&["--disassemble"], "Show the machine code of these methods beside their bytecode, as each is compiled.")
        .taking(Value, "PATTERNS")
        .of(View)
        .parses(|options, list| patterns(list).map(|more| options.views.disassemble.extend(more))),
    option(&["--report"], "At exit, write an HTML page: timeline, flame graph, call sites, machine code and trace.")
        .taking(Value, "FILE")
        .completing(Paths)
        .of(View)
        .parses(store!(views.report = |file| Some(non_empty(file)?.into()))),
    option(&["--profile"], "At exit, write the sampled time of each method and tier as JSON.")
        .taking(Value, "FILE")
        .completing(Paths)
        .of(View)
        .parses(store!(views.profile = |file| Some(non_empty(file)?.into()))),
    option(&["--perf-map"], "Write /tmp/perf-PID.map, from which Linux perf names compiled methods.")
        .of(View)
        .sets(|options, _| options.views.perf_map = true),
    option(
        &["--include-boot"],
        "Begin traces, listings, logs and reports with the JDK's boot, and not with the program.",
    )
    .of(View)
    .sets(|options, _| options.views.include_boot = true),
    option(&["--stats"], "At exit, print counts of classes, compilations, inline caches and collections.")
        .of(View)
        .sets(|options, _| options.stats = true),
    option(&["--log"], "Print a line on stderr for each event of these topics: jit, inline, ic, gc, class.")
        .taking(Value, "TOPICS")
        .completing(Words(TOPICS))
        .of(View)
        .parses(|options, topics| options.log(topics)),
    option(&["--log-format"], "Log as `text` (the default), or as `json` with one object a line.")
        .taking(Value, "FORMAT")
        .completing(Words(&["text", "json"]))
        .of(View)
        .parses(store!(logging.json = |format| one_of(format, &["text", "json"])? == "json")),
    option(&["--dump-classes"], "Save each class generated at run time under this folder.")
        .taking(Value, "DIR")
        .completing(Paths)
        .of(View)
        .parses(store!(dump_classes = |folder| Some(non_empty(folder)?.into()))),
    option(&["--gc-stress"], "Collect and check the heap at every Nth point where a collection could start.")
        .taking(Value, "N")
        .of(Rvm)
        .parses(store!(gc_stress = |value| Some(number(value, 1..=u64::from(u32::MAX))?))),
    option(&["--mark-stress"], "Keep the old space always being marked, and check the heap after each collection.")
        .of(Rvm)
        .sets(|options, _| options.mark_stress = true),
];

const LISTINGS: &[Definition] = &[
    option(&["-Xlog"], "Log the tags `gc` and `class+load` as java does: -Xlog:gc*:file=gc.log:time,uptime")
        .taking(OptionalAfterColon, "SETTINGS")
        .of(View)
        .parses(|options, settings| options.configure_log(settings)),
    option(&["-Xloggc:"], "Log collections to a file.")
        .taking(Joined, "FILE")
        .completing(Paths)
        .of(View)
        .parses(|options, file| options.log_collections_to(non_empty(file)?)),
    option(&["-verbose"], "Log `class` or `gc` on stdout, as java does.")
        .taking(OptionalAfterColon, "TOPIC")
        .of(View)
        .parses(|options, topic| options.be_verbose(topic)),
    option(&["-XX:+PrintGC"], "Log collections on stdout, unless -Xloggc names a file.")
        .of(View)
        .switches(|options, on| options.print_gc = on),
    option(&["-XX:+PrintGCDetails"], "The same.").of(View).switches(|options, on| options.print_gc_details = on),
    option(&["-XX:+PrintCompilation"], "The same as --log=jit, on stdout.")
        .of(View)
        .switches(|options, on| options.print_compilations(on)),
    option(&["-XX:+DumpPerfMapAtExit"], "The same as --perf-map.")
        .of(View)
        .switches(|options, on| options.views.perf_map = on),
    option(&["-XshowSettings"], "First print the settings: all, vm, properties, locale, security or system.")
        .taking(OptionalAfterColon, "KIND")
        .of(Launcher)
        .sets(|options, kind| {
            let separator = if kind.is_empty() { "" } else { ":" };
            options.show_settings = Some(format!("-XshowSettings{separator}{}", kind.display()));
        }),
    option(&["-XX:+PrintFlagsFinal"], "First print the value of each of HotSpot's flags that rvm has.")
        .of(View)
        .switches(|options, on| options.flag_listings.all = on),
    option(&["-XX:+PrintCommandLineFlags"], "First print those that options or the machine have set.")
        .of(View)
        .switches(|options, on| options.flag_listings.changed = on),
    option(&["-XX:+PrintVMOptions"], "First print each -XX option that was given.")
        .of(View)
        .switches(|options, on| options.flag_listings.given = on),
    option(&["-XX:+DisplayVMOutputToStderr"], "Print flags, and the messages about a full heap, on stderr.")
        .switches(|options, on| options.messages_to_stderr = on),
    option(&["-XX:+DisplayVMOutputToStdout"], "Print them on stdout (the default).")
        .switches(|options, on| options.messages_to_stderr &= !on),
    option(&["-XX:-DisplayVMOutput"], "Do not print them.").switches(|options, on| options.hide_messages = !on),
];

const COMPARISON: &[Definition] = &[
    option(
        &["--compare"],
        "Run the program SEVERAL TIMES, side effects included: once to show its output, then in each \
         tier, to check that they agree, to time them and to sample their hottest methods. Each run gets the same standard input.",
    )
    .of(Compare)
    .sets(|options, _| _ = options.compare.get_or_insert_default()),
    option(&["--compare-runs"], "Compare, with N timed runs of each tier. The default is 3.")
        .taking(Value, "N")
        .of(Compare)
        .parses(|options, value| {
            number(value, 1..=1000).map(|runs| options.compare.get_or_insert_default().runs = runs)
        }),
    option(&["--compare-java"], "Compare, with the JDK's own `java` as one more column.")
        .of(Compare)
        .sets(|options, _| options.compare.get_or_insert_default().with_java = true),
    option(&["--compare-json"], "Compare, and also write the results to a file as JSON.")
        .taking(Value, "FILE")
        .completing(Paths)
        .of(Compare)
        .sets(|options, file| options.compare.get_or_insert_default().json = Some(file.into())),
];

const HELP: &[Definition] = &[
    option(&["--help", "--help-extra"], "Print this help.")
        .sets(|options, _| options.request = Some(Request::Help(Stdout))),
    option(&["-h", "-help", "-?", "-X"], "The same, on stderr.")
        .sets(|options, _| options.request = Some(Request::Help(Stderr))),
    option(&["--version"], "Print the versions of the JDK and of rvm.")
        .sets(|options, _| options.request = Some(Request::Version(Stdout))),
    option(&["-version"], "The same, on stderr.").sets(|options, _| options.request = Some(Request::Version(Stderr))),
    option(&["--show-version"], "Print the versions, then run the program.")
        .of(Launcher)
        .sets(|options, _| options.show_version = Some(Stdout)),
    option(&["-showversion"], "The same, on stderr.")
        .of(Launcher)
        .sets(|options, _| options.show_version = Some(Stderr)),
    option(&["--full-version"], "Print the JDK's build.")
        .sets(|options, _| options.request = Some(Request::FullVersion(Stdout))),
    option(&["-fullversion"], "The same, on stderr.")
        .sets(|options, _| options.request = Some(Request::FullVersion(Stderr))),
    option(&["--completions"], "Print a completion script for bash, zsh or fish.")
        .taking(Value, "SHELL")
        .completing(Words(Shell::NAMES))
        .parses(store!(request = |name| Some(Request::Completions(Shell::named(one_of(name, Shell::NAMES)?))))),
    option(&["--man-page"], "Print the man page.").sets(|options, _| options.request = Some(Request::ManPage)),
];

const IGNORED: &[Definition] = &[
    option(
        &["-XX:"],
        "Any tuning flag of HotSpot. One that asks for HotSpot's own reports gets a warning, and one that would \
         change the outcome, or is misspelt, is an error.",
    )
    .taking(Joined, "FLAG"),
    option(&["-XX:+IgnoreUnrecognizedVMOptions"], "Accept unknown options too.")
        .switches(|options, on| options.ignore_unrecognized = on),
    option(&["-server", "-client"], "The choice of VM.").of(Launcher),
    option(&["-Xshare:auto", "-Xshare:on", "-Xshare:off"], "Class data sharing."),
    option(&["-Xmn"], "The size of the nursery.").taking(Joined, "SIZE").parses(|_, value| size(value).map(drop)),
    option(&["-Xbatch", "-Xcheck:jni", "-Xdebug", "-Xdiag", "-Xnoagent"], "Diagnostics and tuning."),
    option(&["--illegal-access="], "`java` ignores it too.").taking(Joined, "MODE"),
];

const REFUSED: &[Definition] = &[
    option(&["-XX:StartFlightRecording"], "flight recording").taking(Joined, "").refused(),
    option(&["-Xshare:dump", "-Xinternalversion"], "HotSpot's own archives and version").refused(),
    option(&["-XX:Flags="], "flag files; use an @argfile").taking(Joined, "FILE").refused(),
    option(&["-splash"], "splash screens").taking(OptionalAfterColon, "IMAGE").refused(),
];
